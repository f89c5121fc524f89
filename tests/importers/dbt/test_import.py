"""The command against a server, on the artifacts of a real dbt."""

import json
from datetime import UTC, datetime

import pytest

from tests.support import events as ol
from tests.support import questions
from tests.support.dbt_projects import NAMESPACE, Shop


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def dataset(server, name, selection):
    return questions.dataset(server, (NAMESPACE, name), selection)


def names(server):
    query = "query ($n: String!) { datasets(namespace: $n) { items { name dropped } } }"
    return {it["name"] for it in server.query(query, n=NAMESPACE)["datasets"]["items"] if not it["dropped"]}


def trace(server, table, column, direction="FORWARD"):
    query = """query ($field: FieldRef!, $direction: Direction!) {
      fieldLineage(field: $field, direction: $direction, indirect: false) {
        edges { source { name dataset { name } } target { name dataset { name } } job { name } }
        blindSpots { kind dataset { name } }
      }
    }"""
    field = {"namespace": NAMESPACE, "dataset": table, "field": column}
    answer = server.query(query, field=field, direction=direction)["fieldLineage"]
    edges = sorted((questions.label(it["source"]), questions.label(it["target"])) for it in answer["edges"])
    return edges, {(it["kind"], it["dataset"]["name"]) for it in answer["blindSpots"]}


def impact(server, *start):
    answer = json.loads(server.cli("impact", *start, "--format", "json").stdout)
    return {it["dataset"]: it for it in answer["possibleNodes"] + answer["nodes"]}


DASHBOARD = "exposure.shop.weekly_revenue"
DATASETS = {
    "shop.crm.crm_people",
    "shop.history.people_history",
    "shop.main.best_customers",
    "shop.main.customers",
    "shop.main.order_log",
    "shop.main.raw_orders",
    "shop.main.stg_customers",
    DASHBOARD,
}
EMAIL = [
    ("shop.crm.crm_people.email", "shop.history.people_history.email"),
    ("shop.crm.crm_people.email", "shop.main.stg_customers.email"),
    ("shop.main.customers.email", "shop.main.best_customers.email"),
    ("shop.main.stg_customers.email", "shop.main.customers.email"),
]


def test_a_project_arrives_whole_and_then_follows_its_changes(embedded_server, shop):
    server = embedded_server
    first = shop.imported(server)
    assert first.stderr == ""
    assert "4 models, 1 seed, 1 source, 1 snapshot and 1 exposure" in first.stdout
    assert names(server) == DATASETS
    assert trace(server, "shop.crm.crm_people", "email") == (EMAIL, {("NO_COLUMN_LINEAGE", DASHBOARD)})
    through_ephemeral = [("shop.main.raw_orders.amount", "shop.main.customers.spent")]
    assert trace(server, "shop.main.customers", "spent", "BACKWARD") == (through_ephemeral, set())
    assert dataset(server, "shop.main.customers", "type description owners tags { key value }") == {
        "type": "TABLE",
        "description": "What each customer has spent.",
        "owners": ["analytics", "Finance", "finance@example.com"],
        "tags": [
            {"key": "daily", "value": "true"},
            {"key": "owner", "value": "analytics"},
            {"key": "tier", "value": "1"},
        ],
    }

    found = server.query('{ search(text: "weekly") { ... on Dataset { name type } } }')["search"]
    assert found == [{"name": DASHBOARD, "type": "DASHBOARD"}]
    assert impact(server, "shop.main.raw_orders")[DASHBOARD]["owners"] == ["Growth", "growth@example.com"]
    assert impact(server, "shop.crm.crm_people", "email")[DASHBOARD]["certain"] is False
    leaks = json.loads(server.cli("audit", "--format", "json").stdout)
    assert {(it["role"], it["exposed"]["dataset"]) for it in leaks} == {("marketing", "shop.main.best_customers")}
    assert "nothing has changed" in shop.imported(server).stdout

    # The catalogue still has the column, and the SQL of `best_customers` is the same `*`.
    shop.edit("customer_value", "c.email, ", "")
    shop.node("customer_value").update(tags=[], meta={}, description="")
    shop.node("customer_value")["config"].update(tags=[], meta={}, group=None)
    shop.remove("people_history")
    shop.manifest["exposures"] = {}
    shop.imported(server)
    assert names(server) == DATASETS - {"shop.history.people_history", DASHBOARD}
    assert trace(server, "shop.crm.crm_people", "email") == ([EMAIL[1]], set())
    fields = dataset(server, "shop.main.best_customers", "fields { name }")["fields"]
    assert [it["name"] for it in fields] == ["customer_id", "spent"]
    bare = {"description": None, "owners": [], "tags": []}
    assert dataset(server, "shop.main.customers", "description owners tags { key }") == bare


def run_dbt_ol(server, shop, verb):
    lines = (shop.recorded / f"dbt-ol-{verb}.ndjson").read_text().splitlines()
    now = datetime.now(UTC).isoformat()
    server.send(json.loads(line) | {"eventTime": now} for line in lines)


