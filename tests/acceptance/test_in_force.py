"""Which writes are in force. Each example has a namespace of its own, and is sent forwards and in reverse."""

from datetime import timedelta

from tests.support import events as ol
from tests.support import questions as ask

STREAM = ol.job_type("STREAMING")
SNAPSHOTS = ol.job_type("STREAMING", emissionPattern={"eventContentMode": "COMPLETE_SNAPSHOT"})
EXAMPLES = []


def example(function):
    """It yields its events, and then pairs of an answer and the right one."""
    EXAMPLES.append(function)
    return function


class Table:
    """The table `t` of one namespace. Writes fill its field `x` from a source's."""

    def __init__(self, server, namespace):
        self.server, self.namespace, self.name = server, namespace, (namespace, "t")

    def write(self, job, source, at, **details):
        columns = {"x": ((self.namespace, source), "x")} if source else None
        return ol.write((self.namespace, job), self.name, columns, at=at, **details)

    def run(self, job, source, *states, at=0, **details):
        run = ol.run_id(job, at)
        return [self.write(job, source, at + hour, state=it, run=run, **details) for hour, it in enumerate(states)]

    def sources(self, **when):
        return {it.removesuffix(".x") for it in ask.reached(self.server, (self.name, "x"), **when)}

    def inputs(self, name="t", **when):
        edges = ask.dataset_lineage(self.server, (self.namespace, name), depth=1, **when)["edges"]
        return {edge["source"]["name"] for edge in edges}

    def fields(self, at=None):
        selection = "fields { name type }" if at is None else f'fields(at: "{ol.time(at)}") {{ name type }}'
        return [(it["name"], it["type"]) for it in ask.dataset(self.server, self.name, selection)["fields"]]


def seconds(count):
    return ol.START + timedelta(seconds=count)


@example
def a_create_ends_every_earlier_job_and_history_keeps_them(t):
    yield [t.write("a", "a", 0), t.write("b", "b", 1), t.write("c", "c", 2, lifecycle="CREATE")]
    yield t.sources(), {"c"}
    yield t.inputs(), {"c"}
    yield t.sources(at=1.5), {"a", "b"}
    yield t.sources(window={}), {"a", "b", "c"}


@example
def a_replacement_that_fails_or_has_not_finished_ends_nothing(t):
    yield [
        t.write("a", "a", 0),
        *t.run("b", "b", "START", "FAIL", "COMPLETE", at=1, lifecycle="OVERWRITE"),
        *t.run("c", "c", "START", at=5, lifecycle="OVERWRITE"),
    ]
    yield t.sources(), {"a", "c"}


@example
def a_replacement_spares_the_same_root_and_an_open_stream(t):
    yield [
        *t.run("stream", "stream", "START", job_facets=STREAM),
        t.write("old", "old", 1, run_facets=ol.under("task1", "monday")),
        t.write("first", "first", 2, run_facets=ol.under("task2", "tuesday")),
        t.write("second", "second", 3, run_facets=ol.under("task3", "tuesday"), lifecycle="OVERWRITE"),
    ]
    yield t.sources(), {"stream", "first", "second"}


@example
def three_jobs_come_to_share_a_table_and_a_newcomer_ends_them(t):
    turns = [*"abcabca", "new"]
    yield [t.write(job, job, at, lifecycle="OVERWRITE") for at, job in enumerate(turns)]
    yield t.sources(at=2), {"c"}
    yield t.sources(at=6), {"a", "b", "c"}
    yield t.sources(), {"new"}


@example
def an_appender_that_returns_outlives_the_next_overwrite_but_not_a_create(t):
    turns = [("a", None), ("b", "OVERWRITE"), ("a", None), ("b", "OVERWRITE"), ("b", "CREATE")]
    yield [t.write(job, job, at, lifecycle=change) for at, (job, change) in enumerate(turns)]
    yield [t.sources(at=at) for at in (1, 3, 4)], [{"b"}, {"a", "b"}, {"b"}]


@example
def an_overwrite_of_a_partition_ends_nothing(t):
    partition = ol.write(
        (t.namespace, "b"), (t.namespace, "t/dt=1"), {"x": ((t.namespace, "b"), "x")}, at=1, lifecycle="OVERWRITE"
    )
    yield [t.write("a", "a", 0), partition]
    yield t.sources(), {"a", "b"}


