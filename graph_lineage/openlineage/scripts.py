"""Takes an event's SQL out as a script, where its outputs' lineage is missing or may have a known fault."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from msgspec import structs

from graph_lineage.model.documents import Document
from graph_lineage.model.facts import PARTIAL_SCHEMA_FACET, DatasetFacts, EventFacts, Replacement, ScriptFact
from graph_lineage.model.lineage import Authority
from graph_lineage.model.names import DatasetName
from graph_lineage.model.schema import Schema
from graph_lineage.model.scripts import Script, Table
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.time import Rank, rank_of
from graph_lineage.openlineage.naming import EventNaming
from graph_lineage.openlineage.sql_parser import columns_of, untyped
from graph_lineage.util.lenient import text

# A call, SQL in a string, or a second statement.
_MAY_DO_MORE = re.compile(
    r"\b(?:call|exec|execute|perform)\s|\b(?:dblink\w*|[a-z]+_to_xml\w*)\s*\(|;\s*[^\s;]", re.IGNORECASE
)


def script_of(
    facts: EventFacts,
    sql_facet: dict[str, Any],
    naming: EventNaming,
    *,
    parsed: bool = False,
    non_tables: Collection[DatasetName] = (),
    documented: bool = False,
) -> Script:
    """`documented`: a schema without types lists only the columns that someone has documented."""
    dialect = redact_text(text(sql_facet.get("dialect")))
    query = naming.sql(text(sql_facet.get("query")), dialect)
    inputs = _merged(_table(each, documented) for each in facts.inputs)
    outputs = _merged(_output(each, documented) for each in facts.outputs)
    return Script(query, dialect, inputs, outputs, parsed, tuple(sorted(non_tables)))


def add_script(
    facts: EventFacts,
    sql_facet: dict[str, Any],
    naming: EventNaming,
    *,
    parsed: bool,
    non_tables: Collection[DatasetName],
    documented: bool,
) -> None:
    """Lineage that the SQL may correct leaves the event, and comes back with the script's answer."""
    does_more = bool(_MAY_DO_MORE.search(text(sql_facet.get("query"))))
    doubtful = [
        each
        for each in facts.outputs
        if not each.lineage
        or untyped(each.lineage)
        or (does_more and each.lineage.authority == Authority.COLUMN_LINEAGE)
    ]
    if not doubtful or rank_of(facts.stamp) in (Rank.FAIL, Rank.ABORT):
        return
    is_batch_start = facts.run is not None and not facts.run.streaming and rank_of(facts.stamp) is Rank.START
    script = script_of(facts, sql_facet, naming, parsed=parsed, non_tables=non_tables, documented=documented)
    facts.documents.append(Document.of(script.encode()))
    facts.script = ScriptFact(facts.documents[-1].id, is_batch_start and not any(it.lineage for it in facts.outputs))
    for output in doubtful:
        output.lineage = None


def _table(facts: DatasetFacts, documented: bool) -> Table:
    schema = Schema(facts.schema.columns if facts.schema else ())
    incomplete = (documented and not schema.typed) or PARTIAL_SCHEMA_FACET in facts.facets
    return Table(facts.name, columns_of(facts), _aliases(facts), members=schema.nested, incomplete=incomplete)


def _output(facts: DatasetFacts, documented: bool) -> Table:
    columns = columns_of(facts)
    settled = facts.replaces is Replacement.CREATE or (bool(columns) and not facts.partial_schema)
    stated = facts.lineage.document.content.decode() if facts.lineage else ""
    return structs.replace(_table(facts, documented), settled=settled, stated=stated)


def _aliases(facts: DatasetFacts) -> tuple[DatasetName, ...]:
    return tuple(sorted({alias.name for alias in facts.aliases} - {facts.name}))


def _merged(tables: Iterable[Table]) -> tuple[Table, ...]:
    """In order of name, each once. Of a dataset that is listed twice, the entry that says most counts."""
    ranked = sorted(
        tables,
        key=lambda each: (each.name, bool(each.stated), each.columns, each.aliases, each.members, each.incomplete),
    )
    return tuple({each.name: each for each in ranked}.values())
