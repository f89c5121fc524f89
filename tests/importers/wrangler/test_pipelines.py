import json

import pytest

from graph_lineage.importers.wrangler.export import read_export
from graph_lineage.importers.wrangler.history import histories
from graph_lineage.importers.wrangler.pipelines import plan_pipeline
from graph_lineage.model.errors import BadInput
from tests.support.pipelines import export, schema, sink, source, stage, summary


def planned(text, **macros):
    return plan_pipeline(read_export(text, macros), "ns")


def spell(found):
    return f"{found.dataset.name}.{found.column}"


def written(text, **macros):
    plan = planned(text, **macros)
    return {
        f"{dataset.name}.{name}": found
        for dataset, columns in histories(plan, plan.operations()).items()
        for name, found in columns.items()
    }


def sources(text, **macros):
    return {name: summary(found, spell) for name, found in written(text, **macros).items()}


def keys(text, column):
    return [spell(it) for it in written(text)[column].indirect_sources]


def wrangler(name, directives, columns=None, **properties):
    return stage(
        name, "Wrangler", directives=directives, **properties, **({"schema": schema(columns)} if columns else {})
    )


def test_wranglers_in_a_row_compose_and_their_schemas_select():
    text = export(
        source("in", "a b c"),
        wrangler("one", "merge a b ab -", "ab c unmade"),
        wrangler("two", "rename ab key\ncopy a gone", "key gone unmade"),
        sink("out"),
    )
    assert sources(text) == {"out.key": "in.a in.b", "out.gone": "", "out.unmade": ""}
    assert planned(text).approximate_stages() == []


@pytest.mark.parametrize(("field", "column", "expected"), [("a", "a", "in.a"), ("#", "#", "in.a in.b")])
def test_the_field_setting_narrows_the_row(field, column, expected):
    text = export(source("in", "a b"), wrangler("w", f"copy :{column} :x", "x b", field=field), sink("out"))
    assert sources(text) == {"out.x": expected, "out.b": ""}


def test_a_filter_affects_only_the_sinks_after_it():
    stages = [source("in", "a age"), wrangler("w", "", "a", precondition="age < 18"), sink("adults"), sink("all")]
    text = export(*stages, connections="in>w w>adults in>all")
    assert (keys(text, "adults.a"), keys(text, "all.a")) == (["in.age"], [])


def test_join_group_and_projection():
    text = export(
        source("orders", "user amount"),
        source("users", "id name"),
        stage("j", "Joiner", selectedFields="orders.amount, users.name as who", joinKeys="orders.user = users.id"),
        stage("g", "GroupByAggregate", groupByFields="who", aggregates="total:Sum(amount),n:Count(*)"),
        stage("p", "Projection", rename="who:customer", convert="total:long", drop="n"),
        stage("d", "Distinct", fields="customer,total"),
        sink("out"),
        connections="orders>j users>j j>g g>p p>d d>out",
    )
    assert sources(text) == {"out.customer": "users.name", "out.total": "orders.amount"}
    assert keys(text, "out.total") == ["orders.amount", "orders.user", "users.id", "users.name"]


@pytest.mark.parametrize(
    ("parser", "expected"),
    [
        (
            stage("p", "CSVParser", columns="n body x N", field="body"),
            {"n": "n", "body": "body", "x": "body", "N": "body"},
        ),
        (stage("p", "CSVParser", columns="n", field="body"), {"n": "n"}),
        (stage("p", "JSONParser", columns="n x", field="body"), {"n": "body", "x": "body"}),
        (stage("p", "JSONParser", columns="n x y", field="body", mapping="x:$.a"), {"n": "n", "x": "body", "y": ""}),
        (stage("p", "JSONParser", columns="n", field="body", mapping="n:$.n"), {"n": "body"}),
        (stage("p", "XMLParser", input="body", fieldTypeMapping="n:int, x:string"), {"n": "body", "x": "body"}),
        (stage("p", "XMLMultiParser", field="body", schema=schema("n x")), {"n": "body", "x": "body"}),
        (
            stage("p", "XMLToJSON", columns="n body x", inputField="body", outputField="x"),
            {"n": "n", "body": "", "x": "body"},
        ),
        (stage("p", "XMLToJSON", columns="body", inputField="body", outputField="body"), {"body": "body"}),
        (
            stage("p", "LogParser", inputName="body"),
            dict.fromkeys(["uri", "ip", "browser", "device", "httpStatus", "ts"], "body"),
        ),
        (stage("p", "CSVParser", columns="x", field="${field}"), {"x": "body n ~"}),
        (stage("p", "JSONParser", columns="x", field="absent"), {"x": "body n ~"}),
    ],
)
def test_a_parser_makes_columns_from_its_field_alone(parser, expected):
    found = sources(export(source("in", "n body"), parser, sink("out")))
    assert {name.removeprefix("out."): it.replace("in.", "") for name, it in found.items()} == expected


