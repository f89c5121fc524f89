"""What a person finds in Neo4j, and that GraphQL answers from the same nodes and relationships."""

from datetime import UTC, datetime

import pytest
from neo4j.time import DateTime

from graph_lineage.demo import demo_events
from tests.support import events as ol
from tests.support import questions as ask

pytestmark = pytest.mark.parametrize("engine", ["neo4j"])

OPEN = datetime.max.replace(tzinfo=UTC)
HOLDS_FOR_A_TIME = {"FLOWS_TO", "AFFECTS", "FEEDS", "HAS_SCHEMA", "TAGGED", "GRANTED", "SEES", "SAW", "RENAMED_TO"}


def hour(number):
    return datetime.fromisoformat(ol.time(number))


def rows(database, statement):
    found = (row.values() for row in database.cypher(statement))
    return sorted((tuple(it.to_native() if isinstance(it, DateTime) else it for it in row) for row in found), key=repr)


@pytest.mark.parametrize(
    ("edit", "selection", "before", "after"),
    [
        ("MATCH ()-[r:HAS_SCHEMA]->() DELETE r", "fields { name }", ["y", "x"], ["x", "y"]),
        ("MATCH ()-[r:TAGGED]->() DELETE r", "fields: tags { name: key }", ["gold"], []),
        ("MATCH ()-[r:GRANTED]->() DELETE r", "fields: grants { name: role }", ["analyst"], []),
        ("MATCH (f:Field {name: 'y'}) SET f.type = 'TEXT'", "fields { name: type }", ["INT", "INT"], ["TEXT", "INT"]),
    ],
)
def test_an_edit_of_the_catalogue_shows_in_graphql(make_server, neo4j_database, edit, selection, before, after):
    server = make_server()
    server.send(ol.define("t", fields={"y": "INT", "x": "INT"}, tags=[ol.tag("gold"), *ol.grant("analyst")]))
    assert ask.names(ask.dataset(server, "t", selection)["fields"]) == before
    server.stop()
    neo4j_database.cypher(edit)
    assert ask.names(ask.dataset(make_server(data_dir=server.settings.data_dir), "t", selection)["fields"]) == after


def test_deleting_an_edge_changes_the_trace(make_server, neo4j_database):
    server = make_server()
    server.send([ol.write("one", "b", {"x": ["a.x", "a.y"]}), ol.write("two", "c", {"x": "b.x"})])
    assert ask.reached(server, "c.x") == {"b.x", "a.x", "a.y"}
    server.stop()
    neo4j_database.cypher("MATCH (:Field {dataset: 'a', name: 'y'})-[edge:FLOWS_TO]->() DELETE edge")
    assert ask.reached(make_server(data_dir=server.settings.data_dir), "c.x") == {"b.x", "a.x"}


def test_an_admins_last_decision_about_two_names_is_a_relationship(server, neo4j_database):
    server.send([ol.define("a"), ol.define("b")])
    names = {"a": ol.dataset_ref("a"), "b": ol.dataset_ref("b")}
    for decision, link in (("separate", "DISTINCT_FROM"), ("join", "SAME_AS"), ("separate", "DISTINCT_FROM")):
        server.query(
            f"mutation ($a: DatasetRef!, $b: DatasetRef!) {{ {decision}Datasets(one: $a, other: $b) {{ name }} }}",
            **names,
        )
        assert rows(neo4j_database, "MATCH (:Dataset)-[r]->(:Dataset) RETURN type(r)") == [(link,)]


def test_a_persons_tag_is_marked_as_such(server, neo4j_database):
    server.send(ol.define("t", fields=["x"], tags=[ol.tag("stated", field="x") | {"source": "USER"}]))
    server.post("/v3/namespaces/db/datasets/t/fields/x/metadata/tags", ["noted"]).raise_for_status()
    server.settle()
    found = rows(neo4j_database, "MATCH (:Field)-[held:TAGGED]->(tag) RETURN tag.key, held.annotated")
    assert found == [("noted", True), ("stated", False)]


def test_no_property_is_a_blob_and_every_interval_is_two_datetimes(server, neo4j_database):
    server.send(list(demo_events(datetime.now(UTC)))[::4])
    types = neo4j_database.cypher("""
        CALL () { MATCH (it) RETURN it UNION ALL MATCH ()-[it]->() RETURN it }
        UNWIND keys(it) AS key RETURN DISTINCT key, valueType(it[key]) AS type
    """)
    assert {row["key"] for row in types if "LIST<INTEGER" in row["type"]} == {"inForce"}  # Bytes would show as one.
    assert {row["type"] for row in types if row["key"] in ("validFrom", "validTo", "startTime", "endTime")} == {
        "ZONED DATETIME NOT NULL"
    }
    untimed = rows(neo4j_database, "MATCH ()-[it]->() WHERE (it.validFrom <= it.validTo) IS NULL RETURN type(it)")
    assert untimed and HOLDS_FOR_A_TIME.isdisjoint(kind for (kind,) in untimed)