@example
def a_job_replaces_its_writes_to_other_days_but_not_to_other_regions(t):
    parts = {"old": "region=eu/dt=1", "eu": "region=eu/dt=2", "us": "region=us/dt=2"}
    yield [
        ol.write((t.namespace, "load"), (t.namespace, f"t/{part}"), {"x": ((t.namespace, source), "x")}, at=at)
        for at, (source, part) in enumerate(parts.items())
    ]
    yield t.sources(), {"eu", "us"}


@example
def a_table_that_is_rewritten_from_itself_keeps_its_origins(t):
    yield [
        t.write("load", "a", 0),
        t.write("dedupe", "t", 1, lifecycle="OVERWRITE"),
        t.write("compact", None, 2, inputs=[t.name], lifecycle="CREATE"),
        ol.define(t.name, fields=["x"], lifecycle="CREATE", at=2),
    ]
    yield t.sources(), {"a"}


@example
def what_happens_to_a_log_or_a_marker_does_not_happen_to_its_table(t):
    yield [
        t.write("load", "a", 0, fields={"x": "INT"}),
        ol.write("commit", (t.namespace, "t/_SUCCESS"), lifecycle="CREATE", at=1),
        ol.write("commit", (t.namespace, "t/_delta_log"), fields=["add", "remove"], at=2),
        ol.write("vacuum", (t.namespace, "t/_delta_log/0001.json"), lifecycle="DROP", at=3),
    ]
    yield [t.sources(), t.fields()], [{"a"}, [("x", "INT")]]


@example
def a_rename_onto_a_table_replaces_it(t):
    staged = ol.write((t.namespace, "stage"), (t.namespace, "new"), {"x": ((t.namespace, "b"), "x")}, at=1)
    yield [t.write("a", "a", 0), staged, t.write("swap", None, 2, renamed_from=(t.namespace, "new"))]
    yield t.sources(), {"new", "b"}


@example
def a_definition_that_creates_spares_only_the_write_that_made_the_table(t):
    creations = [ol.define(t.name, fields=["x"], lifecycle="CREATE", at=seconds(it)) for it in (61, 600)]
    yield [t.write("a", "a", seconds(0)), t.write("b", "b", seconds(60)), *creations]
    yield t.sources(at=seconds(100)), {"b"}
    yield t.sources(), set()


@example
def siblings_count_together_until_the_next_parent_run(t):
    turns = [("east", "monday"), ("west", "monday"), ("north", "tuesday"), ("east", "tuesday")]
    yield [t.write("load", source, at, run_facets=ol.under(day)) for at, (source, day) in enumerate(turns)]
    yield t.sources(at=1), {"east", "west"}
    yield t.sources(), {"north", "east"}
    yield t.inputs(), {"north", "east"}


@example
def a_late_sibling_brings_back_the_others(t):
    turns = [("east", "monday"), ("north", "tuesday"), ("west", "monday")]
    yield [t.write("load", source, at, run_facets=ol.under(day)) for at, (source, day) in enumerate(turns)]
    yield t.sources(), {"east", "west"}


@example
def statements_add_up_until_a_truncation(t):
    statements = [
        t.write("session", source, at, producer=ol.ACL_PRODUCER) for at, source in ((0, "a"), (1, "b"), (3, "c"))
    ]
    yield [*statements, ol.define(t.name, lifecycle="TRUNCATE", at=2)]
    yield t.sources(at=1), {"a", "b"}
    yield t.sources(), {"c"}


@example
def a_virtual_table_that_is_defined_again_keeps_its_rows(t):
    def define(at, fields, change):
        under = {"x": ((t.namespace, "physical"), "x")}
        kind = ol.facet(datasetType="TABLE")
        return ol.define(
            t.name, under, fields=fields, lifecycle=change, datasetType=kind, at=at, producer=ol.ACL_PRODUCER
        )

    statements = [t.write("session", it, seconds(at), producer=ol.ACL_PRODUCER) for at, it in ((0, "a"), (1, "b"))]
    yield [*statements, define(seconds(2), ["x", "added"], "ALTER"), define(seconds(900), ["x"], "CREATE")]
    yield t.sources(), {"a", "b", "physical"}


@example
def a_run_without_lineage_is_a_rename_only_if_a_create_follows_at_once(t):
    old, details = (t.namespace, "old"), {"producer": ol.ACL_PRODUCER}
    yield [
        ol.write((t.namespace, "fill"), old, {"x": ((t.namespace, "a"), "x")}, at=seconds(0), **details),
        t.write("delete", None, seconds(10), inputs=[old], **details),
        ol.define(t.name, fields=["x"], at=seconds(11), **details),
        t.write("sql:1f", None, seconds(60), inputs=[old], **details),
        ol.define(old, lifecycle="DROP", at=seconds(60.004), **details),
        ol.define(t.name, fields=["x"], lifecycle="CREATE", at=seconds(60.008), **details),
    ]
    yield t.sources(at=seconds(30)), set()
    yield "a" in t.sources(), True


