"""The quirks of duckdb-acl, which reports through acl-otel."""

from typing import Any

from graph_lineage.model.facts import DatasetFacts, EventFacts, Facet, JobFacts, LineageFact, Replacement
from graph_lineage.model.lineage import Lineage
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.time import Rank, rank_of
from graph_lineage.util.lenient import flag, members, text

RUN_FACET = "duckdb_acl"


def is_producer(producer: str) -> bool:
    """Its identifiers ignore case, its definitions are whole snapshots, and its runs list only the fields written."""
    lowered = producer.lower()
    return "acl-otel" in lowered or "duckdb-acl" in lowered


def read_access(facet: Any) -> list[Any]:
    entry = members(facet)
    roles = entry.get("roles")
    named = [redact_text(text(role)) for role in (roles if isinstance(roles, list) else [roles])]
    return [
        redact_text(text(entry.get("subject"))),
        list(filter(None, named)),
        flag(entry.get("approximate")) or flag(entry.get("truncated")),
    ]


def correct_definition(facts: DatasetFacts) -> None:
    """What a definition leaves out is gone, unless it could not bind."""
    if facts.lifecycle != "DROP" and not (facts.schema or facts.lineage or (facts.tags and facts.tags.paths)):
        _keep_what_was_there(facts)
        return
    kind = facts.facets.get("datasetType", Facet()).summary[:1]
    facts.writable = bool(facts.lineage) and kind == ("TABLE",)
    if facts.lifecycle in ("CREATE", "ALTER"):
        # CREATE OR REPLACE is a run and then a definition. A definition alone, as at start-up, removes no rows.
        facts.replaces = Replacement.IF_JUST_WRITTEN
    facts.lineage = facts.lineage or LineageFact.of(Lineage())
    facts.facets.setdefault("tags", Facet())


def _keep_what_was_there(facts: DatasetFacts) -> None:
    """A view whose source is detached still has its roles' capabilities. Without even those, no role is left."""
    facts.replaces = Replacement.NONE
    if facts.tags and facts.tags.grants:
        facts.tags = None
        facts.facets.pop("tags", None)
    else:
        facts.facets.setdefault("tags", Facet())


def correct_run(event: EventFacts) -> None:
    if not event.run or not event.job:
        return
    event.run.semantics = event.run.semantics._replace(adds_up=True)
    for output in event.outputs:
        output.partial_schema = True
    if len(event.inputs) == len(event.outputs) == 1 and _folded(event.inputs[0]) != _folded(event.outputs[0]):
        _mark_rename(event.job, event.inputs[0], event.outputs[0], rank_of(event.stamp))


def _mark_rename(job: JobFacts, old: DatasetFacts, new: DatasetFacts, rank: Rank) -> None:
    """It reports a rename as a run from the old name to the new, with no `previousIdentifier`."""
    operation, sql = job.name.name.lower(), "".join(job.facets.get("sql", Facet()).summary).lower()
    if operation.startswith("physical:"):
        if "rename" in operation:
            new.lifecycle, new.renamed_from = "RENAME", new.renamed_from or old.name
    elif rank is Rank.COMPLETE and not (new.lineage or new.renamed_from) and (not sql or "rename" in sql):
        new.renamed_from, new.maybe_renamed = old.name, True


def _folded(dataset: DatasetFacts) -> tuple[str, str]:
    return dataset.name.namespace, dataset.name.name.lower()
