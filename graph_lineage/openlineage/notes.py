"""People's own tags and properties. They travel as DatasetEvents, so the journal keeps them like any other."""

from collections.abc import Iterable, Mapping
from typing import Any

from graph_lineage.model.facts import Note
from graph_lineage.model.names import DatasetName
from graph_lineage.model.secrets import redact_json, redact_text
from graph_lineage.model.tags import PROPERTY, TAG
from graph_lineage.model.time import format_instant
from graph_lineage.util.lenient import members, text

FACET = "graphLineage_notes"


def note_event(
    dataset: DatasetName,
    field: str,
    instant: int,
    add_tags: Iterable[str] = (),
    remove_tags: Iterable[str] = (),
    properties: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """A property set to None is removed."""
    tags = {**dict.fromkeys(remove_tags, False), **dict.fromkeys(add_tags, True)}
    facet = {"field": field, "tags": tags, "properties": redact_json(dict(properties or {}))}
    return {
        "eventTime": format_instant(instant),
        "producer": "graph-lineage",
        "dataset": {"namespace": dataset.namespace, "name": dataset.name, "facets": {FACET: facet}},
    }


def read_notes(facet: Any) -> list[Note]:
    entry = members(facet)
    field = text(entry.get("field"))
    tags = [
        Note(field, TAG, redact_text(tag), True if kept else None) for tag, kept in members(entry.get("tags")).items()
    ]
    properties = members(redact_json(entry.get("properties")))
    return [*tags, *(Note(field, PROPERTY, key, value) for key, value in properties.items())] if field else []
