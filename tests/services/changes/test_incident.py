import json
from pathlib import Path

from tests.services.changes.asking import brief, feed, search

INCIDENT = [json.loads(line) for line in (Path(__file__).parent / "incident.ndjson").read_bytes().splitlines()]
REVENUE, SINCE = ("inc://wh", "mart.revenue"), "2026-12-22T00:00:00Z"


def test_the_four_causes_of_the_incident_come_first_in_either_order(make_server, start_server):
    forward, backward = make_server(), start_server()
    forward.send(INCIDENT[:24])
    early = feed(forward)
    forward.send(INCIDENT[24:])
    backward.send(INCIDENT[::-1])
    assert {each["id"] for each in early} < {each["id"] for each in feed(forward)} and early
    assert feed(forward) == feed(backward)
    for field in (None, "revenue"):
        found = search(forward, REVENUE, field, SINCE)
        assert found == search(backward, REVENUE, field, SINCE)
        listed = {brief(each["change"]): each for each in found["causes"]}
        assert list(listed) == [
            "TYPE_CHANGED raw.orders.amount",
            "RUN_FAILED raw.fx",
            "VOLUME_CHANGED raw.orders",
            "ASSERTION_FAILED stg.orders.usd",
            "VOLUME_CHANGED stg.orders",
        ]
    assert [each["change"]["count"] for each in found["causes"]] == [1, 4, 4, 3, 4]
    retyped = found["causes"][0]
    steps = [(it["dataset"]["name"], it["field"]["name"], it["job"] and it["job"]["name"]) for it in retyped["path"]]
    assert steps == [
        ("raw.orders", "amount", None),
        ("stg.orders", "usd", "stg_orders"),
        ("mart.revenue", "revenue", "mart_revenue"),
    ]
    assert retyped["depth"] == 2 and retyped["owners"] and found["complete"]
    assert "raw.orders.amount reaches mart.revenue.revenue in 2 hops" in retyped["reason"]
