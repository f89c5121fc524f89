from tests.support import events as ol
from tests.support.questions import reached

ARCHIVED = [
    ol.write("load", "orders", {"x": "old_source.x"}, at=1),
    ol.write("archive", "orders_2025", renamed_from="orders", at=2),
    ol.define("orders", lifecycle="DROP", at=2),
]


def test_a_reused_name_gives_its_earlier_lineage_to_the_renamed_table_alone(server):
    server.send([*ARCHIVED, ol.write("load", "orders", {"x": "new_source.x"}, at=3)])
    assert reached(server, "orders_2025.x") == {"old_source.x"}
    assert reached(server, "orders.x") == {"new_source.x"}
    assert reached(server, "old_source.x", "FORWARD") == {"orders_2025.x"}
    assert reached(server, "new_source.x", "FORWARD") == {"orders.x"}
    assert reached(server, "orders_2025.x", at=2.5) == {"orders.x", "old_source.x"}


def test_a_rename_between_two_names_of_one_dataset_is_no_edge(embedded_server):
    embedded_server.send(ol.write("move", "b", fields=["x"], symlinks=["a"], renamed_from="a", at=1))
    answer = embedded_server.query(
        """{ fieldLineage(field: {namespace: "db", dataset: "b", field: "x"}, direction: BOTH) { edges { direct } } }"""
    )
    assert answer["fieldLineage"]["edges"] == []
