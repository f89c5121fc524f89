"""The oracle of a check is the server itself: what it answers once it has really been sent the same events."""

from datetime import UTC, datetime, timedelta

import pytest

from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import NOW
from graph_lineage.services.facets import owners
from graph_lineage.services.lineage.blind_spots import BlindSpotKind, blind_spots
from graph_lineage.services.lineage.nodes import plain
from graph_lineage.services.lineage.walker import DatasetWalker, Direction, Walker
from tests.services.access import asking
from tests.services.access.naive import World
from tests.services.check.checking import check
from tests.support import histories
from tests.support.events import START, dataset, define, run_event

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))]


def soon(events):
    """In the same order, a little after now, so that the check need not move them."""
    base = datetime.now(UTC) + timedelta(hours=1)
    return [
        it | {"eventTime": (base + (datetime.fromisoformat(it["eventTime"]) - START) / 100).isoformat()}
        for it in events
    ]


@pytest.mark.parametrize("engine", ["embedded", pytest.param("neo4j", marks=pytest.mark.slow)])
@pytest.mark.parametrize("seed", SEEDS)
def test_exposures_open_and_close_as_in_the_audit(server, seed):
    worlds = [World(number) for number in range(seed * 8, seed * 8 + (8 if seed else 4))]
    server.send(event for world in worlds for event in world.events)
    before, _ = asking.audit(server)
    # Each world takes some events of another, under its own names.
    events = []
    for number, world in enumerate(worlds, seed * 8):
        other = World(number + 1000)
        events += (_renamed(it, f"w{number + 1000}t", f"w{number}t") for it in world.random.sample(other.events, 2))
    events = soon(events)

    report = check(server, *events)
    assert asking.audit(server)[0] == before
    server.send(events)
    after, _ = asking.audit(server)
    assert report.opened == {key: it for key, it in after.items() if key not in before}
    assert report.closed == {key: it for key, it in before.items() if key not in after}
    assert seed or (report.opened and report.closed), "the change must be rich enough to tell a wrong answer"


@pytest.mark.parametrize("engine", [pytest.param("embedded", marks=pytest.mark.slow), "neo4j"])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_graph_of_a_check_is_the_graph_after_ingesting(server, seed):
    makers = [histories.lineage_history, histories.unruly_history, histories.table_history, histories.grant_history]
    stored, events = [], []
    for number, make in enumerate(makers):
        stored += make(seed, f"n{number}")
        later = make(seed + 1000, f"n{number}")
        events += (_as_new_run(it) for it in later[len(later) // 2 :][:4])
    server.send(stored)
    events = soon(events)

    names = [DatasetName(**it) for it in _datasets_named([*stored, *events])]
    before = everything(server.service.session(), names)
    with server.service.checker.checked(server.service.session(), events) as (report, overlay):
        proposed = everything(overlay, names)
    assert everything(server.service.session(), names) == before
    server.send(events)
    after = everything(server.service.session(), names)
    assert after != before
    assert proposed.keys() == after.keys()
    for name in after:
        for part, expected in after[name].items():
            assert proposed[name][part] == expected, (name, part)
    described = {it for it in after if it not in before or before[it]["described"] != after[it]["described"]}
    assert described <= {view.name for view in report.changed}


def everything(session, names):
    """By dataset, what it is and every trace from it."""
    found, describer = {}, session.describer
    for view in filter(None, dict.fromkeys(map(session.dataset, names))):
        fields = [view.field(key) for key in sorted(view.catalog.names)]
        described = (view.aliases, describer.columns(view), describer.tags(view), describer.grants(view))
        found[view.name] = {"described": (*described, describer.is_dropped(view)), "owners": owners(session, view)}
        for direction in (Direction.BACKWARD, Direction.FORWARD):
            walker = Walker(session, NOW, deep=True, guess=True)
            hops = walker.step(fields, direction)
            found[view.name][direction] = (
                {(plain(it.near).label, plain(it.far).label, it.mapping.id, it.flow) for it in hops},
                # A check may list one of these too many, for an input that a job no longer has.
                {it[::2] for it in blind_spots(session, walker) if it.kind is not BlindSpotKind.ONLY_FAILED_RUNS},
                {(plain(it.far).name, it.mapping.id) for it in DatasetWalker(session, NOW).step([view], direction)},
            )
    return found


def _datasets_named(value):
    if isinstance(value, dict):
        if {"namespace", "name"} <= value.keys():
            yield {"namespace": value["namespace"], "name": value["name"]}
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _datasets_named(each)


def _as_new_run(event):
    return event | {"run": event["run"] | {"runId": event["run"]["runId"] + "-new"}} if "run" in event else event


def _renamed(value, old, new):
    if isinstance(value, dict):
        return {key: _renamed(each, old, new) for key, each in value.items()}
    if isinstance(value, list):
        return [_renamed(each, old, new) for each in value]
    return value.replace(old, new) if isinstance(value, str) else value


def test_a_new_job_with_an_output_that_states_no_lineage_is_a_blind_spot(embedded_server):
    embedded_server.send([define("raw", fields=["a", "b"])])
    outputs = [dataset("stated", {"a": "raw.a"}), dataset("silent", fields=["b"])]
    assert ("NO_COLUMN_LINEAGE", "silent") in check(
        embedded_server, run_event("j", inputs=["raw"], outputs=outputs)
    ).spots
