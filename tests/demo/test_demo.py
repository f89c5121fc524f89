import json
from datetime import UTC, datetime, timedelta, timezone

import jsonschema
import pytest

from graph_lineage.demo import demo_events
from graph_lineage.demo.portal import PORTAL
from graph_lineage.demo.staging import WAREHOUSE
from tests.support import questions as ask

HEADLINE = (WAREHOUSE, "dwh.reports.board_kpis"), "net_revenue"


@pytest.mark.parametrize("hour", [0, 2, 4, 11, 23])
def test_the_month_ends_now_whatever_the_hour(hour):
    now = datetime(2026, 3, 2, hour, tzinfo=timezone(timedelta(hours=1)))
    times = [datetime.fromisoformat(event["eventTime"]) for event in demo_events(now)]
    assert times == sorted(times)
    assert times[-1] == now
    assert timedelta(days=30) <= now - times[0] < timedelta(days=32)


def test_the_events_follow_the_specification(corpus):
    validator = jsonschema.Draft202012Validator(json.loads((corpus / "spec/OpenLineage.json").read_bytes()))
    events = list(demo_events(datetime.now(UTC)))
    for event in events[:30] + events[-50:]:
        validator.validate(event)


def test_the_headline_figure_is_six_hops_deep_and_changed_this_week(demo_server):
    now = ask.hops(demo_server, HEADLINE, indirect=False)
    last_week = ask.hops(demo_server, HEADLINE, indirect=False, at=datetime.now(UTC) - timedelta(days=7))
    assert now["shop.public.order_items.price_cents"] == 6
    assert "shop.public.refunds.amount_cents" in now.keys() - last_week.keys()


def test_there_is_something_of_everything(demo_server):
    found = demo_server.query("""{
      status { failedEvents }
      datasets { items { aliases { name } } }
      failed: runs(state: FAIL) { items { error } }
      running: runs(state: RUNNING) { items { job { name } } }
      sources { alias attached }
    }""")
    assert found["status"] == {"failedEvents": 0}
    assert 35 <= len(found["datasets"]["items"]) <= 45
    assert any(dataset["aliases"] for dataset in found["datasets"]["items"])
    assert any("division by zero" in (run["error"] or "") for run in found["failed"]["items"])
    assert found["running"]["items"] == [{"job": {"name": "page_views"}}]
    assert {it["alias"]: it["attached"] for it in found["sources"]} == {"shop": True, "dwh": True, "crm": False}


def test_support_lost_sight_of_email(demo_server):
    email, earlier = ((PORTAL, "portal.sales.customers"), "email"), datetime.now(UTC) - timedelta(days=14)
    assert [ask.visibility(demo_server, email, ["support"], at) for at in (earlier, None)] == ["VISIBLE", "MASKED"]


def test_there_are_the_two_planted_exposures_and_what_marketing_reads_without_a_grant(demo_server):
    found = demo_server.query("{ exposures { items { role kind restricted { name } exposed { name } } } }")
    assert sorted(
        (it["role"], it["kind"], it["restricted"]["name"], it["exposed"]["name"]) for it in found["exposures"]["items"]
    ) == [
        ("analyst", "DOWNSTREAM", "email", "recipient"),
        ("marketing", "NO_GRANT", "customer_id", "customer_id"),
        ("marketing", "NO_GRANT", "email", "recipient"),
        ("support", "SAME_ORIGIN", "birth_date", "date_of_birth"),
    ]
