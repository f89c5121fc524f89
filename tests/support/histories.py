"""Random histories over a handful of names, so that writes, definitions, drops and symlinks keep colliding.

Each step takes ten hours of its own, and events fall on whole hours: no two facts compete at one instant.
"""

import random

from tests.support import events as ol

DATASETS = ["a", "b", "c", "d", "e"]
FIELDS = ["x", "y", "z"]
ROLES = ["analyst", "Analyst", "eu.auditor"]
PATHS = ["id", "email", "home", "home.city", "home.geo", "home.geo.lat", "home.geo.lon"]
STEP = 10

_SCHEMA = {"id": "INT", "email": "TEXT", "home": {"city": "TEXT", "geo": ["lat", "lon"]}}


def lineage_history(seed, namespace, steps=14, symlinks=1):
    """The same seed gives the same history in any namespace."""
    story = _Story(random.Random(seed), namespace)
    kinds = [story.run, story.stream, story.view, story.declared_job, story.lifecycle, story.symlink]
    first = [ol.define((namespace, name), fields=FIELDS, at=-1) for name in DATASETS]
    chosen = story.random.choices(kinds, weights=[10, 1, 4, 2, 3, symlinks], k=steps)
    return first + [event for step, kind in enumerate(chosen) for event in kind(step * STEP)]


class _Story:
    def __init__(self, random, namespace):
        self.random = random
        self.namespace = namespace
        self.said = {}

    def name(self):
        return self.namespace, self.random.choice(DATASETS)

    def field(self):
        name = self.random.choice(FIELDS)
        return name.upper() if self.random.random() < 0.15 else name

    def source(self):
        how = self.random.choice([("IDENTITY", "DIRECT"), ("AGGREGATION", "DIRECT"), (None, ""), ("SORT", "INDIRECT")])
        return ol.source((self.name(), self.field()), how[0], type=how[1])

    def lineage(self, output):
        """Often what was said of this output before, as when a job runs again or a change is rolled back."""
        said = self.said.setdefault(output, [])
        if not said or self.random.random() < 0.6:
            targets = self.random.sample(FIELDS, self.random.randint(1, 2))
            columns = {target: [self.source() for _ in range(self.random.randint(1, 2))] for target in targets}
            keys = [(self.name(), self.field())] if self.random.random() < 0.3 else []
            said.append({"columns": columns, "keys": keys})
            return said[-1]
        return self.random.choice(said)

    def schema(self):
        return FIELDS if self.random.random() < 0.3 else None

    def run(self, at):
        job = self.namespace, self.random.choice(["load", "merge"])
        output, run = self.name(), f"{self.namespace}-{at}"
        last = self.random.choice(["COMPLETE"] * 5 + ["FAIL", "ABORT", "RUNNING"])
        events = []
        for hour, state in [(0, "START"), (1, "RUNNING"), (3, last)][self.random.randrange(3) :]:
            details = {"state": state, "run": run, "at": at + hour}
            match self.random.choice(["lineage"] * 4 + ["empty", "bare", "nothing"]):
                case "lineage":
                    events.append(ol.write(job, output, **self.lineage(output), fields=self.schema(), **details))
                case "empty":
                    events.append(ol.write(job, output, {}, **details))
                case "bare":
                    events.append(ol.write(job, output, inputs=[self.name()], fields=self.schema(), **details))
                case "nothing":
                    events.append(ol.run_event(job, **details))
        return events

    def stream(self, at):
        job, output, run = (self.namespace, f"stream{at}"), self.name(), f"{self.namespace}-{at}"
        facets = {"jobType": ol.facet(processingType=self.random.choice(["STREAMING", "SERVICE"]))}
        start = ol.write(job, output, **self.lineage(output), state="START", run=run, at=at, job_facets=facets)
        return [start, ol.run_event(job, self.random.choice(["RUNNING", "ABORT", "COMPLETE"]), run=run, at=at + 3)]

    def view(self, at):
        output = self.name()
        if self.random.random() < 0.2:
            return [ol.define(output, at=at, documentation=ol.facet(description="Says nothing about lineage."))]
        return [ol.define(output, **self.lineage(output), fields=FIELDS, at=at)]

    def declared_job(self, at):
        job, output = (self.namespace, f"declared{self.random.randrange(2)}"), self.name()
        return [ol.job_event(job, outputs=[ol.dataset(output, **self.lineage(output), fields=FIELDS)], at=at)]

    def lifecycle(self, at):
        change, output = self.random.choice(["DROP", "TRUNCATE"]), self.name()
        if self.random.random() < 0.5:
            return [ol.define(output, lifecycle=change, at=at)]
        lineage = self.lineage(output) if change == "TRUNCATE" and self.random.random() < 0.5 else {}
        return [ol.write((self.namespace, "admin"), output, **lineage, lifecycle=change, at=at)]

    def symlink(self, at):
        one, other = self.random.sample(DATASETS, 2)
        return [ol.define((self.namespace, one), symlinks=[(self.namespace, other)], at=at)]


