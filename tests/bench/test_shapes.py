"""The hard shapes' events, and the checks of their answers."""

import os
import sys
import time
from datetime import datetime

import httpx
import pytest

from bench.client import BenchError
from bench.parts.shapes import CASES, timed_events
from bench.plan import PRESETS
from bench.processes import Server, cpu_seconds
from bench.shape_checks import CHECKS
from bench.shapes import SHAPES
from bench.systems import Ours


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("shapes"), bolt=None) as running:
        yield running


def send(server, events):
    reply = httpx.post(f"{server.url}/api/v1/lineage/batch", json=events, trust_env=False, timeout=60)
    assert reply.json()["summary"]["successful"] == len(events)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_check_fails_until_the_last_event_has_arrived(server, shape):
    event, check, query = SHAPES[shape], CHECKS[shape], Ours(server).query_blocking
    send(server, [event(0)])
    with pytest.raises(BenchError, match="wrong answer"):
        check(query, 2)

    send(server, [event(1)])
    check(query, 2)


@pytest.mark.parametrize("shape", SHAPES)
def test_events_depend_on_their_number_alone_and_times_increase(shape):
    first, second = SHAPES[shape](23), SHAPES[shape](24)

    assert first == SHAPES[shape](23)
    assert datetime.fromisoformat(first["eventTime"]) < datetime.fromisoformat(second["eventTime"])
    assert "prod" not in str(SHAPES[shape](23, "other")).replace("producer", "")


def test_the_timed_events_lie_around_each_size():
    assert CASES.keys() == SHAPES.keys()
    assert timed_events("alias_chain", "small", PRESETS["full"]) == range(70, 130)
    assert timed_events("alias_chain", "large", PRESETS["full"]) == range(970, 1_030)
    assert timed_events("wide_definition", "small", PRESETS["full"]) == range(5, 15)
    assert timed_events("wide_definition", "small", PRESETS["quick"]) == range(1, 2)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems count CPU time in coarser steps")
def test_cpu_time_is_read_from_the_process_clock():
    before, read, after = time.process_time(), cpu_seconds([os.getpid()]), time.process_time()
    assert before <= read <= after
