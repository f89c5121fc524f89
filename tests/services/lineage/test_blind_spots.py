"""Which writes are blind spots, and what a guess finds beyond them. All the scenes share one graph."""

import json
from typing import NamedTuple

import pytest

from tests.support.events import (
    ACL_PRODUCER,
    JOBS,
    NAMESPACE,
    dataset,
    define,
    facet,
    field_ref,
    job_event,
    job_type,
    run_event,
    run_id,
    source,
    time,
    under,
    window,
    write,
)

TRACE = """query ($field: FieldRef!, $direction: Direction!, $window: Window, $at: DateTime, $indirect: Boolean! = true,
                  $guess: Boolean! = false, $causal: Boolean! = false) {
  fieldLineage(field: $field, direction: $direction, window: $window, at: $at, indirect: $indirect, guess: $guess,
               causal: $causal) {
    complete blindSpots { kind dataset { name } } notices { code }
    edges { guessed source { name dataset { name } } target { name dataset { name } } }
  }
}"""
GAP, UNREAD, REMOVED, FAILED = "NO_COLUMN_LINEAGE", "SQL_NOT_READ", "FIELD_REMOVED", "ONLY_FAILED_RUNS"


class Check(NamedTuple):
    start: str
    direction: str
    spots: set
    """Each is a kind and a dataset."""
    guessed: set | None
    arguments: dict


def up(start, *spots, guessed=None, **arguments):
    return Check(start, "BACKWARD", set(spots), guessed, arguments)


def down(start, *spots, guessed=None, **arguments):
    return Check(start, "FORWARD", set(spots), guessed, arguments)


def table(name, *fields):
    return dataset(name, fields=list(fields))


def silent(job, output, *inputs, fields=("x",), **details):
    """A write without column lineage, whose inputs have the same fields as its output."""
    return write(job, output, inputs=[dataset(it, fields=fields) for it in inputs], fields=fields, **details)


def sql(query):
    return {"sql": facet(query=query)}


def stream(**details):
    return {"job_facets": job_type("STREAMING"), "run": run_id("stream"), "state": "RUNNING", **details}


