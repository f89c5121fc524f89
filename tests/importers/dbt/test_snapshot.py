"""What the artifacts become, with no server."""

import hashlib

import pytest

from graph_lineage.importers.dbt.tags import role_tags
from graph_lineage.importers.snapshot import Subject, digests_of
from graph_lineage.model.errors import BadInput
from graph_lineage.model.grants import grants_of
from tests.support.dbt_projects import Shop


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def facets(snapshot, table):
    definitions = (event["dataset"] for event in snapshot.events if "dataset" in event)
    (found,) = (each["facets"] for each in definitions if each["name"].endswith(f".{table}"))
    return found


def columns(snapshot, table):
    return {field["name"]: field.get("type") for field in facets(snapshot, table)["schema"]["fields"]}


def note(snapshot, start):
    (found,) = (each for each in snapshot.notes if each.startswith(start))
    return found.partition(": ")[2]


@pytest.mark.parametrize("release", ["1.7", "1.10"])
def test_the_derived_columns_are_those_that_dbt_built(tmp_path, release):
    shop = Shop(tmp_path, release)
    snapshot = shop.snapshot()
    assert snapshot.notes == []
    for table in (*shop.catalog["nodes"].values(), *shop.catalog["sources"].values()):
        built = {each["name"]: each["type"] for each in table["columns"].values()}
        assert list(columns(snapshot, table["metadata"]["name"]).items()) == list(built.items())


def test_both_releases_say_the_same(tmp_path):
    old, new = (Shop(tmp_path / release, release).snapshot() for release in ("1.7", "1.10"))
    assert list(map(Subject.of, old.events)) == list(map(Subject.of, new.events))
    assert [it for it in old.events if "dataset" in it] == [it for it in new.events if "dataset" in it]


def test_the_order_of_the_manifest_changes_nothing(shop):
    before = digests_of(shop.snapshot())
    shop.manifest["nodes"] = dict(reversed(shop.manifest["nodes"].items()))
    assert list(digests_of(shop.snapshot()).items()) == list(before.items())


def test_any_value_of_meta_is_a_tag(shop):
    shop.node("order_log")["meta"] = {
        "most": float("inf"),
        "big": 2**70,
        "sla": {"hours": [1]},
        "pii": False,
        "x": None,
    }
    tags = {tag["key"]: tag["value"] for tag in facets(shop.snapshot(), "order_log")["tags"]["tags"]}
    assert tags == {"most": "Infinity", "big": str(2**70), "sla": '{"hours": [1]}', "pii": "false"}


def test_tests_are_listed_on_what_they_test(shop):
    snapshot = shop.snapshot()
    listed = {(it.get("test"), it.get("column")) for it in facets(snapshot, "customers")["dbt_tests"]["tests"]}
    assert listed == {(None, None), ("not_null", "customer_id"), ("relationships", "customer_id")}
    assert [it["test"] for it in facets(snapshot, "crm_people")["dbt_tests"]["tests"]] == ["unique"]
    assert "tests" not in facets(snapshot, "stg_customers")["dbt_tests"]


def test_neither_documentation_nor_the_catalogue_keeps_a_dropped_column(shop):
    shop.edit("stg_customers", "lower(email) as email", "1 as Fresh")
    shop.edit("customer_value", "select customer_id, ", "select ")
    snapshot = shop.snapshot()
    assert columns(snapshot, "stg_customers") == {"customer_id": "INTEGER", "name": "VARCHAR", "Fresh": None}
    assert "email" not in {tag.get("field") for tag in facets(snapshot, "stg_customers")["tags"]["tags"]}
    assert list(columns(snapshot, "best_customers")) == ["email", "spent"]
    assert "column email is not in shop.main.stg_customers" in note(snapshot, "SQL read only in part").lower()
    assert "not_null_customer_value_customer_id" in note(snapshot, "Tests of a column")


def test_an_unnamed_column_does_not_bring_a_dropped_one_back(shop):
    shop.edit("stg_customers", "name, lower(email) as email", "upper(name)")
    shop.catalog["nodes"]["model.shop.stg_customers"]["columns"]["name"]["name"] = 'upper("name")'
    assert list(columns(shop.snapshot(), "stg_customers")) == ["customer_id", 'upper("name")']


def test_columns_are_spelled_as_the_warehouse_has_them(shop):
    for column in shop.catalog["nodes"]["model.shop.stg_customers"]["columns"].values():
        column["name"] = column["name"].upper()
    snapshot = shop.snapshot()
    assert list(columns(snapshot, "stg_customers")) == ["CUSTOMER_ID", "NAME", "EMAIL"]
    tags = facets(snapshot, "stg_customers")["tags"]["tags"]
    assert [tag["field"] for tag in tags if tag["key"] == "pii"] == ["EMAIL"]


def test_members_of_structs_are_nested_and_no_star_takes_them_for_columns(shop):
    stored = shop.catalog["sources"]["source.shop.crm.people"]["columns"]
    added = {"homes": "ARRAY<STRUCT<city STRING>>", "homes.city": "STRING"}
    stored |= {name: {"name": name, "type": kind, "index": 9} for name, kind in added.items()}
    shop.node("people")["columns"]["homes.city"] = {"name": "homes.city", "tags": ["pii"]}
    snapshot = shop.snapshot()
    people = facets(snapshot, "crm_people")
    assert people["schema"]["fields"][-1]["fields"] == [{"name": "city", "type": "STRING"}]
    assert "homes[].city" in {tag.get("field") for tag in people["tags"]["tags"]}
    assert [name for name in columns(snapshot, "people_history") if "homes" in name] == ["homes"]


