from tests.support.events import define, facet, field_ref, time, window, write

QUERY = """query($field: FieldRef!, $at: DateTime, $window: Window) {
  fieldLineage(field: $field, at: $at, window: $window) { notices { code message } }
  datasetLineage(dataset: {namespace: "db", name: "copy"}, at: $at, window: $window) { notices { code message } } }"""


def test_lineage_that_reaches_a_detached_source_says_so(embedded_server, shop_events):
    [namespace] = {it["dataset"]["namespace"] for it in shop_events if it.get("dataset", {}).get("name") == "legacy"}
    old = ((namespace, "crm.people"), "email")
    embedded_server.send([*shop_events, write("load", "copy", {"email": old, "id": "other.id"}, at="2026-03-02T11:00")])

    def notices(field, **when):
        return [it["notices"] for it in embedded_server.query(QUERY, field=field_ref(field), **when).values()]

    [of_field], [of_dataset] = notices("copy.email")
    assert of_field == of_dataset and of_field["code"] == "SOURCE_DETACHED"
    assert "crm.people in the source legacy" in of_field["message"]
    assert notices("copy.id")[0] == []
    assert notices("copy.email", window={}) == [[of_field], [of_field]]
    while_attached = "2026-03-02T12:00"
    assert notices("copy.email", at=time(while_attached)) == [[], []]
    assert notices("copy.email", window=window(end=while_attached)) == [[], []]


def test_a_sources_datasets_at_a_past_instant_are_paged_and_counted(server):
    def defined(name, alias, at, **details):
        return define(name, at=at, dataSource=facet(name=alias, uri="postgres://host"), **details)

    # Those that come later sort first, so a page that was filtered only afterwards would be empty.
    server.send(defined(f"crm.{name}", "crm", 1) for name in ("x", "y", "z"))
    server.send([defined("erp.x", "erp", 2), defined("crm.y", "crm", 3, lifecycle="DROP")])
    server.send(defined(f"crm.later_{number}", "crm", 9) for number in range(5))
    query = """query ($at: DateTime, $after: String, $text: String) { source(namespace: "db", alias: "crm", at: $at) {
      datasetPage(first: 2, after: $after, text: $text) { totalCount next items { name dropped } } } }"""

    def page(**asked):
        found = server.query(query, **asked)["source"]["datasetPage"]
        return [(it["name"], it["dropped"]) for it in found["items"]], found["totalCount"], found["next"]

    assert page(at=time(1))[:2] == ([("crm.x", False), ("crm.y", False)], 3)
    *first, after = page(at=time(4))
    assert first == [[("crm.x", False), ("crm.y", True)], 3]
    assert page(at=time(4), after=after) == ([("crm.z", False)], 3, None)
    assert (page()[1], page(text="LATER")[1]) == (8, 5)
    assert server.query(query, at=time(0)) == {"source": None}
