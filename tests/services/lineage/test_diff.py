"""`lineageDiff` against a naive statement of it, and on the histories that the statement leaves out."""

import random
from typing import NamedTuple

import pytest

from graph_lineage.settings import Settings
from tests.services.access.asking import EDGE, label
from tests.support.events import dataset_ref, define, field_ref, run_event, source, time, window, write
from tests.support.servers import ThreadedServer

LISTS = ("added", "removed", "changed", "changedFrom")
QUERY = f"""
query($field: FieldRef!, $before: When!, $after: When, $direction: Direction! = BACKWARD, $depth: Int) {{
  lineageDiff(field: $field, before: $before, after: $after, direction: $direction, depth: $depth) {{
    truncated {" ".join(f"{name} {{ ...E job {{ name }} jobCount }}" for name in (*LISTS, "unchanged"))}
    nodes {{ field {{ name dataset {{ namespace name }} }} }} }} }}{EDGE}"""
DATASET_LISTS = ("added", "removed", "unchanged")
DATASET_QUERY = f"""
query($dataset: DatasetRef!, $before: When!, $after: When, $direction: Direction!, $depth: Int) {{
  datasetLineageDiff(dataset: $dataset, before: $before, after: $after, direction: $direction, depth: $depth) {{
    {" ".join(f"{name} {{ source {{ name }} target {{ name }} job {{ name }} }}" for name in DATASET_LISTS)}
    nodes {{ dataset {{ name }} }} }} }}"""
LIMIT, HOURS = 12, 12


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Each test has tables of its own."""
    with ThreadedServer(Settings(data_dir=tmp_path_factory.mktemp("diff"), max_answer_fields=LIMIT)) as server:
        yield server


def when(given):
    """An hour, or a window of two."""
    return {"window": window(*given)} if isinstance(given, tuple) else {"at": time(given)}


def ask(server, field, before, after=99, **more):
    return server.query(QUERY, field=field_ref(field), before=when(before), after=when(after), **more)["lineageDiff"]


def diff(server, *arguments, **more):
    """The lists that hold anything, each edge as `source>target`."""
    answer = ask(server, *arguments, **more)
    edges = {name: sorted(f"{label(it['source'])}>{label(it['target'])}" for it in answer[name]) for name in LISTS}
    return {name: each for name, each in edges.items() if each}


def dataset_diff(server, field, before, after, **reach):
    """Of the field's table, with its nodes. Each table is named by its one field, `x`."""
    times = {"before": when(before), "after": when(after)}
    answer = server.query(DATASET_QUERY, dataset=dataset_ref(field[:-2]), **times, **reach)["datasetLineageDiff"]
    edges = {
        name: sorted(
            (f"{it['source']['name']}.x", f"{it['target']['name']}.x", it["job"]["name"]) for it in answer[name]
        )
        for name in DATASET_LISTS
    }
    return edges, sorted(f"{it['dataset']['name']}.x" for it in answer["nodes"])


class Write(NamedTuple):
    hour: int
    job: str
    target: str
    sources: dict
    """By field, its transformation."""
    failed: bool


def random_writes(rng, prefix):
    fields, writes = [f"{prefix}t{number}.x" for number in range(7)], []
    for number, target in enumerate(fields):
        for job in ("one", "two")[: rng.choice((1, 1, 2))]:
            sources = {}
            for hour in sorted(rng.sample(range(HOURS), 4)):
                if not sources or rng.random() < 0.5:
                    near = [fields[(number + step) % len(fields)] for step in (1, 2, 3)]
                    sources = {it: rng.choice(("IDENTITY",) * 3 + ("AGGREGATION",)) for it in rng.sample(near, 2)}
                    sources = dict(list(sources.items())[: rng.choice((1, 1, 2))])
                writes.append(Write(hour, f"{prefix}{job}", target, sources, rng.random() < 0.2))
    return fields, writes


def naive_edges(writes, given):
    """By source, target and job, the transformations: of each job's last write, and of every write in a window."""
    start, end = given if isinstance(given, tuple) else (given + 1, given + 1)
    done = sorted((it for it in writes if not it.failed and it.hour < end), key=lambda it: it.hour)
    edges = {}
    for each in [*{(it.job, it.target): it for it in done}.values(), *(it for it in done if it.hour >= start)]:
        for field, how in each.sources.items():
            edges.setdefault((field, each.target, each.job), set()).add(how)
    return edges


def naive_reach(edges, start, direction, depth):
    ends = set()
    for near in {"BACKWARD": [1], "FORWARD": [0], "BOTH": [0, 1]}[direction]:
        fields = {start}
        for _ in range(depth or len(edges)):
            ends |= (taken := {edge[:2] for edge in edges if edge[near] in fields})
            fields |= {edge[1 - near] for edge in taken}
    return ends


def naive_diff(old, new, ends):
    changed = {key for key in old.keys() & new.keys() if old[key] != new[key]}
    sides = [new.keys() - old.keys(), old.keys() - new.keys(), changed, changed]
    return {name: sorted(key for key in keys if key[:2] in ends) for name, keys in zip(LISTS, sides, strict=True)}