B = (GAP, "b")
REFILLED = {"fields": ["y"], "lifecycle": "TRUNCATE"}
SCENES = {
    "no lineage": (
        [silent("py", "b", "a", fields=["x", "y"], at=2), write("next", "c", {"z": "b.x"}, at=3)],
        down("a.x", B, guessed={"a.x>b.x"}),
        down("a.y", B, indirect=False),
        up("c.z", B, guessed={"a.x>b.x"}),
        up("c.z", B, guessed={"a.x>b.x"}, causal=True, window={}),
        down("b.x"),
        up("a.x"),
        down("a.x", at=time(1)),
        down("a.x", B, at=time(2)),
        down("a.x", window=window(3)),
    ),
    "no name in common": (
        [write("py", "b", inputs=[table("a", "x")], fields=["y"])],
        down("a.x", B, guessed=set()),
        up("b.y", B, guessed=set()),
    ),
    "fields known only from later edges": (
        [write("py", "b", inputs=[table("a", "EMAIL")]), write("next", "c", {"z": "b.email"}, at=1)],
        down("a.email", B, guessed={"a.EMAIL>b.email"}),
    ),
    "two gaps in a row": (
        [silent("one", "b", "a"), silent("two", "c", "b")],
        down("a.x", B),
        down("a.x", B, (GAP, "c"), guessed={"a.x>b.x", "b.x>c.x"}),
    ),
    "an origin that a job loads, and an end that a job reads": (
        [write("load", "a", fields=["x"]), write("copy", "b", {"x": "a.x"}), run_event("mail", inputs=["b"])],
        up("b.x"),
        down("a.x"),
    ),
    "a second writer without lineage": (
        [write("sql", "b", {"x": "a.x"}), silent("py", "b", "a", at=1)],
        up("b.x", B),
        down("a.x", B),
    ),
    "one of two outputs has no lineage": (
        [
            run_event("py", inputs=[table("a", "x")], outputs=[dataset("c", {"x": "a.x"}), output], at=at)
            for at, output in enumerate([table("b", "y"), dataset("b", {"y": "a.x"})] * 2, start=1)
        ],
        down("a.x", at=time(0)),
        down("a.x", B, at=time(1)),
        up("b.y", B, at=time(1)),
        up("c.x", at=time(1)),
        down("a.x", at=time(2)),
        up("b.y", B, at=time(3)),
        down("a.x"),
        down("a.x", B, window={}),
        down("a.x", window=window(3.5)),
    ),
    "the output without lineage has an input of its own, or another writer": (
        [
            run_event("py", inputs=["a", "d"], outputs=[dataset("c", {"x": "a.x"}), table("b", "y")]),
            job_event("declared", inputs=["e"], outputs=[dataset("f", {"x": "e.x"}), "g"]),
            write("other", "g", {"x": "h.x"}),
        ],
        down("a.x", B),
        down("e.x", (GAP, "g")),
        up("g.x", (GAP, "g")),
    ),
    "the output without lineage is truncated and filled": (
        [
            run_event("py", inputs=["a"], outputs=[dataset("c", {"x": "a.x"}), dataset("b", **REFILLED)]),
            run_event("py2", inputs=["e", "d"], outputs=[dataset("f", {"x": "e.x"}), dataset("g", **REFILLED)]),
        ],
        down("a.x", B),
        up("b.y", B),
        down("e.x", (GAP, "g")),
    ),
    "the output without lineage is dropped": (
        [
            run_event("py", inputs=["a"], outputs=[dataset("c", {"x": "a.x"}), "b", "unused"]),
            write("next", "d", {"x": "b.x"}, at=1),
            *(define(it, lifecycle="DROP", at=2) for it in ("b", "unused")),
        ],
        down("a.x", B),
        up("d.x", B),
    ),
    "the other output is dropped, or its definition explains it": (
        [
            run_event("py", inputs=["a"], outputs=[dataset("c", {"x": "a.x"}), dataset("d", lifecycle="DROP"), "b"]),
            define("b", {"x": "a.x"}),
        ],
        down("a.x"),
    ),
    "the producer could not extract everything": (
        [
            write("j", "b", {"x": "a.x"}, run_facets={"extractionError": facet(totalTasks=2, failedTasks=n)}, at=at)
            for at, n in ((1, 1), (2, 0))
        ],
        up("b.x", ("APPROXIMATE", "b"), at=time(1)),
        down("a.x", ("APPROXIMATE", "b"), at=time(1)),
        up("b.x"),
    ),
    "an input that the lineage does not mention": (
        [write("j", "b", {"x": "a.x", "y": "a.y"}, fields=["x", "y"], inputs=["a", table("k", "flag", "y")])],
        down("a.x"),
        down("k.flag", B, guessed=set()),
        down("k.flag", indirect=False),
        down("k.y", B, indirect=False, guessed={"k.y>b.y"}),
        up("b.x", B),
        up("b.x", indirect=False),
        up("b.y", B, indirect=False),
    ),
    "the same, into a table with no schema": (
        [write("j", "b", {"x": "a.x"}, inputs=["a", table("k", "flag")])],
        down("k.flag", B, indirect=False),
    ),
    "an input that is only a key": (
        [write("j", "b", {"x": "a.x"}, keys=["k.id"], fields=["x"], inputs=["a", table("k", "id", "other")])],
        down("k.other"),
        up("b.x"),
    ),
    "an input that feeds the other output": (
        [run_event("j", inputs=["a", "k"], outputs=[dataset("b", {"x": "a.x"}), dataset("c", {"x": "k.x"})])],
        down("a.x"),
        up("c.x"),
    ),
    "a merge that reads its own table": (
        [write("j", "b", {"x": "a.x"}, fields=["x"], inputs=["a", "b"])],
        up("b.x"),
        down("a.x"),
    ),
    "a field left out": (
        [write("j", "b", {"x": "a.x"}, fields=["x", "y"], inputs=[table("a", "x", "y")])],
        up("b.x"),
        up("b.y", B, guessed={"a.y>b.y"}),
        down("a.x", B, guessed=set()),
    ),
    "a field left out of a table that a statement created": (
        [write("ddl", "b", {"x": [], "y": []}, fields=["x", "y"]), write("j", "b", {"x": "a.x"}, at=1)],
        up("b.y", B),
    ),
    "a constant": (
        [write("j", "b", {"x": "a.x", "y": []}, fields=["x", "y"])],
        up("b.y"),
        down("a.x"),
    ),
    "two jobs that fill a table between them": (
        [write("j", "b", {"x": "a.x"}, fields=["x", "y"]), write("k", "b", {"y": "a.y"}, fields=["x", "y"])],
        down("a.x"),
        up("b.y"),
    ),
    "a statement that sets one column": (
        [define("b", fields=["x", "y"]), write("j", "b", {"x": "a.x"}, fields=["x"], producer=ACL_PRODUCER, at=1)],
        down("a.x"),
    ),
    "an insert into some columns": (
        [write("j", "b", fields=["x", "y"], inputs=["a"], job_facets=sql("INSERT INTO {b} (x) SELECT x FROM {a}"))],
        down("a.x"),
        up("b.y"),
    ),
    "a column that its table dropped with its lineage": (
        [
            write("j", "b", {"x": "a.x", "y": "a.y"}, fields=["x", "y"]),
            write("j", "b", {"x": "a.x"}, fields=["x"], at=1),
        ],
        down("a.x"),
    ),
    "the same with no schema": (
        [write("j", "b", {"x": "a.x", "y": "a.y"}), write("j", "b", {"x": "a.x"}, at=1)],
        down("a.x"),
    ),
    "the same, while a view still reads it": (
        [write("j", "b", {"x": "a.x", "y": "a.y"}), define("c", {"y": "b.y"}), write("j", "b", {"x": "a.x"}, at=1)],
        up("c.y", B),
    ),
    "a field that only a later reader names": (
        [write("j", "b", {"x": "a.x"}), write("k", "c", {"y": "b.y"}, at=2)],
        up("c.y", B),
        down("a.x", at=time(1)),
    ),
    "a run that lost its lineage": (
        [write("j", "b", {"x": "a.x"}), silent("j", "b", "a", at=2)],
        up("b.x", B, guessed=set()),
        up("b.x", at=time(1)),
        up("b.x", window=window(0, 1)),
        up("b.x", B, window=window(1)),
    ),
    "a job that was mended": (
        [silent("j", "b", "a"), write("j", "b", {"x": "a.x"}, at=2)],
        down("a.x"),
        down("a.x", B, window={}),
    ),
    "a run under way": (
        [write("j", "b", {"x": "a.x"}), silent("j", "b", "a", state="START", at=2)],
        up("b.x"),
    ),
    "a run under way with a new input": (
        [write("j", "b", {"x": "a.x"}), silent("j", "b", "a", "k", state="START", at=2)],
        down("a.x"),
        down("k.x", B, guessed={"k.x>b.x"}),
    ),
    "a task around the job that states the columns": (
        [
            silent("dag", "b", "a", run=run_id("p"), at=2),
            write("spark", "b", {"x": "a.x"}, run_facets=under("p"), at=1),
        ],
        up("b.x"),
    ),
    "two tasks of one run": (
        [silent("py", "b", "a", run_facets=under("p")), write("sql", "b", {"x": "a.x"}, run_facets=under("p"), at=1)],
        up("b.x", B),
    ),
    "a declaration": (
        [job_event("j", inputs=[table("a", "x")], outputs=[table("b", "x")])],
        down("a.x", B, guessed={"a.x>b.x"}),
    ),
    "a declaration whose runs state the columns": (
        [job_event("j", inputs=["a"], outputs=["b"]), write("j", "b", {"x": "a.x"}, at=1)],
        down("a.x"),
    ),
    "runs of a job that declared the columns": (
        [job_event("j", inputs=["a"], outputs=[dataset("b", {"x": "a.x"})]), silent("j", "b", "a", at=1)],
        down("a.x"),
    ),
    "a view that leaves a field out": ([define("b", {"x": "a.x"}, fields=["x", "y"])], up("b.y", B), up("b.x")),
    "a rename": (
        [write("j", "b", {"x": "a.x"}, fields=["x"]), write("mv", "c", renamed_from="b", fields=["x"], at=1)],
        down("a.x"),
        up("c.x"),
    ),
    "a gap into a name that was renamed and used again": (
        [silent("j", "b", "a"), write("mv", "c", renamed_from="b", at=1), write("j", "b", {"x": "k.x"}, at=2)],
        up("c.x", B, guessed={"a.x>c.x"}),
        down("a.x", B),
        up("b.x"),
    ),
    "lineage under another name of the input": (
        [write("j", "b", {"x": "a2.x"}, inputs=["a"]), define("a", fields=["x"], symlinks=["a2"])],
        down("a.x"),
    ),
    "a gap into a staging table": (
        [silent("py", "b", "a"), write("j", "c", {"x": "b.x"}, at=1), write("drop", "b", lifecycle="DROP", at=2)],
        down("a.x", B, guessed={"a.x>b.x"}),
        up("c.x", B, guessed={"a.x>b.x"}),
    ),
    "a gap out of a staging table": (
        [write("j", "t", {"x": "a.x"}), silent("py", "b", "t", at=1), write("drop", "t", lifecycle="DROP", at=2)],
        down("a.x", B),
        down("a.x", B, guessed={"t.x>b.x"}),
    ),
    "a gap into a table that is gone": (
        [silent("py", "b", "a"), write("drop", "b", lifecycle="DROP", at=2)],
        down("a.x"),
    ),
    "a gap into a virtual table": (
        [
            define("b", {"x": "p.x"}, fields=["x"], producer=ACL_PRODUCER, datasetType=facet(datasetType="TABLE")),
            silent("py", "b", "a", at=1),
        ],
        up("p.x", B, guessed={"a.x>p.x"}),
    ),
    "a struct copied whole": (
        [write("j", "b", {"s": "a.s"}, fields={"s": ["city", "zip"]})],
        up("b.s.city"),
        down("a.s"),
    ),
    "a child left out": (
        [write("j", "b", {"s.city": "a.city"}, fields={"s": ["city", "zip"]})],
        up("b.s.city"),
        up("b.s.zip", B),
        up("b.s", B),
    ),
    "structs across a gap": (
        [write("py", "b", inputs=[dataset("a", fields={"s": ["city", "zip"]})], fields={"s": ["city"]})],
        down("a.s.city", B, guessed={"a.s.city>b.s.city"}),
        down("a.s.zip", B, guessed=set()),
    ),
    "a stream": ([silent("j", "b", "a", **stream())], down("a.x", B, guessed={"a.x>b.x"})),
    "a long stream": (
        [
            write(
                "j", "b", {"x": "a.x"}, fields=["x"], **stream(inputs=["a", *(table(f"k{n}", "x") for n in range(101))])
            ),
            write("j", "b", {"x": "a.x"}, fields=["x"], **stream(at=1)),
        ],
        down("a.x"),
        down("k7.x", B, guessed={"k7.x>b.x"}),
    ),
    "a procedure": (
        [silent("j", "b", "a", job_facets=sql("CALL refresh()"))],
        up("b.x", (UNREAD, "b"), guessed={"a.x>b.x"}),
    ),
    "SQL whose table the event does not list": (
        [write("j", "b", fields=["x"], job_facets=sql("INSERT INTO {b} SELECT * FROM elsewhere"))],
        up("b.x", (UNREAD, "b")),
    ),
    "a column that went": (
        [
            define("a", fields=["x", "y"]),
            write("j", "b", {"x": "a.x", "y": "a.y"}, at=1),
            define("a", fields=["x"], at=2),
        ],
        up("b.y", (REMOVED, "a")),
        down("a.y", (REMOVED, "a")),
        up("b.x"),
        up("b.y", at=time(1)),
        up("b.y", window={}),
    ),
    "a key that went, and came back": (
        [
            *(define("a", fields=fields, at=at) for at, fields in enumerate([["x", "k"], ["x"], ["x", "k"]])),
            write("j", "b", {"x": "a.x"}, keys=["a.k"]),
        ],
        up("b.x"),
        up("b.x", (REMOVED, "a"), at=time(1)),
        up("b.x", at=time(1), indirect=False),
    ),
    "a column that the first schema lacks": (
        [write("j", "b", {"y": "a.y"}), define("a", fields=["x"], at=2)],
        up("b.y", (REMOVED, "a")),
    ),
    "a pseudocolumn, and a child that the schema does not spell out": (
        [define("a", fields=["s"]), write("j", "b", {"y": ["a._file", source(("a", "s.city"))]}, at=1)],
        up("b.y"),
    ),
    "a job that never succeeded": (
        [
            write("j", "b", {"x": "a.x"}, state="FAIL", at=1),
            write("next", "c", {"x": "b.x"}),
            define("a", fields=["x"]),
        ],
        up("c.x", (FAILED, "b")),
        down("a.x", (FAILED, "b")),
        up("c.x", at=time(0)),
    ),
    "a job that fails now": (
        [write("j", "b", {"x": "a.x"}), write("j", "b", {"x": "a.x"}, state="ABORT", at=2)],
        down("a.x"),
        down("a.x", (FAILED, "b"), window=window(1)),
        down("a.x", window={}),
        down("a.x", window=window(3)),
    ),
    "a load that failed once": (
        [
            write("load", "a", fields=["x"], state=state, at=at)
            for at, state in enumerate(["COMPLETE", "FAIL", "COMPLETE"])
        ],
        up("a.x"),
        up("a.x", window=window(1, 3)),
        up("a.x", (FAILED, "a"), window=window(0.5, 1.5)),
    ),
}