def test_an_edge_has_one_relationship_for_each_interval(server, neo4j_database):
    summed = ol.source("a.x", "AGGREGATION", description="sum(x)")
    sql = {"sql": ol.facet(query="SELECT sum(x) FROM a")}
    server.send(ol.write("load", "b", {"x": "a.y" if at == 3 else summed}, at=at, job_facets=sql) for at in range(1, 6))
    assert rows(
        neo4j_database,
        """MATCH (:Field {dataset: 'a', name: 'x'})-[e:FLOWS_TO]->(), (m:Mapping {lineageId: e.mapping})
           RETURN e.validFrom, e.validTo, e.current, e.job, e.kinds, e.descriptions, m.sql""",
    ) == [
        (hour(1), hour(3), False, "load", ["AGGREGATION"], ["sum(x)"], "SELECT sum(x) FROM a"),
        (hour(4), OPEN, True, "load", ["AGGREGATION"], ["sum(x)"], "SELECT sum(x) FROM a"),
    ]


def test_what_a_role_saw_and_sees(server, neo4j_database):
    server.send(ol.define("t", fields=["x", "y"], tags=ol.grant("r", visible=["x", "y"]), at=1))
    server.send(ol.define("t", fields=["x", "y"], tags=ol.grant("r", visible=["x"], masked=["y"]), at=2))
    assert rows(
        neo4j_database, "MATCH (:Role)-[s]->(f:Field) RETURN f.name, type(s), s.visibility, s.validFrom, s.validTo"
    ) == [
        ("x", "SEES", "VISIBLE", hour(1), OPEN),
        ("y", "SAW", "VISIBLE", hour(1), hour(2)),
        ("y", "SEES", "MASKED", hour(2), OPEN),
    ]


def test_one_pattern_follows_renames_aliases_and_nesting(server, neo4j_database):
    server.send(ol.write("load", "draft", {"home": "raw.address"}, fields={"home": ["city"]}, at=1))
    server.send(ol.write("rename", "path", renamed_from="draft", fields={"home": ["city"]}, symlinks=["table"], at=2))
    server.send(ol.write("report", "report", {"city": ("table", "home.city")}, at=3))
    assert ("raw", "address") in rows(
        neo4j_database,
        """MATCH (:Field {dataset: 'report'})-[:FLOWS_TO|RENAMED_TO|ALIAS_OF|PART_OF]-+(source)
           RETURN DISTINCT source.dataset, source.name""",
    )


def test_runs_jobs_and_sources_have_their_facts_as_properties_and_links(server, neo4j_database):
    parent = ol.facet(run={"runId": "dag-1"}, job={"namespace": ol.JOBS, "name": "dag"})
    about = {"ownership": ol.facet(owners=[{"name": "team"}]), "tags": ol.facet(tags=[ol.tag("tier", "1")])}
    run_facets = {"parent": parent, "errorMessage": ol.facet(message="disk full")}
    event = ol.write(
        "load", "t", {"x": "s.x"}, state="FAIL", run="r", at=2, run_facets=run_facets, job_facets=about,
        dataSource=ol.facet(name="shop", uri="postgres://shop"), documentation=ol.facet(description="Totals."),
    )  # fmt: skip
    partition = {"type": "partition", "partitions": [{"dimensions": {"dt": "2026-01-01"}}]}
    event["outputs"][0]["outputFacets"] = {
        "outputStatistics": ol.facet(rowCount=7, size=90),
        "subset": ol.facet(outputCondition=partition),
    }
    server.send(event)
    server.send(ol.run_event("dag", "START", run="dag-1", at=1))
    assert rows(
        neo4j_database,
        """MATCH (parent:Run)<-[:CHILD_OF]-(run:Run)-[wrote:WROTE_TO]->(table)<-[:HOSTS]-(source:Source),
                 (run)-[:OF]->(job:Job)-[:CHILD_OF]->(dag:Job), (owner:Owner)<-[:OWNED_BY]-(job)-[tagged:TAGGED]->(tag)
           RETURN parent.runId, run.error, run.endTime, wrote.rows, wrote.bytes, wrote.partition, table.description,
                  source.uri, dag.name, owner.name, tag.key, tagged.value""",
    ) == [
        (
            "dag-1",
            "disk full",
            hour(2),
            7,
            90,
            "dt=2026-01-01",
            "Totals.",
            "postgres://shop",
            "dag",
            "team",
            "tier",
            "1",
        )
    ]


def test_a_facet_that_was_replaced_is_not_kept(server, neo4j_database):
    for at in range(3):
        server.send(ol.define("t", at=at, custom={"version": at}))
    assert rows(neo4j_database, "MATCH (facet:Facet) RETURN facet.json") == [('{"version":2}',)]


def test_a_name_too_long_for_an_index_is_whole_in_graphql(server, neo4j_database):
    name = "é" * 20_000
    server.send(ol.write(name, name, {name: "s.x"}))
    assert ask.reached(server, "s.x", "FORWARD") == {f"{name}.{name}"}
    assert (
        rows(neo4j_database, "MATCH (n:Dataset|Job) WHERE n.fullName IS NOT NULL RETURN size(n.fullName)")
        == [(20_000,)] * 2
    )


def test_a_rename_joins_a_field_that_was_first_sent_in_quotes(server, neo4j_database):
    server.send(ol.write("load", "old", fields=['"x"'], at=1))
    server.settle()
    server.send(
        [ol.write("load", "old", fields=["x"], at=2), ol.write("move", "new", fields=["x"], renamed_from="old", at=3)]
    )
    server.settle()
    assert rows(neo4j_database, "MATCH (old)-[:RENAMED_TO]->(new) RETURN old.name, new.name") == [("x", "x")]
