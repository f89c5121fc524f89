"""Mutated real events. GRAPH_LINEAGE_TEST_FUZZ sets how many, and GRAPH_LINEAGE_TEST_SEED which."""

import json
import os
import random
from collections import Counter

import pytest

from tests.ops.helpers import assert_equals_a_clean_replay, readiness, storage_of
from tests.ops.mutations import mutate
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import WEBHOOK

COUNT = int(os.environ.get("GRAPH_LINEAGE_TEST_FUZZ", 300))
SEED = int(os.environ.get("GRAPH_LINEAGE_TEST_SEED", 1))
EVERYTHING = """{
  datasets(first: 1000) { items { name facets grants { since } fields { name type tags { key } } } }
  runs(first: 1000) { items { state startedAt endedAt facets job { name facets } } }
}"""


@pytest.fixture(params=["shop", "corpus"])
def originals(request, shop_events):
    if request.param == "shop":
        return shop_events
    files = sorted((request.getfixturevalue("corpus") / "open").glob("*.ndjson"))
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines() if 0 < len(line) < 15_000]


def in_a_short_run(event, sent):
    """Four events to a run, since past four scripts a replay may differ: see the limits in docs/sql-lineage.md."""
    if "run" not in event:
        return event
    run = event["run"]["runId"]
    sent[run] += 1
    return event if sent[run] <= 4 else event | {"run": event["run"] | {"runId": ol.run_id(run, (sent[run] - 1) // 4)}}


@pytest.mark.parametrize("engine", ["neo4j", pytest.param("embedded", marks=pytest.mark.slow)])
def test_no_mutated_event_gives_a_5xx_or_stops_the_projection(server, originals):
    chance, statuses, sent = random.Random(SEED), Counter(), Counter()
    for number in range(COUNT):
        body = mutate(in_a_short_run(chance.choice(originals), sent), chance.choice(originals), chance)
        path, body = (WEBHOOK, body) if number % 5 else (f"{WEBHOOK}/batch", b"[" + body + b"]")
        response = server.http.post(path, content=body, headers={"Content-Type": "application/json"})
        assert response.status_code in (200, 201, 400), body
        statuses[response.status_code] += 1
    assert statuses[201] > statuses[400] > 0

    server.send(ol.write("afterwards", "b", {"x": "a.x"}))
    assert ask.reached(server, "b.x") == {"a.x"}
    assert readiness(server) is None
    assert [it for it in server.service.journal.list_set_aside() if "--max-clock-skew" not in it.reason] == []
    assert server.query(EVERYTHING)["datasets"]["items"]
    server.stop()
    assert_equals_a_clean_replay(*storage_of(server))