def apart(value, prefix):
    """The same events, with names that no other scene has."""
    if isinstance(value, list):
        return [apart(each, prefix) for each in value]
    if not isinstance(value, dict):
        return value
    value = {key: apart(each, prefix) for key, each in value.items()}
    if value.get("namespace") in (NAMESPACE, JOBS):
        key = "dataset" if "dataset" in value else "name"
        value[key] = prefix + value[key]
    if "query" in value:
        value["query"] = value["query"].format(a=f"{prefix}a", b=f"{prefix}b")
    return value


@pytest.mark.slow(engine="embedded")
def test_every_scene(server):
    prefixes = {name: f"s{number}_" for number, name in enumerate(SCENES)}
    server.send(event for name, (events, *_) in SCENES.items() for event in apart(events, prefixes[name]))
    missed = []
    for name, (_, *checks) in SCENES.items():
        for start, direction, spots, guessed, arguments in checks:
            field = apart(field_ref(start), prefixes[name])
            answer = server.query(TRACE, field=field, direction=direction, guess=guessed is not None, **arguments)
            trace = json.loads(json.dumps(answer).replace(prefixes[name], ""))["fieldLineage"]
            found = {(it["kind"], it["dataset"]["name"]) for it in trace["blindSpots"]}
            ends = ((it["source"], it["target"]) for it in trace["edges"] if it["guessed"])
            guesses = {">".join(f"{it['dataset']['name']}.{it['name']}" for it in pair) for pair in ends}
            codes = {it["code"] for it in trace["notices"]}
            told = all(codes & {kind, "BLIND_SPOT"} for kind, _ in spots) if spots else "BLIND_SPOT" not in codes
            if (found, guesses, trace["complete"], told) != (spots, guessed or set(), not spots, True):
                missed.append((name, start, direction, arguments, found, guesses, codes))
    assert missed == []


@pytest.mark.parametrize("engine", ["embedded"])
def test_without_inference_sql_is_said_not_to_have_been_read(make_server):
    server = make_server(infer_sql=False)
    server.send(silent("j", "b", "a", job_facets=sql("INSERT INTO b SELECT x FROM a")))
    query = "query ($field: FieldRef!) { fieldLineage(field: $field) { blindSpots { kind message job { name } } } }"
    [spot] = server.query(query, field=field_ref("b.x"))["fieldLineage"]["blindSpots"]
    assert (spot["kind"], spot["job"]["name"]) == (UNREAD, "j")
    assert "--no-infer-sql" in spot["message"]