def table_history(seed, namespace, steps=40):
    """Many kinds of writer take turns at the table `a`. Each write has one of a few sources."""
    rng, table = random.Random(seed), (namespace, "a")

    def write(job, at, **details):
        source = (namespace, f"source{rng.randrange(6)}"), "x"
        return ol.write((namespace, job), table, {"x": source}, at=at, **details)

    def task(at):
        job = rng.choice(["east", "west", "north", f"once{at}"])
        change = rng.choice([None, None, "OVERWRITE", "OVERWRITE", "OVERWRITE", "CREATE"])
        above = rng.choice([{}, ol.under((namespace, at // 30)), ol.under((namespace, job, at), (namespace, at // 30))])
        return [write(job, at, lifecycle=change, run_facets=above)]

    def partition(at):
        event = write(f"backfill{at}", at, lifecycle="OVERWRITE")
        named = {"type": "partition", "partitions": [{"identifier": "dt=1", "dimensions": {"dt": "1"}}]}
        event["outputs"][0]["outputFacets"] = {"subset": ol.facet(outputCondition=named)}
        return [event]

    def overlapping_dag_runs(at):
        parents = [rng.randrange(2) for _ in range(4)]
        return [write("east", at + it, run_facets=ol.under((namespace, at, each))) for it, each in enumerate(parents)]

    def troubled(at):
        states = rng.choice(["FC", "SFC", "SFSC", "SFCS", "SASF", "SA", "SR", "SC"])
        details = {"run": ol.run_id(namespace, at), "job_facets": ol.job_type(rng.choice(["BATCH", "STREAMING"]))}
        first = write(f"job{at}", at, lifecycle=rng.choice([None, "OVERWRITE"]), **details)
        words = {"S": "START", "R": "RUNNING", "F": "FAIL", "A": "ABORT", "C": "COMPLETE"}
        return [first | {"eventType": words[each], "eventTime": ol.time(at + it)} for it, each in enumerate(states)]

    def statement(at):
        return [write("connection", at, producer=ol.ACL_PRODUCER)]

    def model(at):
        kind = ol.job_type(integration="DBT", jobType="MODEL")
        return [write(rng.choice(["pkg.a", "pkg.a.build.run"]), at, producer=ol.DBT_PRODUCER, job_facets=kind)]

    def lifecycle(at):
        return [ol.define(table, lifecycle=rng.choice(["DROP", "TRUNCATE", "CREATE"]), at=at)]

    kinds = [task, partition, overlapping_dag_runs, troubled, statement, model, lifecycle]
    chosen = rng.choices(kinds, weights=[14, 1, 2, 3, 3, 2, 1], k=steps)
    return [
        ol.define(table, fields=["x"], at=-1),
        *(it for step, kind in enumerate(chosen) for it in kind(step * STEP)),
    ]


def grant_history(seed, namespace, steps=6):
    """Definitions of the dataset `people`, one a step. Some come from a catalogue that knows nothing of roles."""
    rng = random.Random(seed)
    producer = rng.choice([ol.ACL_PRODUCER, ol.ACL_PRODUCER, ol.PRODUCER])

    def grant(role):
        paths = rng.sample(PATHS, rng.randint(0, 4))
        masked = [path for path in paths if rng.random() < 0.35]
        visible = [path for path in paths if path not in masked]
        capabilities = rng.choice(["select", "select", "insert,select", "insert"])
        return ol.grant(role, visible=visible, masked=masked, capabilities=capabilities, rls=rng.random() < 0.3)

    def definition(step):
        details = {"at": step * STEP, "producer": producer}
        if step and rng.random() < 0.15:
            return ol.define((namespace, "people"), lifecycle="DROP", **details)
        tags = [tag for role in ROLES if rng.random() < 0.6 for tag in grant(role)]
        silent = rng.random() < 0.3
        if silent and rng.random() < 0.5:
            details["producer"] = "https://example.com/catalogue"
        return ol.define((namespace, "people"), fields=_SCHEMA, tags=None if silent or not tags else tags, **details)

    return [definition(step) for step in range(steps)]


def unruly_history(seed, namespace, length=1):
    """Full of ties, overlapping runs, renames and respellings. No model says what it means, but order must not."""
    story = _Story(random.Random(seed), namespace)
    rng, events = story.random, lineage_history(seed, namespace, steps=10 * length, symlinks=1 / length)
    for _ in range(8 * length):
        details = rng.choice(
            [
                {"renamed_from": story.name()},
                {"lifecycle": rng.choice(["CREATE", "OVERWRITE", "DROP"]), **story.lineage(story.name())},
                {"fields": {"x": ["p", "q"], "Y": "INT"}, "columns": {"x.p": (story.name(), "x.q")}},
                {"fields": ["x", "X", "z"], "columns": {"X": (story.name(), "Z")}},
                {"tags": ol.grant(rng.choice(ROLES), visible=[story.field()], masked=[story.field()])},
                {"tags": [ol.tag("pii", rng.choice("pq"), rng.choice([None, story.field()]))]},
                {
                    "fields": {story.field(): rng.choice(["INT", "TEXT"])},
                    "ownership": ol.facet(owners=[{"name": rng.choice("pq")}]),
                },
                {"dataSource": ol.facet(name=rng.choice(DATASETS), uri=namespace)},
                {"documentation": ol.facet(description=rng.choice("pq"), _deleted=rng.random() < 0.3)},
            ]
        )
        details |= {"producer": rng.choice([ol.PRODUCER, ol.ACL_PRODUCER])}
        events.append(
            rng.choice([ol.define(story.name(), **details), ol.write((namespace, "load"), story.name(), **details)])
        )
    for event in events[len(DATASETS) :]:
        event["eventTime"] = ol.time(rng.randrange(6 * length))
        if "run" in event:
            event["run"]["runId"] = f"{namespace}-{rng.randrange(5 * length)}"
            event["run"]["facets"] = ol.under(rng.randrange(2 * length)) if rng.random() < 0.3 else {}
    return events


def in_parts(events, parts):
    """Sent in turn, they make facts meet both within one batch and across batches."""
    return [events[len(events) * part // parts : len(events) * (part + 1) // parts] for part in range(parts)]


def shuffled(events, seed=1):
    return random.Random(seed).sample(events, len(events))


ORDERS = {
    "in order": list,
    "reversed": lambda events: events[::-1],
    "shuffled": shuffled,
    "twice": lambda events: shuffled(events * 2, seed=2),
}
