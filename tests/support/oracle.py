"""A naive model of the product's promises (docs/concepts.md), for property tests to compare against.

It shares no code with the product, keeps nothing between questions, and works everything out from the raw events.
It leaves out what example tests cover better: nested fields in lineage, renames, and ties in time.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

EVER = datetime.min.replace(tzinfo=UTC)
NEVER = datetime.max.replace(tzinfo=UTC)
PERMISSIVENESS = ["HIDDEN", "MASKED", "VISIBLE"]


class Edge(NamedTuple):
    source: tuple
    target: tuple
    job: str | None
    direct: bool


@dataclass
class Statement:
    """What one run, or one definition, says about one output."""

    job: str | None
    output: str
    start: datetime
    end: datetime
    is_run: bool
    stated: datetime | None = None
    facets: dict = field(default_factory=dict)
    inputs: set = field(default_factory=set)
    writer: object = None
    parent: str | None = None
    family: set = field(default_factory=set)
    """Its run, that run's parent and its root."""
    replaces: str | None = None


def moment(event):
    return datetime.fromisoformat(event["eventTime"])


def written(event):
    return [event["dataset"]] if "dataset" in event else event.get("outputs", [])


def states_lineage(dataset):
    lineage = dataset["facets"].get("columnLineage", {})
    return bool(lineage.get("fields") or lineage.get("dataset"))


def change_of(dataset):
    return dataset["facets"].get("lifecycleStateChange", {}).get("lifecycleStateChange")


def has_failed(events):
    """Only a START and then a COMPLETE undo a failure."""
    types = [event["eventType"] for event in events]
    failures = [place for place, kind in enumerate(types) if kind in ("FAIL", "ABORT")]
    return bool(failures) and not re.search("START.*COMPLETE", " ".join(types[failures[-1] :]))


def writer_of(event, dataset):
    """Writes with the same writer replace each other."""
    if "acl-otel" in event["producer"]:
        return repr((event["job"]["name"], dataset, event["inputs"]))
    return "dbt" if "/integration/dbt" in event["producer"] else event["job"]["name"]


