"""Long histories leave the same graph whatever the order and the batches, and the right past in it."""

import os
import random
from datetime import datetime

import pytest

from graph_lineage.graph.write import timeline
from graph_lineage.model import runs
from tests.acceptance.test_properties import check_fields
from tests.ops.helpers import assert_equals_a_clean_replay, storage_of
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.histories import (
    DATASETS,
    FIELDS,
    STEP,
    in_parts,
    lineage_history,
    shuffled,
    table_history,
    unruly_history,
)
from tests.support.oracle import Oracle

SEEDS = range(int(os.environ.get("GRAPH_LINEAGE_TEST_SEEDS", 1)))


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    """So that a short test fills many pages of each timeline, and has long streams."""
    monkeypatch.setattr(timeline, "_MOST_ENTRIES", 4)
    monkeypatch.setattr(runs, "MOST_STREAM_INPUTS", 1)


def deliver(server, events, seed, parts):
    for part in in_parts(shuffled(events, seed), parts):
        server.send(part)
    assert server.status()["failedEvents"] == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_an_unruly_history_leaves_the_graph_that_one_batch_would(server, seed):
    events = unruly_history(seed, "db", length=5)
    deliver(server, events + events[::7], seed, parts=12)
    server.stop()
    assert_equals_a_clean_replay(*storage_of(server))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow(engine="embedded")
def test_a_long_history_agrees_with_the_model_at_every_step(server, seed):
    events, chance = lineage_history(seed, "db", steps=70, symlinks=0.2), random.Random(seed)
    deliver(server, events, seed, parts=8)
    model = Oracle(events)
    for at in range(5, 70 * STEP, 2 * STEP):
        when = datetime.fromisoformat(ol.time(at))
        start = chance.choice(DATASETS), chance.choice(FIELDS)
        check_fields(server, model, "db", when, start, direction="BOTH", indirect=True, depth=None, at=at)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow(engine="neo4j")
def test_the_writes_in_force_agree_with_the_model_at_every_step(server, seed):
    events = table_history(seed, "db", steps=50)
    deliver(server, events, seed, parts=6)
    model = Oracle(events)
    for at in range(5, 50 * STEP, STEP):
        when = datetime.fromisoformat(ol.time(at))
        check_fields(server, model, "db", when, ("a", "x"), direction="BACKWARD", indirect=True, depth=1, at=at)


def test_schemas_types_and_tags_that_only_runs_state_are_exact_at_every_instant(server):
    chance = random.Random(1)
    versions = [version for _ in range(12) for version in [chance.randrange(3)] * chance.choice([1, 2, 20])]
    events = [
        ol.write(
            "load",
            "t",
            fields={"id": f"INT{version}", f"v{version}": "TEXT"},
            tags=[ol.tag("version", str(version))],
            at=hour,
        )
        for hour, version in enumerate(versions)
    ]
    deliver(server, events, 1, parts=6)
    for hour, version in enumerate(versions):
        at = f'(at: "{ol.time(hour + 0.5)}")'
        found = ask.dataset(server, "t", f"fields{at} {{ name type }} tags{at} {{ value }}")
        fields = [{"name": "id", "type": f"INT{version}"}, {"name": f"v{version}", "type": "TEXT"}]
        assert found == {"fields": fields, "tags": [{"value": str(version)}]}, hour
