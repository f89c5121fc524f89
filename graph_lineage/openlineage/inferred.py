"""Lineage from an event's SQL, for the outputs and columns whose producer stated none or is known to be wrong."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from graph_lineage.model.facts import DatasetFacts, EventFacts, LineageFact
from graph_lineage.model.lineage import Authority, Lineage
from graph_lineage.model.names import DatasetName
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.time import Rank, rank_of
from graph_lineage.openlineage import sql_parser
from graph_lineage.openlineage.sql_parser import columns_of
from graph_lineage.util.lenient import members, text

Columns = Mapping[DatasetName, tuple[str, ...]]
InferLineage = Callable[[str, str | None, Columns, Columns], Mapping[DatasetName, Lineage]]

_NOTHING_STATED = Lineage(authority=Authority.INFERRED)


def add_inferred(facts: EventFacts, sql_facet: Any, infer: InferLineage, *, parsed: bool = False) -> bool:
    """False if the SQL was read and gave nothing. `parsed`: the producer states lineage from OpenLineage's parser."""
    sql = text(members(sql_facet).get("query"))
    if not sql or rank_of(facts.stamp) in (Rank.FAIL, Rank.ABORT):
        return True
    doubted = [sql_parser.doubted(each, facts, sql, parsed=parsed) for each in facts.outputs]
    if all(each.lineage for each in facts.outputs) and not any(doubted):
        return True
    inferred = ask(facts, sql_facet, infer)
    for output, stated in zip(facts.outputs, doubted, strict=True):
        found = inferred.get(output.name)
        if found and stated:
            kept = sql_parser.without_faults(stated, output.name, inferred, sql) if parsed else stated
            mended = sql_parser.filled(kept, found, columns_of(output))
            output.lineage = LineageFact.of(mended) if mended.flows else None
        elif found and (found.flows or found.unread) and output.lineage is None:
            output.lineage = LineageFact.of(replace(found, inputs=None))
    if len(facts.outputs) > 1:
        _share_out_inputs(facts, inferred)
    return bool(inferred)


def ask(facts: EventFacts, sql_facet: dict[str, Any], infer: InferLineage) -> Mapping[DatasetName, Lineage]:
    inputs, outputs = ({each.name: columns_of(each) for each in side} for side in (facts.inputs, facts.outputs))
    return infer(redact_text(text(sql_facet.get("query"))), text(sql_facet.get("dialect")) or None, inputs, outputs)


def set_inputs(output: DatasetFacts, inputs: Collection[DatasetName]) -> None:
    """Only these feed the output, beside the sources of its columns. A producer's own list stands."""
    if inputs and not (output.lineage and output.lineage.outline.explicit_inputs):
        stated = Lineage.decode(output.lineage.document.content) if output.lineage else _NOTHING_STATED
        output.lineage = LineageFact.of(replace(stated, inputs=tuple(inputs)))


def _share_out_inputs(facts: EventFacts, inferred: Mapping[DatasetName, Lineage]) -> None:
    """An input feeds the outputs whose statements read it, or all of them if nothing says which."""
    unexplained = {each.name for each in facts.inputs}
    unexplained.difference_update(*(found.inputs or () for found in inferred.values()))
    unexplained.difference_update(*(each.lineage.sources for each in facts.outputs if each.lineage))
    for output in facts.outputs:
        if (found := inferred.get(output.name)) and found.inputs:
            set_inputs(output, unexplained.union(found.inputs))
