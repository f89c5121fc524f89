"""Column lineage from an event's SQL, for the outputs and columns whose producer stated none."""

from collections.abc import Callable, Mapping
from typing import Any

from graph_lineage.model.facts import DatasetFacts, EventFacts, LineageFact
from graph_lineage.model.lineage import Lineage
from graph_lineage.model.names import DatasetName
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.time import Rank, rank_of
from graph_lineage.openlineage import sql_parser
from graph_lineage.util.lenient import members, text

Columns = Mapping[DatasetName, tuple[str, ...]]
InferLineage = Callable[[str, str | None, Columns, Columns], Mapping[DatasetName, Lineage]]


def add_inferred(facts: EventFacts, sql_facet: Any, infer: InferLineage) -> bool:
    """False if the SQL was read and gave nothing."""
    sql = text(members(sql_facet).get("query"))
    if not sql or rank_of(facts.stamp) in (Rank.FAIL, Rank.ABORT):
        return True
    partial = [
        sql_parser.with_gaps(each.lineage, _columns(each), sql) if each.lineage else None for each in facts.outputs
    ]
    if all(each.lineage for each in facts.outputs) and not any(partial):
        return True
    inputs, outputs = ({each.name: _columns(each) for each in side} for side in (facts.inputs, facts.outputs))
    inferred = infer(redact_text(sql), text(sql_facet.get("dialect")) or None, inputs, outputs)
    for output, stated in zip(facts.outputs, partial, strict=True):
        if found := inferred.get(output.name):
            if stated:
                output.lineage = LineageFact.of(sql_parser.filled(stated, found, _columns(output)))
            elif output.lineage is None:
                output.lineage = LineageFact.of(found)
    return bool(inferred)


def _columns(dataset: DatasetFacts) -> tuple[str, ...]:
    return dataset.schema.top_level if dataset.schema else ()