class Oracle:
    """All datasets are taken to be in one namespace, so a dataset is a name and a field is (dataset, name)."""

    def __init__(self, events):
        self.events = sorted(events, key=moment)
        self.aliases = defaultdict(set)
        for event in self.events:
            for dataset in [*event.get("inputs", []), *written(event)]:
                links = dataset["facets"].get("symlinks", {}).get("identifiers", [])
                names = {it["name"] for it in [dataset, *links]}
                names = names.union(*(self.aliases[name] for name in names))
                self.aliases.update(dict.fromkeys(names, names))

    def dataset(self, name):
        return min(self.aliases.get(name) or {name})

    def field(self, dataset, name):
        return self.dataset(dataset), name.lower()

    def writes(self, until=NEVER):
        runs = defaultdict(list)
        for event in self.events:
            if "run" in event and moment(event) <= until:
                runs[event["job"]["name"], event["run"]["runId"]].append(event)
        for (job, run), events in runs.items():
            types = {event["eventType"] for event in events}
            kinds = {event["job"]["facets"].get("jobType", {}).get("processingType") for event in events}
            streams = kinds & {"STREAMING", "SERVICE"}
            if has_failed(events) and not streams:
                continue
            end = NEVER if streams and types <= {"START", "RUNNING"} else moment(events[-1])
            above = events[-1]["run"]["facets"].get("parent", {})
            parent, root = (it.get("run", {}).get("runId") for it in (above, above.get("root", {})))
            inputs = {self.dataset(it["name"]) for event in events for it in event["inputs"]}
            outputs = {}
            for event in events:
                for dataset in event["outputs"]:
                    name = self.dataset(dataset["name"])
                    write = outputs.setdefault(name, Statement(job, name, moment(events[0]), end, True, inputs=inputs))
                    write.writer, write.parent, write.family = writer_of(event, dataset), parent, {run, parent, root}
                    whole = not dataset.get("outputFacets") and name not in inputs
                    if change_of(dataset) in ("CREATE", "OVERWRITE") and whole and "COMPLETE" in types:
                        write.replaces = None if has_failed(events) else change_of(dataset)
                    if dataset["facets"].get("schema", {}).get("fields"):
                        write.facets["schema"] = dataset["facets"]["schema"]
                    if states_lineage(dataset):
                        write.facets["columnLineage"] = dataset["facets"]["columnLineage"]
                        write.stated = moment(event)
            yield from outputs.values()

    def definitions(self):
        """Each is in force from `start` up to, but not at, `end`."""
        found = []
        for event in self.events:
            for dataset in written(event):
                if "run" not in event and states_lineage(dataset):
                    job, name, at = event.get("job", {}).get("name"), self.dataset(dataset["name"]), moment(event)
                    for earlier in found:
                        # A JobEvent declares the whole job, so it also ends what was declared of other outputs.
                        if earlier.job == job and (job or earlier.output == name):
                            earlier.end = min(earlier.end, at)
                    end = min((drop for drop in self.changes(name, "DROP") if drop > at), default=NEVER)
                    inputs = {self.dataset(it["name"]) for it in event.get("inputs", [])}
                    found.append(Statement(job, name, at, end, False, at, dataset["facets"], inputs))
        return found

    def changes(self, name, *kinds, defined=False):
        return [
            moment(event)
            for event in self.events
            for dataset in written(event)
            if self.dataset(dataset["name"]) == name and change_of(dataset) in kinds
            if not (defined and "run" in event)
        ]

    def during(self, start=EVER, end=NEVER):
        writes = [it for it in self.writes() if it.start < end and it.end >= start]
        return writes + [it for it in self.definitions() if it.start < end and it.end > start]

    def current(self, at=None):
        at = at or moment(self.events[-1])
        every = list(self.writes(at))
        stating = sorted((it for it in every if it.stated), key=lambda it: it.stated)
        latest = {(it.writer, it.output): it for it in stating}

        def is_latest(write):
            last = latest[write.writer, write.output]
            return write is last or (write.parent is not None and write.parent == last.parent)

        def is_ended(write):
            endings = self.changes(write.output, "DROP")
            if write.end != NEVER:
                endings += self.changes(write.output, "TRUNCATE") + self.changes(write.output, "CREATE", defined=True)
                endings += [it.end for it in every if self.replaces(it, write, every)]
            return any(write.stated < end <= at for end in endings)

        writes = [it for it in stating if is_latest(it) and not is_ended(it)]
        return writes + [it for it in self.definitions() if it.start <= at < it.end]

    def replaces(self, later, write, every):
        if not later.replaces or later.output != write.output or later.writer == write.writer:
            return False
        if (later.family & write.family) - {None}:
            return False
        dropped = max((it for it in self.changes(write.output, "DROP") if it <= later.end), default=EVER)
        since = [it for it in every if it.output == write.output and dropped < it.end <= later.end]
        sharing = {
            writer
            for overwrite in since
            if overwrite.replaces == "OVERWRITE"
            for before in since
            for after in since
            if before.end < overwrite.end < after.end and before.writer == after.writer != overwrite.writer
            for writer in (before.writer, overwrite.writer)
        }
        return later.replaces == "CREATE" or not {later.writer, write.writer} <= sharing

    def edges_of(self, statement, indirect=True):
        lineage = statement.facets.get("columnLineage", {})
        columns = lineage.get("fields", {})
        named = [*columns, *(it["name"] for it in statement.facets.get("schema", {}).get("fields", []))]
        links = [(source, target) for target, entry in columns.items() for source in entry["inputFields"]]
        links += [(key, target) for key in lineage.get("dataset", []) for target in named]
        for source, target in links:
            steps = source["transformations"]
            direct = not steps or any(step["type"] == "DIRECT" for step in steps)
            if direct or indirect:
                ends = self.field(source["name"], source["field"]), self.field(statement.output, target)
                yield Edge(*ends, statement.job, direct)

    def edges(self, statements, indirect=True):
        return {edge for statement in statements for edge in self.edges_of(statement, indirect)}

    def emptyings(self, name):
        """When it was dropped or truncated, unless it was empty already."""
        writes = [it for it in (*self.writes(), *self.definitions()) if it.output == name and (it.stated or it.inputs)]
        changes = self.changes(name, "DROP", "TRUNCATE")
        return [
            change
            for before, change in zip([None, *changes], changes, strict=False)
            if before is None or any(before <= it.start <= change for it in writes)
        ]

    def edges_at(self, at, indirect):
        """Between fields as of a time. A write sees a source as it was until it was next emptied."""
        at = at or moment(self.events[-1])
        current, emptyings = cache(self.current), cache(self.emptyings)
        waiting = [(edge.target, at) for edge in self.edges(current(at), indirect)]
        seen, edges = set(), set()
        while waiting:
            target, then = node = waiting.pop()
            for it in current(then) if node not in seen else ():
                read = min(it.end, then) if it.is_run else then
                for edge in (edge for edge in self.edges_of(it, indirect) if edge.target == target):
                    gone = [each - timedelta(microseconds=1) for each in emptyings(edge.source[0]) if read < each <= at]
                    waiting.append((edge.source, min(gone, default=at)))
                    edges.add(edge._replace(source=waiting[-1], target=node))
            seen.add(node)
        return edges, at

    def trace(self, when, start, direction, depth, indirect):
        """`when` is an instant, None for now, or the statements of a window. Gives hops, edges, and whether cut."""
        if isinstance(when, list):
            edges = self.edges(when, indirect)
            hops, followed = walk(edges, start, direction, depth)
            return hops, followed, followed != walk(edges, start, direction)[1]
        edges, at = self.edges_at(when, indirect)
        hops, followed, cut = {}, set(), False
        for way in ("BACKWARD", "FORWARD") if direction == "BOTH" else (direction,):
            # Forward, the start stands for itself as of every time.
            own = {it._replace(source="start") for it in edges if it.source[0] == start} if way == "FORWARD" else set()
            origin = "start" if way == "FORWARD" else (start, at)
            reached, taken = walk(edges | own, origin, way, depth)
            cut |= taken != walk(edges | own, origin, way)[1]
            for node, level in reached.items():
                name = start if node == "start" else node[0]
                hops[name] = min(level, hops.get(name, level))
            followed |= {it._replace(source=start if it in own else it.source[0], target=it.target[0]) for it in taken}
        return hops, followed, cut

    def dataset_edges(self, statements):
        return {
            Edge(source, it.output, it.job, True)
            for it in statements
            for source in it.inputs | {edge.source[0] for edge in self.edges_of(it)}
        }

    def causally_reached(self, statements, start, direction):
        """Tries every choice of run at every hop. A state is a field, and the run by which data got there."""
        forward = direction == "FORWARD"
        seen, waiting = set(), [(start, (EVER, NEVER))]
        while waiting:
            here, chosen = state = waiting.pop()
            if state in seen:
                continue
            seen.add(state)
            for it in statements:
                span = (it.start, it.end) if it.is_run else chosen
                earlier, later = (chosen, span) if forward else (span, chosen)
                if later[1] >= earlier[0]:
                    waiting += [(far, span) for near, far, _ in _oriented(self.edges_of(it), direction) if near == here]
        return {here for here, _ in seen}

    def visibility(self, dataset, path, roles, at=NEVER):
        tags, granting, leaves = [], set(), set()
        for event in self.events:
            if event.get("dataset", {}).get("name") != dataset:
                continue
            facets = event["dataset"]["facets"]
            leaves |= set(_leaves(facets.get("schema", {}).get("fields", [])))
            if moment(event) > at:
                continue
            if moment(event) in self.changes(dataset, "DROP"):
                tags = []
            elif "tags" in facets or "acl-otel" in event["producer"] or event["producer"] in granting:
                tags = facets.get("tags", {}).get("tags", [])
            if "tags" in facets and any(tag["key"].startswith("acl.role.") for tag in tags):
                granting.add(event["producer"])
        if not granting:
            return "UNKNOWN"
        verdicts = {
            max((_sees(tags, role, leaf) for role in roles), key=PERMISSIVENESS.index)
            for leaf in leaves
            if _is_within(leaf, path)
        }
        return verdicts.pop() if len(verdicts) == 1 else "PARTIAL"


