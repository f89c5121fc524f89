"""What is read out of the quirks of dbt, Debezium, duckdb-acl and Spark, and out of the `lineage` facet."""

import pytest

from graph_lineage.model.facts import Replacement, RunSemantics
from tests.producers.facts import edges, fed_by
from tests.support import events as ol

DBT = "https://github.com/OpenLineage/OpenLineage/tree/1.54.0/integration/dbt"
SPARK = "https://github.com/OpenLineage/OpenLineage/tree/1.53.0/integration/spark"


def model(sql, *parents):
    facets = {"sql": ol.facet(query=sql)}
    return ol.run_event("m", inputs=parents, outputs=["w.mart.m"], job_facets=facets, producer=DBT)


def inputs(facts):
    return {each.name.name for each in facts.inputs}


@pytest.mark.parametrize(
    ("producer", "job_type", "expected"),
    [
        (DBT, {"jobType": "SNAPSHOT"}, RunSemantics(writer="dbt")),
        (DBT, {}, RunSemantics(writer="dbt")),
        (ol.PRODUCER, {"integration": "DBT", "jobType": "SEED"}, RunSemantics(writer="dbt")),
        (DBT, {"jobType": "TEST"}, RunSemantics()),
        (ol.PRODUCER, {"jobType": "MODEL"}, RunSemantics()),
        (ol.ACL_PRODUCER, {}, RunSemantics(adds_up=True)),
        (ol.PRODUCER, {"emissionPattern": {"eventContentMode": "COMPLETE_SNAPSHOT"}}, RunSemantics(snapshots=True)),
        (ol.PRODUCER, {"emissionPattern": {"eventContentMode": "ACCUMULATIVE"}}, RunSemantics()),
        (ol.PRODUCER, {"emissionPattern": "COMPLETE_SNAPSHOT"}, RunSemantics()),
    ],
)
def test_how_runs_relate(translate, producer, job_type, expected):
    event = ol.write("job", "t", producer=producer, job_facets={"jobType": ol.facet(**job_type)})
    assert translate(event).run.semantics == expected


def test_a_dbt_source_is_the_table_that_its_identifier_names(translate):
    facts = translate(model('select * from "w"."raw"."crm_v2"', ol.dataset("w.raw.people", fields=["email"])))
    assert inputs(facts) == {"w.raw.crm_v2"}
    assert edges(facts) == {"w.raw.crm_v2.email > w.mart.m.email?"}


def test_dbt_sources_that_cannot_be_told_apart_give_their_schemas_to_no_table(translate):
    parents = ol.dataset("w.raw.people", fields=["email"]), "w.raw.orders"
    facts = translate(model("select * from w.raw.t1, w.raw.t2", *parents))
    assert fed_by(facts) == {"w.mart.m": {"w.raw.t1", "w.raw.t2"}}
    assert edges(facts) == set()


def test_a_dbt_model_is_fed_by_the_tables_behind_its_ephemeral_parents(translate):
    sql = """with __dbt__cte__one as (select * from w.raw.a), __dbt__cte__two as (select * from __dbt__cte__one)
        select * from __dbt__cte__two, w.mart.b"""
    assert fed_by(translate(model(sql, "w.mart.two", "w.mart.b"))) == {"w.mart.m": {"w.raw.a", "w.mart.b"}}


def test_a_dbt_parent_that_the_sql_does_not_read_stays(translate):
    hinted = ol.dataset("w.mart.hook", dbt_model=ol.facet(config={"materialized": "table"}))
    facts = translate(model("select x from w.mart.seed", hinted, "w.raw.file"))
    assert inputs(facts) == {"w.mart.hook", "w.raw.file", "w.mart.seed"}
    assert fed_by(facts) == {"w.mart.m": None}


@pytest.mark.parametrize(
    ("read", "written", "paired"),
    [
        (("postgres://db", "shop.public.carts"), ("kafka://k:9092", "cdc.eu.public.carts"), True),
        (("oracle://db", "PDB.SHOP.Order Lines"), ("kafka://k:9092", "cdc.SHOP.Order_Lines"), True),
        (("kafka://k:9092", "cdc.public.carts"), ("postgres://db", "dw.public.cdc_public_carts"), True),
        (("postgres://db", "shop.archive.carts"), ("kafka://k:9092", "cdc.public.carts"), False),
        (("kafka://k:9092", "cdc.public.orders"), ("postgres://db", "dw.public.cdc_public_carts"), False),
    ],
)
def test_debezium_pairs_a_table_with_its_topic(translate, read, written, paired):
    producer = "https://github.com/debezium/debezium/v3.2.0.Final"
    (source,) = translate(ol.run_event("cdc", "RUNNING", inputs=[read], producer=producer)).inputs
    (target,) = translate(ol.run_event("cdc", "RUNNING", outputs=[written], producer=producer)).outputs
    assert source.pairing
    assert (source.pairing == target.pairing) is paired


