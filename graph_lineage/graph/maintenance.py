"""What `verify` and `prune` need of the graph: all of its content, and what its runs applied."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import orjson

from graph_lineage.graph import arrival_properties, meta
from graph_lineage.graph.engine import Engine, Execute
from graph_lineage.graph.meta import Checkpoint
from graph_lineage.graph.write.datasets import short_run_key
from graph_lineage.graph.write.runs import load_runs
from graph_lineage.graph.write.workspace import Workspace, WriterMemory
from graph_lineage.model.mappings import Application, Mapping
from graph_lineage.model.names import content_id
from graph_lineage.model.runs import RunClaims
from graph_lineage.model.scripts import Inference
from graph_lineage.model.statements import Topic
from graph_lineage.model.time import to_instant
from graph_lineage.model.timelines import Interval
from graph_lineage.model.writes import applications_of

_NODES_IN_A_PAGE = 20_000
_ID_SPACE = 16**8
_NAMED_BY = {"Field": ("dataset", "name"), "GrantEvent": ("eventId",)}


class Item(NamedTuple):
    """A node or a relationship, in a form that is the same on every engine."""

    kind: str
    start: str
    end: str
    """Empty for a node."""
    digest: str
    name: str


@contextmanager
def write_locked(engine: Engine) -> Iterator[Execute]:
    """Holds the write lock, so that no server projects meanwhile. Every server's cache starts again afterwards."""
    with engine.transaction() as execute:
        meta.lock(execute)
        yield execute
        execute("admin/set_token", token=meta.new_token())


def checkpoints(execute: Execute) -> dict[str, Checkpoint]:
    return {journal: Checkpoint(position, digest) for journal, position, digest in execute("admin/checkpoints")}


def contents(execute: Execute, *, with_arrivals: bool = False) -> Iterator[Item]:
    """Without arrivals, it is the same on two servers that were sent the same events."""
    left_out = () if with_arrivals else arrival_properties.NAMES
    # Ids are hashes, so equal ranges of them hold about equally many nodes.
    pages = 4 + sum(execute("admin/count_nodes")[0]) // _NODES_IN_A_PAGE
    bounds = ["", *(f"{page * _ID_SPACE // pages:08x}" for page in range(1, pages)), "\uffff"]
    for low, high in pairwise(bounds):
        for kind, node, properties in execute("admin/nodes_between", low=low, high=high):
            shown = _NAMED_BY.get(kind, ("namespace", "name", "runId", "key"))
            name = " ".join(filter(None, map(properties.get, shown)))
            yield Item(kind, node, "", _digest(properties, left_out), name)
        for kind, start, end, properties in execute("admin/relationships_between", low=low, high=high):
            yield Item(kind, start, end, _digest(properties), "")


def _digest(properties: dict[str, Any], left_out: Collection[str] = ()) -> str:
    # Ladybug lists absent properties as null, and its own under an underscore. The writer's own depend on arrival.
    stated = {
        name: value
        for name, value in properties.items()
        if value is not None and value != [] and not name.startswith(("_", "lineage")) and name not in left_out
    }
    return content_id(
        orjson.dumps(stated, default=_instant, option=orjson.OPT_SORT_KEYS | orjson.OPT_PASSTHROUGH_DATETIME)
    )


def _instant(moment: Any) -> int:
    return to_instant(moment if isinstance(moment, datetime) else moment.to_native())


def _reading(engine: Engine) -> Workspace:
    return Workspace(lambda statement, /, **parameters: engine.read(statement, parameters), WriterMemory())


def groups(engine: Engine) -> Callable[[str], str]:
    """From the id of any of a dataset's names to one id for them all."""

    @cache
    def group_of(dataset_id: str) -> str:
        space = _reading(engine)
        return dataset_id if space.claims.is_new(dataset_id) else space.group_of(dataset_id)

    return group_of


def schema_changers(engine: Engine, questions: Collection[str]) -> Callable[[str], bool]:
    """Whether a run, by its key, changed the columns of a table that the SQL of these questions names."""
    group_of, found = groups(engine), set[str]()
    tables = {it.id for each in questions for it in _reading(engine).claims.get(each, Inference).tables}
    for group in set(map(group_of, tables)):
        timelines = _reading(engine).timelines
        for topic in (Topic.SCHEMA, Topic.CREATED_COLUMNS):
            for instant, _ in timelines.steps(group, topic, Interval())[1:]:
                found.update(each.run for each in timelines.get(group, topic).entries(Interval(instant, instant + 1)))
    return lambda key: key in found or short_run_key(key) in found


def applications(engine: Engine, keys: Sequence[str]) -> Iterator[tuple[RunClaims, dict[Mapping, Application]]]:
    """Each of these runs that the graph holds, with what it applied."""
    space = _reading(engine)
    for run in load_runs(space, keys).values():
        yield run, applications_of(run, space.outline)