def test_dbt_ol_and_the_import_double_no_dataset_and_no_edge(server, shop):
    def check():
        # dbt-ol lists an ephemeral model as an input, which feeds nothing.
        assert names(server) - {"shop.main.paid_orders"} == DATASETS
        assert trace(server, "shop.crm.crm_people", "email")[0] == EMAIL

    def jobs():
        return {it["name"] for it in server.query("{ jobs { items { name } } }")["jobs"]["items"]}

    run_dbt_ol(server, shop, "run")
    of_dbt_ol = jobs() | {"shop.history.shop.people_history.snapshot"}
    shop.imported(server)
    check()
    job = questions.job(server, ("dbt", "shop.main.shop.customer_value"), "facets")
    assert "graphLineage_writer" in job["facets"]
    assert jobs() - {"import-dbt.shop"} == of_dbt_ol
    run_dbt_ol(server, shop, "build")
    check()


@pytest.mark.slow
def test_a_column_that_only_the_last_run_of_a_changed_model_names_is_no_break(embedded_server, shop):
    server = embedded_server
    shop.imported(server)
    run_dbt_ol(server, shop, "build")
    shop.edit("stg_customers", ", lower(email) as email", "")
    shop.edit("customer_value", "c.email", "c.name as email")
    report = server.cli("check", "--dbt", shop.target(), "--namespace", NAMESPACE, "--format", "json")
    assert report.stdout, report.stderr
    assert json.loads(report.stdout)["breaks"] == []


def test_what_leaves_the_project_but_not_the_warehouse_is_not_dropped(embedded_server, shop):
    server = embedded_server
    shop.imported(server)
    model = shop.node("stg_customers")
    shop.remove("stg_customers")
    shop.remove("people_history")
    as_source = {"resource_type": "source", "depends_on": None, "config": None, "compiled_code": None}
    shop.manifest["sources"] = {"source.shop.staging.customers": model | as_source}
    shop.node("customer_value")["depends_on"]["nodes"].append("source.shop.staging.customers")
    shop.imported(server)
    assert names(server) == DATASETS - {"shop.history.people_history"}
    assert trace(server, "shop.crm.crm_people", "email") == ([], set())
    assert questions.field(server, ((NAMESPACE, "shop.crm.crm_people"), "email"), "tags { key }") == {"tags": []}
    assert trace(server, "shop.main.stg_customers", "email")[0] == EMAIL[2:]


def test_a_manifest_without_compiled_sql_does_not_look_complete(embedded_server, shop):
    for node in shop.manifest["nodes"].values():
        node.pop("compiled_code", None)
    assert "No compiled SQL" in shop.imported(embedded_server).stderr
    edges, blind_spots = trace(embedded_server, "shop.crm.crm_people", "email")
    assert edges == []
    assert ("NO_COLUMN_LINEAGE", "shop.main.stg_customers") in blind_spots
    assert DASHBOARD in impact(embedded_server, "shop.crm.crm_people")


@pytest.mark.slow
def test_without_a_catalogue_the_documented_columns_are_not_taken_for_all(embedded_server, shop):
    shop.catalog = None
    assert "only partly known" in shop.imported(embedded_server).stderr
    edges, blind_spots = trace(embedded_server, "shop.crm.crm_people", "name")
    assert edges == [("shop.crm.crm_people.name", "shop.main.stg_customers.name")]
    assert blind_spots == {("SQL_NOT_READ", "shop.history.people_history")}
    assert trace(embedded_server, "shop.crm.crm_people", "email")[0] == EMAIL


@pytest.mark.slow
def test_a_check_without_a_catalogue_goes_by_the_stored_columns(embedded_server, shop):
    def checked():
        arguments = ("--dbt", shop.target(), "--namespace", NAMESPACE, "--format", "json")
        return json.loads(embedded_server.cli("check", *arguments).stdout)

    shop.node("stg_customers")["compiled_code"] = "select id as customer_id, * from shop.crm.crm_people"
    shop.catalog["nodes"].pop("model.shop.stg_customers")
    shop.imported(embedded_server)
    shop.catalog = None
    report = checked()
    assert (report["passed"], report["differences"]) == (True, [])
    shop.edit("stg_customers", "*", "* exclude (email)")
    assert [(it["field"]["field"], it["dataset"]["name"]) for it in checked()["breaks"]] == [
        ("email", "shop.main.customers")
    ]


@pytest.mark.slow
def test_what_other_tools_said_of_a_table_stays_where_the_project_says_nothing(embedded_server, shop):
    people, orders = (NAMESPACE, "shop.crm.crm_people"), (NAMESPACE, "shop.main.order_log")
    tags = [{"key": "gdpr", "value": "true"}, {"key": "acl.role.support", "value": "select"}]
    embedded_server.send(ol.define(it, tags=tags) for it in (people, orders))
    shop.node("people").update(source_meta={}, meta={}, config={}, columns={})
    shop.imported(embedded_server)
    for table in (people, orders):
        found = questions.dataset(embedded_server, table, "tags { key } grants { role }")
        assert found == {"tags": [{"key": "gdpr"}], "grants": [{"role": "support"}]}
