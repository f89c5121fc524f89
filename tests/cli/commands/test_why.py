import csv
import json

from tests.support.events import define, write

KPIS = "dwh.reports.board_kpis"


def test_the_demos_incident_is_found_with_its_cause_first(demo_server):
    done = demo_server.cli("why", KPIS, "net_revenue", "--since", "5d")
    assert done.stdout.startswith("1. TYPE_CHANGED at ")
    assert "shop.public.order_items.discount_cents changed from INTEGER to VARCHAR." in done.stdout
    assert "path:   shop.public.order_items.discount_cents -> raw.order_items.discount_cents -> " in done.stdout
    assert "owners: team:shop" in done.stdout and "product_margin" not in done.stdout
    assert "The search was complete" in done.stderr


def test_json_and_csv_and_a_limit(demo_server):
    asked = ("why", KPIS, "--limit", 2, "--format")
    done = demo_server.cli(*asked, "json")
    answer, rows = json.loads(done.stdout), list(csv.DictReader(demo_server.cli(*asked, "csv").stdout.splitlines()))
    assert [row["reason"] for row in rows] == [each["reason"] for each in answer["causes"]] != []
    assert not answer["complete"] and "These are 2 of" in done.stderr


def test_no_cause_is_qualified_by_a_blind_spot_and_names_stay_text(embedded_server):
    types = (define("a\x1b[2J", fields={"x": kind}, at=at) for at, kind in ((0, "INT"), (9, "TEXT")))
    embedded_server.send([*types, write("copy", "b", inputs=["a\x1b[2J"], fields=["x"], at=1)])
    none = embedded_server.cli("why", "b", "x", "--since", "2026-01-02")
    assert none.stdout == "No known change upstream bears on it in that time.\n"
    assert "NO_COLUMN_LINEAGE" in none.stderr
    some = embedded_server.cli("why", "b", "x", "--since", "2026-01-01")
    assert "TYPE_CHANGED" in some.stdout and "\x1b" not in some.stdout
    assert "has no field 'y'" in embedded_server.cli("why", "b", "y").stderr
