"""Recognises a run event that says what an earlier one said, without parsing or translating that part again.

Without it, the benchmark's "Ingest of repeated runs" loses a third of its rate.
"""

from functools import partial
from typing import Any

import msgspec
import orjson

from graph_lineage.model.documents import Document
from graph_lineage.model.errors import Unavailable
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.names import digest_of
from graph_lineage.model.time import parse_instant, stamp
from graph_lineage.openlineage import operations, wire
from graph_lineage.openlineage.datasets import OwnFacets, own_facets
from graph_lineage.openlineage.mounts import read_mounts
from graph_lineage.openlineage.shapes import Shapes
from graph_lineage.openlineage.translation import PerRun, Translator, run_rank
from graph_lineage.util.lenient import members

_NULL = msgspec.Raw(b"null")


class _Dataset(msgspec.Struct, gc=False):
    namespace: msgspec.Raw
    name: msgspec.Raw
    facets: msgspec.Raw = _NULL
    inputFacets: Any = None
    outputFacets: Any = None


class _Run(msgspec.Struct, gc=False):
    runId: str
    facets: Any = None


class _RunEvent(msgspec.Struct, gc=False):
    eventTime: str
    run: _Run
    job: msgspec.Raw
    eventType: Any = None
    producer: msgspec.Raw = _NULL
    inputs: list[_Dataset] | None = None
    outputs: list[_Dataset] | None = None


_decode_run_event = msgspec.json.Decoder(_RunEvent).decode


class Repeats:
    """For one thread."""

    def __init__(self, translator: Translator) -> None:
        self._translator = translator
        self._shapes = Shapes()

    def close(self) -> None:
        self._shapes.close()

    def translate(self, body: bytes) -> EventFacts:
        """What `Translator.translate` gives for a validated event, except that long facets may be left empty."""
        try:
            event = _decode_run_event(body)
        except msgspec.DecodeError:  # a definition, or a rare way to write a run
            return self._translator.translate(orjson.loads(body))
        rank, run_facets = run_rank(event.eventType), members(event.run.facets)
        inputs, outputs = event.inputs or [], event.outputs or []
        own = (_take_own_facets(inputs, output=False), _take_own_facets(outputs, output=True))
        per_run = PerRun(stamp(parse_instant(event.eventTime), rank), event.run.runId, run_facets, *own)
        said = (
            rank,
            event.producer,
            event.job,
            inputs,
            outputs,
            run_facets.get(operations.FACET),
            read_mounts(run_facets),
        )
        key = digest_of(msgspec.json.encode(said))
        if shape := self._shapes.get(key):
            facts = self._translator.facts_of(shape, per_run)
            facts.recall = partial(self._recall, body)
            return facts
        shape = self._translator.shape_of(wire.read_event(orjson.loads(body)))
        facts = self._translator.with_answer(self._translator.facts_of(shape, per_run))
        self._shapes.add(key, shape)
        return facts

    def _recall(self, body: bytes, wanted: str) -> list[Document]:
        documents = self._translator.documents_of(orjson.loads(body))
        if wanted not in dict(documents):
            self._shapes.clear()
            raise Unavailable("the graph lacks what some SQL gave, so its events are being translated again")
        return documents


def _take_own_facets(datasets: list[_Dataset], *, output: bool) -> list[OwnFacets | None]:
    own = own_facets(datasets, output=output)
    if any(own):
        for each in datasets:
            each.inputFacets = each.outputFacets = None
    return own
