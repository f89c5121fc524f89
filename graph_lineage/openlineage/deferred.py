"""Puts off the SQL of a START, since most producers go on to state the lineage when the run completes.

The run keeps the START's question. It is answered only once a COMPLETE has come without lineage, which depends on
the set of events and not on their order.
"""

from typing import Any

import orjson

from graph_lineage.model.facts import DatasetFacts, Document, EventFacts, SchemaFact
from graph_lineage.model.names import DatasetName
from graph_lineage.model.secrets import redact_text
from graph_lineage.openlineage.inferred import InferLineage, add_inferred
from graph_lineage.util.lenient import text

_NO_DOCUMENT = Document("", b"")


def question_of(facts: EventFacts, sql_facet: dict[str, Any]) -> Document:
    question: dict[str, Any] = {name: redact_text(text(sql_facet.get(name))) for name in ("query", "dialect")}
    for side, datasets in (("inputs", facts.inputs), ("outputs", facts.outputs)):
        question[side] = [it.name._asdict() | {"columns": it.schema.top_level if it.schema else ()} for it in datasets]
    return Document.of(orjson.dumps(question))


def answer(infer: InferLineage, stamp: int, question: bytes) -> EventFacts:
    """What the START would have added, had its SQL been read at once."""
    sql_facet = orjson.loads(question)
    inputs, outputs = (list(map(_dataset, sql_facet[side])) for side in ("inputs", "outputs"))
    asked = EventFacts(stamp, inputs=inputs, outputs=outputs)
    add_inferred(asked, sql_facet, infer)
    found = [DatasetFacts(each.name, lineage=each.lineage) for each in asked.outputs if each.lineage]
    return EventFacts(stamp, outputs=found, documents=[each.lineage.document for each in found if each.lineage])


def _dataset(stored: dict[str, Any]) -> DatasetFacts:
    schema = SchemaFact(_NO_DOCUMENT, (), tuple(stored["columns"]), (), ())
    return DatasetFacts(DatasetName(stored["namespace"], stored["name"]), schema=schema)
