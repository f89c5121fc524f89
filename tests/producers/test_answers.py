"""What a user is told once a producer's habits are allowed for."""

import json
from pathlib import Path

from tests.support import events as ol
from tests.support import questions as ask

SECOND = 1 / 3600


def recorded(producer):
    """The events that end a write, with only the facets that bear on lineage."""
    lines = (Path(__file__).parent / "recorded" / "habits" / f"{producer}.ndjson").read_text().splitlines()
    return list(map(json.loads, lines))


def upstream(server, dataset):
    return {node["dataset"]["name"] for node in ask.dataset_lineage(server, dataset)["nodes"] if node["depth"]}


def test_spark_appends_partitions_and_a_failed_write(embedded_server):
    server = embedded_server
    events = recorded("spark")
    appended = ("file", "/srv/spark-warehouse/appended")
    # Another job adds to the table, and then a later application repeats the second `saveAsTable`.
    again = [json.loads(json.dumps(it)) for it in events if it["job"]["name"].endswith("appended")][2:]
    for event in again:
        event["eventTime"], event["run"] = ol.time(25), {"runId": ol.run_id(event["run"]["runId"])}
        event["job"]["name"] = event["job"]["name"].replace("sales", "later")
    daily = ("file", "/srv/out/daily")
    earlier_day = ol.write("backfill", daily, {"amount": "third.amount"}, at="2026-01-01T04:53:00Z")
    server.send([*events, ol.write("other", appended, {"amount": "third.amount"}, at=24), *again, earlier_day])

    def files(path):
        return {it.removeprefix("/srv/data/") for it in ask.reached(server, (("file", f"/srv/{path}"), "amount"))}

    both = {"eu.csv.amount", "us.csv.amount"}
    assert files("out/all") == files("spark-warehouse/parts") == both
    assert files("spark-warehouse/appended") == both | {"third.amount"}
    # Spark overwrote one day's folder, and some seconds later the whole table.
    assert "third.amount" in ask.reached(server, (daily, "amount"), at="2026-01-01T04:54:22Z")
    assert "third.amount" not in files("out/daily")
    assert files("out/report") == {"eu.csv.amount"}


def test_dbt_build_then_run_with_an_ephemeral_model_and_a_source_identifier(embedded_server):
    server = embedded_server
    server.send(recorded("dbt"))
    people, buyers = (("duckdb://shop.duckdb", name) for name in ("shop.raw.crm_people_v2", "shop.main.buyers"))
    assert upstream(server, buyers) == {"shop.raw.crm_people_v2", "shop.raw.orders"}
    assert ask.reached(server, (people, "email"), "FORWARD") == {
        "shop.main.buyers.contact",
        "shop.main.mails.mail",
        "shop.main.people_copy.email",
    }
    assert ask.reached(server, (people, "phone"), "FORWARD") == {"shop.main.people_copy.phone"}


def test_duckdb_acl_renames_and_definitions_that_replace_nothing(embedded_server):
    server = embedded_server

    def define(name, second, **details):
        kind = ol.facet(datasetType="TABLE")
        return ol.define(name, at=second * SECOND, producer=ol.ACL_PRODUCER, datasetType=kind, **details)

    def table(name, second):
        tags = ol.grant("clerk", visible=["x"])
        return define(name, second, columns={"x": f"disk_{name}.x"}, fields=["x"], tags=tags, lifecycle="CREATE")

    def run(output, second, **details):
        return ol.write("nightly", output, at=second * SECOND, producer=ol.ACL_PRODUCER, **details)

    server.send(
        [
            *(table(name, 0) for name in ("old", "restarted", "unbound", "revoked", "counted")),
            *(run(name, 100, columns={"x": "people.x"}, fields=["x"]) for name in ("old", "restarted", "unbound")),
            run("new", 200, inputs=["old"]),
            define("old", 200.004, lifecycle="DROP"),
            table("new", 200.008),
            run("counted", 200, inputs=["people"], fields=["x"]),
            table("restarted", 5000),
            define("unbound", 5000, tags=ol.grant("clerk"), lifecycle="CREATE"),
            define("revoked", 5000),
        ]
    )
    for name in ("new", "restarted", "unbound"):
        assert {"people.x", f"disk_{name}.x"} <= ask.reached(server, f"{name}.x")
    assert ask.reached(server, "counted.x") == {"disk_counted.x"}
    assert [ask.visibility(server, f"{name}.x", ["clerk"]) for name in ("unbound", "revoked")] == ["VISIBLE", "HIDDEN"]
    assert ask.reached(server, "revoked.x") == {"disk_revoked.x"}


def test_sql_replaces_a_table_with_inference_off(start_server):
    def write(job, sql, at):
        return ol.write(job, "t", {"x": f"{job}.x"}, at=at, job_facets={"sql": ol.facet(query=sql)})

    server = start_server(infer_sql=False)
    server.send(
        [
            write("a", "insert into t select x from a", 0),
            write("b", "truncate t; insert into t select x from b", 1),
            write("c", "insert overwrite t partition (day = 1) select x from c", 2),
        ]
    )
    assert ask.reached(server, "t.x") == {"b.x", "c.x"}
