"""Lists what a graph of format 1 holds, so that an upgrade can tell whether the journals would bring it all back."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import orjson
import zstandard

from graph_lineage.graph.engine import Engine

_PAGE = 5000
_YEAR_ZERO = -62135596800000001
# The dictionary that format 1 compressed its records with.
_COMMON_TEXT = (
    rb'{"definitions":{},"drops":[],"facets":{"columnLineage":["dataSource":["datasetType":["documentation":['
    rb'"outputStatistics":["ownership":["schema":["symlinks":["tags":["jobType":["sql":[,"fields":[[[,"first_seen":'
    rb',"governed":false,"ignores_case":false,"last_defined":-62135596800000001,"last_seen":,"links":{"inputs":['
    rb'"outputs":["mappings":{",false,["],true,true,"","","",false,false],[,253402300800000000],true,true]},"name":"'
    rb'","namespace":"","preferred":false,"run_schemas":{""nominalTime":["parent":["root":["access":["lifecycle":['
    rb'"{\"_producer\":\"https://github.com/OpenLineage/OpenLineage/tree/1.0/integration/spark\",\"_schemaURL\":'
    rb"\"https://openlineage.io/spec/facets/1-0-0/ParentRunFacet.json#/$defs/ParentRunFacet\",\"job\":{\"name\":\""
    rb"\",\"namespace\":\"\"},\"run\":{\"runId\":\"NominalTimeRunFacet.json#/$defs/NominalTimeRunFacet\","
    rb"\"nominalEndTime\":\"\",\"nominalStartTime\":\"T00:00:00Z\"}DatasetFacet.json#/$defs/2-0-2/OpenLineage.json"
)
_DICTIONARY = zstandard.ZstdCompressionDict(_COMMON_TEXT, dict_type=zstandard.DICT_TYPE_RAWCONTENT)


class Item(NamedTuple):
    kind: str
    """`run`, `job` or `dataset`."""
    name: tuple[str, ...]
    times: Sequence[int]
    """The times of events that it came from: a lost event may be about something that other events name too."""


def runs(engine: Engine) -> Iterator[Item]:
    for _, run_id, started, ended in paged(engine, "upgrade/runs"):
        yield Item("run", (run_id,), [each for each in (started, ended) if each is not None])


def items(engine: Engine) -> Iterator[Item]:
    yield from runs(engine)
    for _, namespace, name in paged(engine, "upgrade/jobs"):
        yield Item("job", (namespace, name), [])
    decompress = zstandard.ZstdDecompressor(dict_data=_DICTIONARY).decompress
    for _, namespace, name, record in paged(engine, "upgrade/datasets"):
        yield Item("dataset", (namespace, name), _definition_times(orjson.loads(decompress(record))))


def paged(engine: Engine, statement: str) -> Iterator[Sequence[Any]]:
    after = ""
    while page := engine.read(statement, {"after": after, "first": _PAGE}):
        yield from page
        after = page[-1][0]


def _definition_times(record: dict[str, Any]) -> list[int]:
    """When a dataset's schema, tags, grants or lineage were defined, and when it was annotated or dropped."""
    timelines = [record.get("schemas", {}), record.get("tags", {}), *record.get("definitions", {}).values()]
    stamps = [stamp for timeline in timelines for stated in timeline.values() for stamp in stated]
    stamps += [stamp for stamp, _ in record.get("notes", {}).values()]
    return [*((stamp >> 3) + _YEAR_ZERO for stamp in stamps), *record.get("drops", ())]