def test_a_diff_is_that_of_all_edges_within_reach_of_either_side(shared):
    rng, seen = random.Random(15), set()
    histories = [random_writes(rng, f"h{number}") for number in range(4)]
    events = [
        write(job, target[:-2], {"x": [source(*it) for it in sources.items()]}, at=hour, state=state, run=repr(each))
        for _, writes in histories
        for each in writes
        for hour, job, target, sources, state in [(*each[:4], "FAIL" if each.failed else "COMPLETE")]
    ]
    shared.send(rng.sample(events, len(events)))
    for fields, writes in histories:
        times = [*rng.sample(range(HOURS), 2), *(tuple(sorted(rng.sample(range(HOURS + 1), 2))) for _ in range(2))]
        for _ in range(15):
            start, sides = rng.choice(fields), rng.sample(times, 2)
            reach = {"direction": rng.choice(("BACKWARD", "FORWARD", "BOTH")), "depth": rng.choice((1, 2, None))}
            old, new = (naive_edges(writes, each) for each in sides)
            answer = ask(shared, start, *sides, **reach)
            found = {
                name: sorted((label(it["source"]), label(it["target"]), it["job"]["name"]) for it in answer[name])
                for name in LISTS
            }
            ends = naive_reach(old, start, **reach) | naive_reach(new, start, **reach)
            assert found == naive_diff(old, new, ends), (start, sides, reach)
            kept = {key for key in old.keys() & new.keys() if key[:2] in ends}
            same = [(label(it["source"]), label(it["target"]), it["job"]["name"]) for it in answer["unchanged"]]
            assert sorted(same) == sorted(kept - set(found["changed"]))
            nodes = sorted({start, *(end for each in ends for end in each)})
            assert sorted(label(it["field"]) for it in answer["nodes"]) == nodes
            between_tables = {"added": found["added"], "removed": found["removed"], "unchanged": sorted(kept)}
            assert dataset_diff(shared, start, *sides, **reach) == (between_tables, nodes)
            whole = naive_reach(old, start, reach["direction"], None) | naive_reach(
                new, start, reach["direction"], None
            )
            assert answer["truncated"] == "DEPTH" if whole != ends else answer["truncated"] in (None, "DEPTH")
            seen.update(name for name in LISTS if found[name])
    assert seen == set(LISTS)


def test_an_edge_that_moves_past_the_limit_is_no_difference(shared):
    few, more = ([f"{table}.c{number:02}" for number in range(LIMIT)] for table in ("wide_z", "wide_a"))
    shared.send([write("wide", "wide", {"x": few[:8]}, at=1), write("wide", "wide", {"x": few[:8] + more}, at=3)])
    assert ask(shared, "wide.x", 2)["truncated"] == "LIMIT"
    assert diff(shared, "wide.x", 2) == {"added": [f"{each}>wide.x" for each in more[: LIMIT - 1]]}
    assert "too large to compare whole" in shared.cli("diff", "wide", "x", "--before", time(2)).stderr


def test_an_edge_belongs_to_its_job_unless_many_one_off_jobs_give_it(shared):
    renamed = [write(job, "r", {"x": "r0.x"}, lifecycle="OVERWRITE", at=at) for job, at in (("was", 1), ("is", 3))]
    one_off = [write(f"query {at}", "o", {"x": ["o0.x", "o1.x"][: 1 + (at > 20)]}, at=at) for at in range(1, 41)]
    shared.send([*renamed, *one_off])
    assert diff(shared, "r.x", 2) == {"added": ["r0.x>r.x"], "removed": ["r0.x>r.x"]}
    assert diff(shared, "o.x", 5) == {"added": ["o1.x>o.x"]}
    [added] = ask(shared, "o.x", 5)["added"]
    assert (added["job"]["name"], added["jobCount"]) == ("query 40", 20)


def test_staging_tables_and_drops(shared):
    shared.send(
        [
            write("fill", "tmp", {"x": "raw.x"}, at=1),
            write("build", "mart", {"x": "tmp.x"}, at=2),
            define("over", {"x": "tmp.x"}, at=2),
            write("step", "mid", {"x": "tmp.x"}, at=4),
            write("build", "mart", {"x": "mid.x"}, at=5),
            define("tmp", lifecycle="DROP", at=6),
            write("build", "mart", {"x": "other.x"}, at=8),
        ]
    )
    longer = {"added": ["mid.x>mart.x", "tmp.x>mid.x"], "removed": ["tmp.x>mart.x"]}
    assert diff(shared, "mart.x", 3, 7, depth=2) == diff(shared, "mart.x", (0, 3), (7, 8), depth=2) == longer
    assert diff(shared, "mart.x", 7) == {"added": ["other.x>mart.x"], "removed": ["mid.x>mart.x"]}
    assert diff(shared, "tmp.x", 3) == diff(shared, "over.x", 3) == {"removed": ["raw.x>tmp.x"]}
    assert diff(shared, "tmp.x", (2, 3), (7, 9)) == {"removed": ["raw.x>tmp.x"]}
    assert diff(shared, "raw.x", 5, 7, direction="FORWARD") == {}
    cut = shared.cli("diff", "mart", "x", "--before", time(5), "--after", time(7), "--depth", 1)
    assert "in the part that was compared" in cut.stdout and "past --depth" in cut.stderr


def test_nested_fields_keys_and_renames_that_only_move_past_the_depth(shared):
    nested = {"fields": {"a": {"city": "text"}}}
    shared.send(
        [
            define("n0", at=0, **nested),
            write("n1", "n1", {"a": "n0.a"}, keys=["k.id"], at=1, **nested),
            run_event("n2", outputs=[define("n2", renamed_from="n1", **nested)["dataset"]], at=2),
            write("n4", "n4", {"x": "n2.a.city"}, at=3),
            write("n3", "n3", {"x": "n2.a.city"}, at=5),
            write("n4", "n4", {"x": "n3.x"}, at=5),
        ]
    )
    longer = {"added": ["n2.a.city>n3.x", "n3.x>n4.x"], "removed": ["n2.a.city>n4.x"]}
    assert [diff(shared, "n4.x", 4, depth=depth) for depth in (2, 3, None)] == [longer] * 3
