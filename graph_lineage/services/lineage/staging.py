"""A trace at an instant passes through a table that was dropped or truncated, as the table was when a run read it.

The rule, for a question at the instant Q. A node is a field or a dataset as of a time t, and the start is as of Q.

1. Backward from a node as of t, take the mappings that are in force into it at t.
2. A mapping read its sources in the run that ends last, of those that had stated it by t. It reads at t itself if
   that run ends after t, if a stream that started by t is still open, or if it is a definition.
3. A source is EMPTIED from a DROP or a TRUNCATE until its next write. Take its first such interval that begins no
   earlier than that run's start and ends after the run's end; for a reading at t, the first that begins after t.
   If it begins no later than Q, the hop leads to the source as of one microsecond before. Otherwise, as of Q.
4. But the writable definition of a virtual table leads to its source as of t, since the two hold the same rows.
5. Forward is the same hops turned round. The start stands for itself as of every time. A node as of a time before Q
   is reached only if a path goes on from it to a node as of Q.

An answer shows each field or dataset once, at its least depth. A window needs no rule: it counts ended writes anyway.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from graph_lineage.graph.read_staging import Reading
from graph_lineage.graph.reader import ReadSession
from graph_lineage.services.lineage.nodes import AnyHop, Step, Version, dataset_of, is_past, plain
from graph_lineage.services.lineage.read_times import ReadTimes


class Staging:
    """The hops between versions of fields, or of datasets. One that was never emptied has only plain nodes."""

    def __init__(self, session: ReadSession, now: int, step_at: Callable[[int], Step]) -> None:
        self._session, self._now, self._step_at = session, now, step_at
        self._times = ReadTimes(session, now)
        self._versions: dict[tuple[Any, int], Version] = {}
        self._hops_from: dict[Version, list[AnyHop]] = {}
        """The hops out of each past version met so far."""
        self._leading_on: set[Version] = set()

    def step(self, nodes: list[Any], backward: bool) -> Iterator[AnyHop]:
        return self._backward(nodes) if backward else self._forward(nodes)

    def passed(self) -> list[Version]:
        """The past versions that forward steps have met, with those that were left out since nothing leads on."""
        return list(self._hops_from)

    def _version(self, node: Any, instant: int) -> Version:
        if (node, instant) not in self._versions:
            self._versions[node, instant] = Version(node, instant, past=instant < self._now)
        return self._versions[node, instant]

    def _backward(self, nodes: list[Any]) -> Iterator[AnyHop]:
        by_time: defaultdict[int, defaultdict[Any, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for node in nodes:
            by_time[node.instant if isinstance(node, Version) else self._now][plain(node)].append(node)
        for instant, versions in by_time.items():
            hops = list(self._step_at(instant)(list(versions), True))
            staged = self._times.staged({dataset_of(hop.far) for hop in hops})
            seen = self._times.seen(
                Reading(hop.mapping, view, instant) for hop in hops if (view := dataset_of(hop.far)) in staged
            )
            for hop in hops:
                view = dataset_of(hop.far)
                for near in versions[hop.near]:
                    # A view shows whatever its source holds, so from a plain node it leads to a plain one.
                    if view in staged and not (hop.mapping.defined and near is hop.near):
                        far = self._version(hop.far, seen[Reading(hop.mapping, view, instant)])
                        yield hop._replace(near=near, far=far)
                    else:
                        yield hop if near is hop.near else hop._replace(near=near)

    def _forward(self, nodes: list[Any]) -> Iterator[AnyHop]:
        hops = [hop for node in nodes for hop in self._hops_from.get(node, ())]
        hops += self._out_of([node for node in nodes if node not in self._hops_from])
        self._find_live_versions(hops)
        return (hop for hop in hops if not is_past(hop.far) or hop.far in self._leading_on)

    def _find_live_versions(self, hops: list[AnyHop]) -> None:
        """Find which of the past versions that these reach lead on to rows that are still there."""
        met: list[AnyHop] = []
        while level := list(dict.fromkeys(it.far for it in hops if is_past(it.far) and it.far not in self._hops_from)):
            hops = list(self._out_of(level))
            self._hops_from.update((node, []) for node in level)
            for hop in hops:
                self._hops_from[hop.near].append(hop)
            met += hops
        before = defaultdict(list)
        for hop in met:
            before[hop.far].append(hop.near)
        waiting = [node for node in before if not is_past(node) or node in self._leading_on]
        while waiting:
            new = set(before[waiting.pop()]) - self._leading_on
            self._leading_on |= new
            waiting += new

    def _out_of(self, nodes: list[Any]) -> Iterator[AnyHop]:
        versions = defaultdict(list)
        for node in nodes:
            versions[plain(node)].append(node)
        targets = self._times.targets({dataset_of(node) for node in versions})
        read_at = self._times.read_at({each for found in targets.values() for each in found})
        by_time: defaultdict[int, list[Any]] = defaultdict(list, {self._now: list(versions)} if versions else {})
        for node in versions:
            for instant in {it for target in targets[dataset_of(node)] for it in read_at[target]}:
                by_time[instant].append(node)
        for instant, sources in sorted(by_time.items(), reverse=True):
            self._session.time_left()
            hops = [
                hop
                for hop in self._step_at(instant)(sources, False)
                if instant == self._now or instant in read_at.get(dataset_of(hop.far), ())
            ]
            seen = self._times.seen(
                Reading(hop.mapping, dataset_of(hop.near), instant) for hop in hops if versions[hop.near] != [hop.near]
            )
            for hop in hops:
                far = self._version(hop.far, instant) if dataset_of(hop.far) in read_at else hop.far
                for near in versions[hop.near]:
                    if near is hop.near or near.instant == seen[Reading(hop.mapping, dataset_of(near), instant)]:
                        yield hop if near is hop.near and far is hop.far else hop._replace(near=near, far=far)