@example
def only_a_new_start_undoes_a_failure(t):
    yield [
        *t.run("retried", "retried", "START", "FAIL", "START", "COMPLETE"),
        *t.run("aborted", "aborted", "START", "ABORT", "COMPLETE"),
        *t.run("retrying", "retrying", "START", "FAIL", "COMPLETE", "START"),
        *t.run("late", "late", "START", "COMPLETE", "FAIL"),
    ]
    yield t.sources(), {"retried"}
    runs = ask.runs(t.server, "state job { namespace name }")
    states = {it["job"]["name"]: it["state"] for it in runs if it["job"]["namespace"] == t.namespace}
    yield states, {"retried": "COMPLETE", "aborted": "ABORT", "retrying": "FAIL", "late": "FAIL"}


@example
def a_stream_that_fails_holds_for_the_data_that_it_left(t):
    yield t.run("stream", "a", "START", "RUNNING", "FAIL", job_facets=STREAM)
    yield [t.sources(at=0.5), t.sources(), t.sources(window=ol.window(1, 2))], [{"a"}] * 3
    yield t.sources(window=ol.window(5, 6)), set()


@example
def a_complete_snapshot_replaces_the_one_before(t):
    details = {"state": "RUNNING", "run": ol.run_id(1), "job_facets": SNAPSHOTS, "run_facets": ol.under("app")}
    yield [t.write("stream", source, at, **details) for at, source in enumerate("aabba")]
    yield [t.sources(at=1.5), t.sources(at=2.5), t.sources()], [{"a"}, {"b"}, {"a"}]
    yield t.inputs(window=ol.window(1.2, 1.4)), {"a"}
    yield t.inputs(window=ol.window(9, 10)), {"a"}


@example
def an_input_feeds_only_the_outputs_that_account_for_it(t):
    a, b, lookup, u = ((t.namespace, it) for it in ("a", "b", "lookup", "u"))
    outputs = [ol.dataset(t.name, {"x": (a, "x")}), ol.dataset(u, {"x": (b, "x")})]
    yield [ol.run_event((t.namespace, "script"), inputs=[a, b, lookup], outputs=outputs)]
    yield [t.inputs(), t.inputs("u")], [{"a", "lookup"}, {"b", "lookup"}]


@example
def a_readers_schema_adds_fields_and_only_a_writers_removes_them(t):
    def read(at, fields):
        return ol.run_event((t.namespace, "read"), inputs=[ol.dataset(t.name, fields=fields)], at=at)

    yield [
        t.write("load", None, 0, fields={"x": "INT", "y": "TEXT"}),
        read(1, {"Y": "TEXT"}),
        read(2, {"z": "DATE"}),
        t.write("load", None, 3, fields={"x": "BIGINT"}),
    ]
    yield [it.lower() for it, _ in t.fields(at=1)], ["x", "y"]
    yield t.fields(at=2)[::2], [("x", "INT"), ("z", "DATE")]
    yield t.fields(), [("x", "BIGINT")]


@example
def a_table_that_is_only_read_has_the_fields_and_types_of_its_readers(t):
    reads = enumerate([{"x": "INT"}, {"y": "TEXT"}, {"x": "BIGINT", "y": "TEXT"}])
    yield [ol.run_event((t.namespace, "read"), inputs=[ol.dataset(t.name, fields=it)], at=at) for at, it in reads]
    yield t.fields(at=1), [("x", "INT"), ("y", "TEXT")]
    yield t.fields(), [("x", "BIGINT"), ("y", "TEXT")]


def test_each_example_holds_forwards_and_in_reverse(server):
    stories = {
        (function.__name__, order): function(Table(server, f"s3://example{place}-{order}"))
        for place, function in enumerate(EXAMPLES)
        for order in (1, -1)
    }
    histories = [next(story)[::order] for (_, order), story in stories.items()]
    for turn in range(max(map(len, histories))):  # One event of each at a time, so that each meets a stored past.
        server.send(event for events in histories for event in events[turn : turn + 1])
    assert server.status()["failedEvents"] == 0
    assert [(name, found, right) for name, story in stories.items() for found, right in story if found != right] == []
