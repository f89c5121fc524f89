"""Values that answers take from facets."""

from graph_lineage.graph.describer import FacetOwner
from graph_lineage.graph.reader import ReadSession
from graph_lineage.util.lenient import members, objects, text


def facet_text(session: ReadSession, owner: FacetOwner, facet: str, key: str) -> str | None:
    return text(members(session.describer.facet(owner, facet)).get(key)) or None


def owners(session: ReadSession, owner: FacetOwner) -> list[str]:
    listed = objects(members(session.describer.facet(owner, "ownership")).get("owners"))
    return [name for each in listed if (name := text(each.get("name")))]
