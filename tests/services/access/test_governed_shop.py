from tests.services.access.asking import EDGE, ends, exposures, shop, tagged

DOWNSTREAM = {
    ("analyst", "customers.email", "mailing.to_address"): ("DOWNSTREAM", [("customers.email", "mailing.to_address")])
}
SAME_ORIGIN = {
    ("analyst", "customers.email", "contacts.contact"): (
        "SAME_ORIGIN",
        [("pg customers.email", "customers.email"), ("pg customers.email", "contacts.contact")],
    )
}


def test_the_governance_answers(server, shop_events):
    server.send(shop_events)

    assert exposures(server) == DOWNSTREAM
    assert exposures(server, at="2026-03-02T10:30") == SAME_ORIGIN
    assert exposures(server, at="2026-03-02T15:00", first=1) == DOWNSTREAM | SAME_ORIGIN

    assert tagged(server, "pii", first=4) == {
        "pg customers.email": {None},
        "pg customers.ssn": {None},
        "customers.email": {"pg customers.email"},
        "customers.ssn": {"pg customers.ssn"},
        "contacts.contact": {"pg customers.email"},
        "mailing.to_address": {"pg customers.email"},
    }

    answer = server.query(
        """query($total: FieldRef!) {
          dataset(namespace: "acl://prod", name: "sales.main.customers") { grantHistory { role since until } }
          lineageDiff(field: $total, depth: 1, before: {at: "2026-03-02T12:00"}) {
            added { ...E } removed { ...E } changed { ...E } }
          runs(subject: "svc-mail") { items { state } }
        }"""
        + EDGE,
        total=shop("revenue.total"),
    )
    history = answer["dataset"]["grantHistory"]
    assert sorted(it["role"] for it in history) == ["analyst", "eu.auditor", "loader", "ops.rls", "support", "support"]
    old, new = (it for it in history if it["role"] == "support")
    assert (old["until"], new["since"], new["until"]) == ("2026-03-02T12:00:00Z", "2026-03-02T12:00:00Z", None)
    assert {change: ends(edges) for change, edges in answer["lineageDiff"].items()} == {
        "added": [("orders.discount", "revenue.total")],
        "removed": [],
        "changed": [],
    }
    assert sorted(run["state"] for run in answer["runs"]["items"]) == ["ABORT", "COMPLETE"]
