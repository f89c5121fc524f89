"""Reads the few facets that the schema shows as fields of their own."""

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.merging import Claims
from graph_lineage.openlineage.lenient import members, objects, text


def facet_text(session: ReadSession, facets: Claims, facet: str, key: str) -> str | None:
    return text(members(session.describer.facet(facets, facet)).get(key)) or None


def owners(session: ReadSession, facets: Claims) -> list[str]:
    listed = objects(members(session.describer.facet(facets, "ownership")).get("owners"))
    return [name for owner in listed if (name := text(owner.get("name")))]
