from tests.support.events import field_ref, time, window, write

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
