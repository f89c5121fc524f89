"""The habits of duckdb-acl, which reports through acl-otel."""

from typing import Any

from graph_lineage.model.facts import DatasetFacts, EventFacts, Facet, LineageFact
from graph_lineage.model.lineage import Lineage
from graph_lineage.model.secrets import redact_text
from graph_lineage.util.lenient import flag, members, text

RUN_FACET = "duckdb_acl"


def is_producer(producer: str) -> bool:
    """Its identifiers ignore case, its definitions are whole snapshots, and its runs list only the fields written."""
    lowered = producer.lower()
    return "acl-otel" in lowered or "duckdb-acl" in lowered


def read_access(facet: Any) -> list[Any]:
    entry = members(facet)
    roles = entry.get("roles")
    named = [text(role) for role in (roles if isinstance(roles, list) else [roles])]
    return [
        redact_text(text(entry.get("subject"))),
        list(filter(None, named)),
        flag(entry.get("approximate")) or flag(entry.get("truncated")),
    ]


def mend_definition(facts: DatasetFacts) -> None:
    """What a definition leaves out is gone."""
    facts.lineage = facts.lineage or LineageFact.of(Lineage())
    facts.facets.setdefault("tags", Facet())


def mend_run(event: EventFacts) -> None:
    for output in event.outputs if event.run else ():
        output.partial_schema = True
    _mark_rename(event)


def _mark_rename(event: EventFacts) -> None:
    """It reports a rename as a run from the old name to the new, with no `previousIdentifier`."""
    operation = event.job.name.name.lower() if event.job and event.run else ""
    if operation.startswith("physical:") and "rename" in operation and len(event.inputs) == len(event.outputs) == 1:
        event.outputs[0].lifecycle = "RENAME"
        event.outputs[0].renamed_from = event.outputs[0].renamed_from or event.inputs[0].name