@pytest.mark.parametrize(
    ("job", "sql", "expected"),
    [
        ("app.execute_create_data_source_table_as_select_command.t", "", Replacement.NONE),
        ("app.execute_save_into_data_source_command.t", "", Replacement.NONE),
        ("app.execute_create_data_source_table_as_select_command.t", "create table t as select 1", Replacement.CREATE),
        ("app.atomic_replace_table_as_select.t", "", None),
    ],
)
def test_sparks_save_as_table_may_only_append(translate, job, sql, expected):
    event = ol.write(job, "t", lifecycle="CREATE", producer=SPARK, job_facets={"sql": ol.facet(query=sql)})
    assert translate(event).outputs[0].replaces is expected


@pytest.mark.parametrize(
    ("job", "details", "expected"),
    [
        ("sql:9f", {}, ("old", True)),
        ("nightly", {"fields": ["x"]}, ("old", True)),
        ("sql:9f", {"job_facets": {"sql": ol.facet(query="ALTER TABLE old RENAME TO new")}}, ("old", True)),
        ("sql:9f", {"job_facets": {"sql": ol.facet(query="CREATE TABLE new AS SELECT ? FROM old")}}, (None, False)),
        ("physical:RENAME", {}, ("old", False)),
        ("physical:INSERT", {}, (None, False)),
        ("sql:9f", {"columns": {"x": "old.x"}}, (None, False)),
        ("sql:9f", {"state": "FAIL"}, (None, False)),
        ("sql:9f", {"inputs": ["old", "other"]}, (None, False)),
        ("sql:9f", {"inputs": ["new"]}, (None, False)),
    ],
)
def test_which_duckdb_acl_runs_may_be_renames(translate, job, details, expected):
    (output,) = translate(ol.write(job, "new", producer=ol.ACL_PRODUCER, **{"inputs": ["old"], **details})).outputs
    assert (output.renamed_from and output.renamed_from.name, output.maybe_renamed) == expected


@pytest.mark.parametrize(("kind", "columns"), [("TABLE", {"x": "p.x"}), ("VIEW", {"x": "p.x"}), ("TABLE", None)])
def test_only_a_virtual_table_passes_writes_on(translate, kind, columns):
    details = {"fields": ["x"], "lifecycle": "CREATE", "datasetType": ol.facet(datasetType=kind)}
    (defined,) = translate(ol.define("v", columns, producer=ol.ACL_PRODUCER, **details)).outputs
    assert defined.writable is (kind == "TABLE" and columns is not None)
    assert defined.replaces is Replacement.IF_JUST_WRITTEN


def job(name=None):
    return {"type": "JOB"} | ({"namespace": ol.JOBS, "name": name} if name else {})


def table(name):
    return {"type": "DATASET", **ol.dataset_ref(name)}


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([table("t") | {"inputs": [job("own")]}], {"listed"}),
        ([job() | {"inputs": [table("a")]}, table("t") | {"inputs": [job("own")]}], {"a"}),
        ([job("own") | {"inputs": [table("a")]}, table("t") | {"inputs": [job()]}], {"a"}),
        ([job("other") | {"inputs": [table("a")]}, table("t") | {"inputs": [table("b")]}], {"b"}),
        ([table("t") | {"inputs": [job("other")]}], set()),
        (
            [
                job("first") | {"inputs": [table("a"), job("second")]},
                job("second") | {"inputs": [table("b"), job("first")]},
                table("t") | {"inputs": [job("second")]},
            ],
            {"a", "b"},
        ),
    ],
)
def test_a_job_in_the_lineage_facet_stands_for_what_it_reads(translate, entries, expected):
    event = ol.run_event("own", inputs=["listed"], job_facets={"lineage": ol.facet(entries=entries)})
    assert fed_by(translate(event)) == {"t": expected}


def test_a_job_in_an_outputs_own_lineage_facet_stands_for_the_events_inputs(translate):
    output = ol.dataset("t", lineage=ol.facet(inputs=[job("own")]))
    assert fed_by(translate(ol.run_event("own", inputs=["listed"], outputs=[output]))) == {"t": {"listed"}}
