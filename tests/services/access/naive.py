"""Random small worlds, and the slowest plain reading of the rules for exposures, inherited tags and causal paths."""

import random
from itertools import product
from typing import NamedTuple

from tests.support.events import define, grant, run_event, run_id, source, tag, write

COLUMNS = ("a", "b", "c")
ROLES = ("analyst", "support", "loader")
KINDS = {
    "copy": {},
    "changed": {"subtype": "TRANSFORMATION"},
    "unstated": {"subtype": None},
    "masking": {"subtype": "TRANSFORMATION", "masking": True},
    "aggregating": {"subtype": "AGGREGATION"},
    "summing": {"subtype": "AGGREGATION", "description": "sum"},
    "picking": {"subtype": "AGGREGATION", "description": "max"},
    "indirect": {"type": "INDIRECT", "subtype": "CONDITIONAL"},
}


class Edge(NamedTuple):
    source: str
    target: str
    kind: str
    runs: tuple[tuple[int, int], ...]
    """Start and end of each run. A definition has none."""


class World:
    """Its datasets' names start with the seed, so that many worlds fit in one server."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.datasets = [f"w{seed}t{number}" for number in range(5)]
        self.fields = [f"{name}.{column}" for name in self.datasets for column in COLUMNS]
        self.events, self.edges, self.sees, self.tagged = [], [], {}, set()
        self.governed, self.guesses = set(), []
        for name in self.datasets:
            self._define(name)
            for job in range(self.random.choice([0, 1, 1, 2])):
                self._run(f"{name}j{job}", name)

    def _lineage(self, name, runs):
        columns = {column: [] for column in COLUMNS}
        for column in self.random.sample(COLUMNS, self.random.randint(1, 3)):
            others = [field for field in self.fields if field != f"{name}.{column}"]
            for field in self.random.sample(others, self.random.choice([1, 1, 2])):
                kind = self.random.choice(["copy"] * 6 + ["aggregating"] + list(KINDS))
                columns.setdefault(column, []).append(source(field, **KINDS[kind]))
                self.edges.append(Edge(field, f"{name}.{column}", kind, runs))
        return columns

    def _define(self, name):
        pii = [column for column in COLUMNS if self.random.random() < 0.15]
        self.tagged |= {f"{name}.{column}" for column in pii}
        tags = [tag("pii", field=column) for column in pii]
        for role in self.random.sample(ROLES, self.random.randint(0, 3)):
            marks = {column: self.random.choice(["visible", "visible", "masked", "hidden"]) for column in COLUMNS}
            marked = {mark: [it for it in COLUMNS if marks[it] == mark] for mark in ("visible", "masked")}
            if self.random.random() < 0.3:  # The same grant, told as the whole table and its exceptions.
                marked["visible"] = ["*"]
                tags += [tag(f"acl.role.{role}", "hidden", it) for it in COLUMNS if marks[it] == "hidden"]
            capabilities = self.random.choice(["select", "select", "insert,select", "insert"])
            tags += grant(role, capabilities=capabilities, **marked)
            if "select" in capabilities:
                self.sees |= {(role, f"{name}.{column}"): mark == "visible" for column, mark in marks.items()}
        if self.random.random() < 0.3:
            tags.append(tag("acl.role.", "none"))
        if any(it["key"] != "pii" for it in tags):
            self.governed |= {f"{name}.{column}" for column in COLUMNS}
        columns = self._lineage(name, ()) if self.random.random() < 0.4 else None
        self.events.append(define(name, columns, fields=list(COLUMNS), tags=tags))
        if columns is None and self.random.random() < 0.2:
            other = self.random.choice([it for it in self.datasets if it != name])
            self.events.append(write(f"{name}silent", name, inputs=[other], at=1))
            self.guesses += (Edge(f"{other}.{it}", f"{name}.{it}", "guessed", ()) for it in COLUMNS)

    def _run(self, job, name):
        starts = self.random.sample(range(1, 12), self.random.randint(1, 3))
        runs = tuple((start, start + self.random.randint(0, 3)) for start in starts)
        columns = self._lineage(name, runs)
        for start, end in runs:
            run = run_id(job, start)
            self.events += [run_event(job, "START", run=run, at=start), write(job, name, columns, run=run, at=end)]

    def distances(self, kinds):
        """Fewest hops, at least one, between each connected pair."""
        hops = {(edge.source, edge.target): 1 for edge in self.edges + self.guesses if edge.kind in kinds}
        for via, start, end in product(self.fields, repeat=3):
            if (start, via) in hops and (via, end) in hops:
                hops[start, end] = min(hops.get((start, end), 99), hops[start, via] + hops[via, end])
        return hops

    def protected(self):
        return {field for (_, field), sees in self.sees.items() if not sees} | (self.tagged & self.governed)

    def exposures(self):
        """The kind, the length of the proof and whether it is certain, by role, restricted field and exposed field."""
        showing = {"copy", "changed", "unstated", "picking"}
        possible, certain = self._exposures(showing | {"aggregating", "guessed"}), self._exposures(showing)
        return {key: (*certain.get(key, proof), key in certain) for key, proof in possible.items()}

    def _exposures(self, kinds):
        derives, copies = self.distances(kinds), self.distances(kinds & {"copy", "guessed"})
        stated, protected = self.distances({"copy"}), self.protected()
        found = {}
        for role, restricted, exposed in product(ROLES, protected, self.fields):
            if self.sees.get((role, restricted)) or not self.sees.get((role, exposed)):
                continue
            granted = (role, restricted) in self.sees
            origins = [it for it in self.fields if (it, restricted) in copies and it != restricted]
            excusing = [it for it in origins if not granted and (it, restricted) in stated]
            excusing = [it for it in excusing if it in protected or self.sees.get((role, it))]
            through_origins = [
                copies[origin, restricted] + derives[origin, exposed]
                for origin in origins
                if origin != exposed and (origin, exposed) in derives
                if not any(it == origin or (origin, it) in stated for it in excusing)
            ]
            if (restricted, exposed) in derives:
                found[role, restricted, exposed] = "DOWNSTREAM" if granted else "NO_GRANT", derives[restricted, exposed]
            elif through_origins:
                found[role, restricted, exposed] = "SAME_ORIGIN" if granted else "NO_GRANT", min(through_origins)
        return found

    def inherited(self):
        """Pairs of a field and the other field that it inherits `pii` from."""
        reach = self.distances({"copy", "changed", "unstated", "aggregating", "summing", "picking"})
        return {(end, start) for start, end in reach if start in self.tagged and start != end}

    def causal(self, start, forward):
        """Fewest hops to each field over all time, by trying every run of every edge after every other."""
        depths, tried, states, depth = {start: 0}, set(), {(start, None)}, 0
        while states:
            tried |= states
            depth += 1
            following = set()
            for (field, chosen), edge in product(states, self.edges):
                near, far = (edge.source, edge.target) if forward else (edge.target, edge.source)
                for run in (edge.runs or [None]) if near == field else ():
                    earlier, later = (chosen, run) if forward else (run, chosen)
                    if not (earlier and later) or later[1] >= earlier[0]:
                        following.add((far, run or chosen))
                        depths.setdefault(far, depth)
            states = following - tried
        return depths

    def paths(self, start, end):
        """Every path that visits no field twice."""
        growing, found = [((), (start,))], []
        while growing:
            path, visited = growing.pop()
            for edge in self.edges:
                if edge.source == visited[-1] and edge.target not in visited:
                    if edge.target == end:
                        found.append((*path, edge))
                    else:
                        growing.append(((*path, edge), (*visited, edge.target)))
        return found