def test_a_parser_is_approximate_where_a_schema_is_missing():
    csv, xml = stage("p", "CSVParser", columns="x body", field="body"), stage("p", "XMLMultiParser", field="body")
    assert sources(export(source("in"), csv, sink("out"))) == {"out.x": "in.body ~", "out.body": "in.body"}
    assert sources(export(source("in", "n body"), xml, sink("out", "n"))) == {"out.n": "in.body ~"}


@pytest.mark.parametrize(("kind", "streaming"), [("batchsource", False), ("streamingsource", True)])
def test_a_config_alone_is_read_like_an_export(kind, streaming):
    whole = export(stage("in", "File", kind, "a b"), wrangler("w", "rename a x"), sink("out"))
    bare = json.dumps(json.loads(whole)["config"])
    assert sources(bare) == sources(whole) == {"out.x": "in.a", "out.b": "in.b"}
    assert read_export(bare, {}).streaming == streaming


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("set-column :TOTAL exp:{ net }", {"out.total": "in.net", "out.net": "in.net"}),
        ("copy :net :Total true\nkeep total", {"out.total": "in.net"}),
        ("generate-uuid :NET\nkeep NET,total", {"out.total": "in.total"}),
        ("copy :net :NET", {"out.total": "in.total", "out.net": "in.net"}),
        ("rename :net :NET", {"out.total": "in.total", "out.NET": "in.net"}),
        ("swap :NET :total", {"out.NET": "in.total", "out.total": "in.net"}),
    ],
)
def test_setting_a_column_keeps_its_spelling_and_renaming_it_does_not(recipe, expected):
    assert sources(export(source("in", "total net"), wrangler("w", recipe), sink("out"))) == expected


def test_branches_merge_field_by_field():
    text = export(source("x", "a b"), source("y", "a b"), sink("out"), connections="x>out y>out")
    assert sources(text) == {"out.a": "x.a y.a", "out.b": "x.b y.b"}


@pytest.mark.parametrize(
    "middle",
    [
        stage("odd", "JavaScript", columns="x"),
        stage("odd", "Joiner", columns="x", selectedFields="${fields}"),
        wrangler("odd", "${recipe}", "x"),
    ],
)
def test_stages_that_cannot_be_read_are_approximated_and_named(middle):
    text = export(source("in", "a b"), middle, wrangler("exact", "trim x"), sink("out"))
    assert sources(text) == {"out.x": "in.a in.b ~"}
    assert planned(text).approximate_stages() == ["odd"]


def test_macros_can_be_filled_in():
    text = export(source("in", "a b", path="/${dir}"), wrangler("w", "${${which}}", "x"), sink("out"))
    assert sources(text, which="recipe", recipe="rename a x", dir="data") == {"out.x": "/data.a"}


def test_old_exports_and_missing_schemas():
    old = sink("out") | {"outputSchema": schema("x b")}
    assert sources(export(source("in"), wrangler("w", "rename a x"), old)) == {"out.x": "in.a", "out.b": "in.b"}


def test_dataset_names_and_what_stays_behind():
    stages = [
        source("one", "a", referenceName="people", path="s3://key:secret@bucket/p?token=secret", password="secret"),
        source("two", "a", referenceName="ref", dataset="hr", table="staff", schema="public"),
        sink("three", referenceName="ref", table="copy"),
    ]
    operations = planned(export(*stages, connections="one>three two>three")).operations()
    assert [it.dataset.name for it in (*operations.reads, *operations.writes)] == ["people", "hr.staff", "copy"]
    assert operations.reads[0].endpoint.properties == (("path", "s3://bucket/p"),)
    assert "secret" not in repr(list(operations))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not JSON: .*line 1"),
        ("[" * 100_000, "nests too deeply"),
        ("[]", "has no config.stages"),
        ('{"stages": []}', "no stages at the top"),
        (json.dumps({"config": {"stages": [{"name": "a"}]}}), r"stages\[0\] needs a name, a plugin.name"),
        (export(source("a"), sink("a")), "two stages are named 'a'"),
        (export(source("a"), sink("b"), connections="a>c"), "names 'c', which is not a stage"),
        (export(source("a"), sink("b"), connections="a>b b>a"), "cycle"),
        (export(source("a"), sink("b"), connections=""), "stage 'b': no source is connected"),
        (export(source("a")), "no sink stage"),
        (export(source("a"), wrangler("w", "trim a\nswap a"), sink("b")), "stage 'w': line 2: swap lacks a column"),
        (export(source("a") | {"outputSchema": "{}"}, sink("b")), "schema of stage 'a' is not a record"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_export_says_why(text, message):
    with pytest.raises(BadInput, match=message):
        planned(text)