@pytest.mark.parametrize("content", ["id,amount\n1,2\n", "\ufeffid,amount\r\n1,2\r\n", '"id", amount\n'])
def test_a_seed_has_the_columns_of_its_file(shop, content):
    (shop.folder / "seeds/raw_orders.csv").write_bytes(content.encode())
    other_version = shop.snapshot()
    assert len(columns(other_version, "raw_orders")) == 4
    assert note(other_version, "Columns taken from catalog.json") == "shop.main.raw_orders"
    shop.node("raw_orders")["checksum"]["checksum"] = hashlib.sha256(content.strip().encode()).hexdigest()
    assert list(columns(shop.snapshot(), "raw_orders")) == ["id", "amount"]


def test_a_source_on_a_seeds_table_is_that_dataset(shop):
    shop.node("people").update(schema="main", identifier="raw_orders")
    merged = facets(shop.snapshot(), "raw_orders")
    assert merged["dbt_node"]["unique_id"] == "seed.shop.raw_orders"
    assert merged["documentation"] == {"description": "Everyone in the CRM."}


def test_a_source_on_a_later_models_table_is_no_circle(shop):
    shop.node("people").update(schema="main", identifier="best_customers")
    assert list(columns(shop.snapshot(), "best_customers")) == ["customer_id", "email", "spent"]
    shop.node("stg_customers")["depends_on"]["nodes"] = ["model.shop.best_customers"]
    with pytest.raises(BadInput, match="circle"):
        shop.snapshot()


def test_a_table_that_is_named_without_ref_gives_its_columns(shop):
    shop.node("order_log").update(compiled_code="select * from shop.crm.crm_people", depends_on={"nodes": []})
    assert list(columns(shop.snapshot(), "order_log")) == ["id", "name", "email", "updated_at"]


def test_an_incremental_model_may_read_its_own_columns(shop):
    shop.node("order_log")["compiled_code"] = (
        "select id, amount from shop.main.raw_orders union all select * from shop.main.order_log"
    )
    snapshot = shop.snapshot()
    assert (list(columns(snapshot, "order_log")), snapshot.notes) == (["id", "amount"], [])


def test_a_snapshot_has_its_own_names_for_the_columns_that_dbt_adds(shop):
    renamed = {"dbt_valid_to": "until", "dbt_scd_id": None}
    config = {"unique_key": ["id", "name"], "hard_deletes": "new_record", "snapshot_meta_column_names": renamed}
    shop.node("people_history")["config"].update(config, updated_at=None)
    shop.node("people_history")["compiled_code"] += " -- all of them"
    added = list(columns(shop.snapshot(), "people_history"))[4:]
    assert added == ["dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "until", "dbt_is_deleted"]


def test_an_exposure_depends_on_the_models_behind_its_metrics(shop):
    shop.manifest["metrics"] = {"metric.shop.m": {"depends_on": {"nodes": ["semantic_model.shop.s"]}}}
    shop.manifest["semantic_models"] = {"semantic_model.shop.s": {"depends_on": {"nodes": ["model.shop.paid_orders"]}}}
    shop.manifest["exposures"]["exposure.shop.weekly_revenue"]["depends_on"]["nodes"] = ["metric.shop.m"]
    inputs = facets(shop.snapshot(), "weekly_revenue")["lineage"]["inputs"]
    assert [each["name"] for each in inputs] == ["shop.main.raw_orders"]


def test_what_is_not_read_is_named(shop):
    shop.node("order_log").update(language="python", compiled_code="def model(dbt, session): ...")
    shop.node("stg_customers").update(compiled_code=None)
    shop.node("customer_value")["config"]["post-hook"] = [{"sql": "grant select on {{ this }} to everyone"}]
    shop.node("best_customers").update(compiled_code="select from where (")
    shop.node("paid_orders")["columns"] = {"amount": {"name": "amount", "tags": ["pii"]}}
    snapshot = shop.snapshot()
    assert note(snapshot, "Not written in SQL") == "order_log"
    assert note(snapshot, "No compiled SQL") == "stg_customers"
    assert note(snapshot, "Hooks") == "customer_value"
    assert note(snapshot, "SQL read only in part").startswith("best_customers")
    assert note(snapshot, "Tags and meta left out") == "paid_orders"


@pytest.mark.parametrize(
    ("adapter", "grants", "readers"),
    [
        ("postgres", {"select": ["Analyst", '"Bi Tool"'], "insert": ["loader"]}, {"analyst", "Bi Tool"}),
        ("snowflake", {"SELECT": "analyst", "all": ["admin"]}, {"ANALYST", "ADMIN"}),
        ("bigquery", {"roles/bigquery.dataViewer": ["group:Bi@example.com"]}, {"group:Bi@example.com"}),
        ("databricks", {"+select": ["`Bi Tool`"]}, {"Bi Tool"}),
        ("postgres", {"select": []}, set()),
    ],
)
def test_grants_name_roles_as_the_warehouse_does(adapter, grants, readers):
    tags = sorted(role_tags(grants, adapter, "acl.role."))
    assert tags
    assert {it.role for it in grants_of(tags, "acl.role.").values() if it.reads and it.shows_untagged} == readers
