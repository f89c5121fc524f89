"""Takes an event's SQL out as a script, where its outputs' lineage is missing or may have a known fault."""

from collections.abc import Collection, Iterable
from typing import Any

from graph_lineage.model.documents import Document
from graph_lineage.model.facts import DatasetFacts, EventFacts, Replacement, ScriptFact
from graph_lineage.model.names import DatasetName
from graph_lineage.model.scripts import Script, Table
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.time import Rank, rank_of
from graph_lineage.openlineage.sql_parser import columns_of, untyped
from graph_lineage.util.lenient import text


def script_of(
    facts: EventFacts, sql_facet: dict[str, Any], *, parsed: bool = False, phantoms: Collection[DatasetName] = ()
) -> Script:
    query, dialect = (redact_text(text(sql_facet.get(name))) for name in ("query", "dialect"))
    inputs = _merged(Table(each.name, columns_of(each), _aliases(each)) for each in facts.inputs)
    return Script(query, dialect, inputs, _merged(map(_output, facts.outputs)), parsed, tuple(sorted(phantoms)))


def add_script(
    facts: EventFacts, sql_facet: dict[str, Any], *, parsed: bool, phantoms: Collection[DatasetName]
) -> None:
    """Lineage that the SQL may correct leaves the event, and comes back with the script's answer."""
    doubtful = [each for each in facts.outputs if not each.lineage or untyped(each.lineage)]
    if not doubtful or rank_of(facts.stamp) in (Rank.FAIL, Rank.ABORT):
        return
    is_batch_start = facts.run is not None and not facts.run.streaming and rank_of(facts.stamp) is Rank.START
    facts.documents.append(Document.of(script_of(facts, sql_facet, parsed=parsed, phantoms=phantoms).encode()))
    facts.script = ScriptFact(facts.documents[-1].id, is_batch_start and not any(it.lineage for it in facts.outputs))
    for output in doubtful:
        output.lineage = None


def _output(facts: DatasetFacts) -> Table:
    columns = columns_of(facts)
    settled = facts.replaces is Replacement.CREATE or (bool(columns) and not facts.partial_schema)
    stated = facts.lineage.document.content.decode() if facts.lineage else ""
    return Table(facts.name, columns, _aliases(facts), settled, stated)


def _aliases(facts: DatasetFacts) -> tuple[DatasetName, ...]:
    return tuple(sorted({alias.name for alias in facts.aliases} - {facts.name}))


def _merged(tables: Iterable[Table]) -> tuple[Table, ...]:
    """In order of name, each once. Of a dataset that is listed twice, the entry that says most counts."""
    ranked = sorted(tables, key=lambda each: (each.name, bool(each.stated), each.columns, each.aliases))
    return tuple({each.name: each for each in ranked}.values())
