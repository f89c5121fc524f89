"""Values that answers take from facets."""

from typing import Any

from graph_lineage.graph.describer import FacetOwner
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import FOREVER
from graph_lineage.util.lenient import members, objects, text


def facet_text(session: ReadSession, owner: FacetOwner, facet: str, key: str) -> str | None:
    return text(members(session.describer.facet(owner, facet)).get(key)) or None


def _facet_at(session: ReadSession, view: DatasetView, name: str, instant: int) -> dict[str, Any]:
    return members(session.describer.load_dated_facets([view], instant)[view].get(name))


def dataset_type(session: ReadSession, view: DatasetView, instant: int) -> str:
    return (
        view.type if instant == FOREVER else text(_facet_at(session, view, "datasetType", instant).get("datasetType"))
    )


def dataset_description(session: ReadSession, view: DatasetView, instant: int) -> str:
    if instant == FOREVER:
        return view.description
    return text(_facet_at(session, view, "documentation", instant).get("description"))


def owners(session: ReadSession, owner: FacetOwner, instant: int = FOREVER) -> list[str]:
    """Only a dataset has a history of them."""
    if isinstance(owner, DatasetView) and instant != FOREVER:
        facet = _facet_at(session, owner, "ownership", instant)
    else:
        facet = members(session.describer.facet(owner, "ownership"))
    listed = objects(facet.get("owners"))
    return [name for each in listed if (name := text(each.get("name")))]