def walk(edges, start, direction, depth=None):
    """The fewest hops to each node, and the edges that were followed."""
    if direction == "BOTH":
        (above, up), (below, down) = (walk(edges, start, way, depth) for way in ("BACKWARD", "FORWARD"))
        return {node: min(it[node] for it in (above, below) if node in it) for node in above | below}, up | down
    hops, followed, level = {start: 0}, set(), 0
    while level != depth and level in hops.values():
        for near, far, edge in _oriented(edges, direction):
            if hops.get(near) == level:
                hops.setdefault(far, level + 1)
                followed.add(edge)
        level += 1
    return hops, followed


def _oriented(edges, direction):
    return [(it.source, it.target, it) if direction == "FORWARD" else (it.target, it.source, it) for it in edges]


def _leaves(fields, prefix=""):
    for it in fields:
        yield from _leaves(it["fields"], f"{prefix}{it['name']}.") if it.get("fields") else [prefix + it["name"]]


def _is_within(path, parent):
    return f"{path}.".startswith(f"{parent}.")


def _sees(tags, role, leaf):
    own = {tag.get("field"): tag["value"] for tag in tags if tag["key"] == f"acl.role.{role}"}
    if "select" not in own.pop(None, "").split(","):
        return "HIDDEN"
    matching = [path for path in own if _is_within(leaf, path)]
    return own[max(matching, key=len)].upper() if matching else "HIDDEN"
