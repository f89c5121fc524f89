"""What the server tells the inference about a table's schema: its nested fields, and whether it is complete."""

from tests.graph.test_sql_schemas import sources, sql_run
from tests.support import events as ol

DBT = "https://github.com/OpenLineage/OpenLineage/tree/1.40.0/integration/dbt"


def test_members_and_missing_columns_go_by_the_schema_wherever_it_came(server):
    fields = {"who": ["name"], "doc": "json"}
    sql = "select who.*, doc.part as part, gone from {}".format
    documented = [ol.dataset("documented", fields=["x"])]
    server.send(
        [
            sql_run("inline", sql("a"), [ol.dataset("a", fields=fields)], 2),
            ol.define("b", fields=fields, at=1),
            sql_run("earlier", sql("b"), ["b"], 2),
            sql_run("model", "select y from documented", documented, 2, producer=DBT),
            ol.define("typed", fields={"x": "int"}, at=1),
            sql_run("broken", "select x, y from typed", [ol.dataset("typed", fields=[])], 2, producer=DBT),
        ]
    )
    for output, source in (("inline", "a"), ("earlier", "b")):
        assert sources(server, f"{output}.name") == {f"{source}.who.name"}
        assert sources(server, f"{output}.part") == {f"{source}.doc"}
        assert sources(server, f"{output}.gone") == set()
    assert sources(server, "model.y") == {"documented.y"}
    assert (sources(server, "broken.x"), sources(server, "broken.y")) == ({"typed.x"}, set())
