"""The governance commands, on the governed shop."""

import csv
import gzip
import io
import json
from pathlib import Path

import pytest

from graph_lineage.settings import Settings
from graph_lineage.util.staleness import STALE_MESSAGE
from tests.support.events import dataset, define, facet, run_event, write
from tests.support.servers import ThreadedServer

CUSTOMERS = "sales.main.customers"
BOTH_EXPOSED = ("--at", "2026-03-02T15:00")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with ThreadedServer(Settings(data_dir=tmp_path_factory.mktemp("shop"))) as server:
        assert server.cli("ingest", Path(__file__).parents[2] / "support/governed-shop.ndjson").exit_code == 0
        yield server


def rows(server, *arguments, columns):
    result = server.cli(*arguments, "--format", "csv")
    assert result.exit_code == 0, result.output
    return [tuple(row[name] for name in columns.split()) for row in csv.DictReader(io.StringIO(result.stdout))]


def test_audit_prints_each_exposure_with_its_proof_and_fails(shop):
    result = shop.cli("audit", *BOTH_EXPOSED)
    assert result.exit_code == 1 and result.stderr.endswith("2 exposures.\n")
    assert f"{CUSTOMERS}.email -> sales.main.mailing.to_address" in result.stdout
    assert f"-> {CUSTOMERS}.email and shop.public.customers.email -> sales.main.contacts.contact" in result.stdout
    assert shop.cli("audit", "--role", "support").exit_code == shop.cli("audit", "sales.main.orders").exit_code == 0
    mistyped = shop.cli("audit", "--role", "analist")
    assert mistyped.exit_code == 1 and "Did you mean: analyst" in mistyped.stderr


@pytest.mark.parametrize("save", [str.encode, lambda text: gzip.compress(text.replace("\n", "\r\n").encode("utf-16"))])
def test_audit_lets_accepted_exposures_pass_and_no_others(shop, tmp_path, save):
    accepted = tmp_path / "accepted.json"
    [exposure] = json.loads(shop.cli("audit", "--format", "json").stdout)
    accepted.write_bytes(save(json.dumps([exposure | {"reason": "consented"}], indent=2)))
    assert shop.cli("audit", "--accepted", accepted).exit_code == 0
    result = shop.cli("audit", "--accepted", accepted, *BOTH_EXPOSED)
    assert result.exit_code == 1 and "contacts.contact" in result.stdout and "mailing" not in result.stdout


def test_audit_names_the_line_of_a_bad_or_needless_entry(shop, tmp_path):
    accepted = tmp_path / "accepted.json"
    accepted.write_text('[\n{"role": "analyst"}]')
    assert "accepted.json:2: restricted: field required" in shop.cli("audit", "--accepted", accepted).stderr
    accepted.write_text(shop.cli("audit", "--format", "json", *BOTH_EXPOSED).stdout)
    result = shop.cli("audit", "--accepted", accepted)
    assert result.exit_code == 0 and "accepted.json:2: this is no exposure now" in result.stderr


def test_audit_does_not_pass_on_a_graph_that_is_behind(start_server):
    server = start_server(read_wait=0)
    server.send(define("t"))
    assert server.cli("audit").exit_code == 0
    server.service.projector.stop()
    server.service.ingest([define("u")])
    result = server.cli("audit")
    assert result.exit_code == 1 and "incomplete" in result.stderr and "No exposures" not in result.stdout


def test_commands_say_once_that_the_graph_is_behind(start_server):
    server = start_server(read_wait=0)
    server.send(define("t", fields=["x"]))
    commands = [["who-sees", "t", "x"], ["lineage", "t", "x"], ["matrix", "--namespace", "db"], ["sources"]]
    assert [server.cli(*command).stderr.count(STALE_MESSAGE) for command in commands] == [0] * 4
    server.service.projector.stop()
    server.service.ingest([define("u")])
    assert [server.cli(*command).stderr.count(STALE_MESSAGE) for command in commands] == [1] * 4


def test_matrix(shop):
    columns = "field analyst support loader eu.auditor ops.rls"
    assert {
        ("email", "MASKED", "MASKED", "HIDDEN", "VISIBLE", "HIDDEN"),
        ("address", "PARTIAL", "VISIBLE", "HIDDEN", "VISIBLE", "HIDDEN"),
    } < set(rows(shop, "matrix", "--namespace", "acl://prod", columns=columns))
    assert ("email", "VISIBLE") in rows(shop, "matrix", CUSTOMERS, "--at", "2026-03-02T11:00", columns="field support")
    assert ("note", "UNKNOWN") in rows(shop, "matrix", "--namespace", "acl://prod", columns="field analyst")
    assert "no dataset is in namespace" in shop.cli("matrix", "--namespace", "nowhere").stderr

    query = '{ accessMatrix(namespace: "acl://prod") { roles rows { field { name } visibility } } }'
    matrix = shop.query(query)["accessMatrix"]
    exported = rows(shop, "matrix", "--namespace", "acl://prod", columns=" ".join(["field", *matrix["roles"]]))
    assert [(row["field"]["name"], *row["visibility"]) for row in matrix["rows"]] == exported


def test_grants_tells_what_was_gained_and_lost(shop):
    changes = rows(shop, "grants", CUSTOMERS, "--since", "2026-03-02T12:00", columns="time role gained lost")
    assert changes == [("2026-03-02T12:00:00Z", "support", "email (masked)", "email")]
    held = json.loads(shop.cli("grants", CUSTOMERS, "--since", "2026-03-02T12:00", "--format", "json").stdout)
    assert [grant["role"] for grant in held].count("support") == 1


def test_tagged_says_where_each_tag_came_from(shop):
    found = rows(shop, "tagged", "pii", columns="field from")
    assert ("to_address", "shop.public.customers.email") in found and len(found) == 6
    assert rows(shop, "tagged", "pii", "--own-only", columns="field from") == [("email", "itself"), ("ssn", "itself")]


def test_sources_now_and_then(shop):
    assert set(rows(shop, "sources", columns="alias attached")) == {("shop", "yes"), ("lake", "yes"), ("legacy", "no")}
    then = {
        alias: rest
        for alias, *rest in rows(shop, "sources", "--at", "2026-03-02T12:00", columns="alias attached datasets")
    }
    assert then["legacy"][0] == "yes" and "shop.public.customers" in then["shop"][1]


def test_runs_and_who_used(shop):
    assert sorted(rows(shop, "runs", "--subject", "svc-mail", columns="state")) == [("ABORT",), ("COMPLETE",)]
    assert rows(shop, "runs", "--subject", "svc-mail", "--state", "abort", columns="state") == [("ABORT",)]
    assert "raise --limit" in shop.cli("runs", "--limit", 1).stderr
    assert len(rows(shop, "runs", "sales.main.orders", "--role", "etl", "--since", "2026-03-03", columns="job")) == 2
    assert {
        ("analyst", "select", "0", "0", ""),
        ("etl", "", "2", "1", "svc-etl"),
        ("support", "select, update", "1", "1", "svc-mail"),
    } < set(rows(shop, "who-used", CUSTOMERS, columns="role may reads failed subjects"))


def test_diff_and_paths(shop):
    for before in ("2026-03-02T12:00", "..2026-03-03"):
        changes = rows(
            shop, "diff", "sales.main.revenue", "total", "--before", before, "--depth", 1, columns="change source"
        )
        assert changes == [("added", "sales.main.orders.discount")]
    path = rows(
        shop,
        "paths",
        "shop.public.orders",
        "amount",
        "sales.main.top_customers",
        "total",
        "--limit",
        1,
        columns="target",
    )
    assert path == [("sales.main.orders.amount",), ("sales.main.revenue.total",), ("sales.main.top_customers.total",)]


def test_impact_in_every_format(shop):
    asked = ("impact", "shop.public.customers", "email", "--direct-only")
    assert rows(shop, *asked, columns="depth field") == [
        *(("0", "email"), ("1", "contact"), ("1", "email"), ("2", "to_address"), ("2", "email_hash"))
    ]
    assert ("email", "analyst, eu.auditor, support") in rows(shop, *asked, columns="field roles")
    whole = json.loads(shop.cli(*asked, "--format", "json").stdout)
    assert {edge["target"] for edge in whole["edges"]} == {node["id"] for node in whole["nodes"][1:]}
    assert [notice["code"] for notice in whole["notices"]] == ["APPROXIMATE"]
    assert shop.cli(*asked, "--format", "mermaid").stdout.count("-->") == len(whole["edges"]) == 4
    assert shop.cli(*asked, "--format", "dot").stdout.count(" -> ") == 4
    assert "did you mean: email" in shop.cli("impact", CUSTOMERS, "emal").stderr


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"format": "xml"}, "format must be one of"),
        ({"depth": "deep"}, "'depth'"),
        ({"at": "yesterday"}, "not a possible time"),
        ({"at": "2026-03-02", "since": "2026-03-01"}, "not both"),
        ({"feild": "email"}, "'feild'"),
    ],
)
def test_a_bad_export_is_refused_with_its_cause(shop, parameters, cause):
    answer = shop.http.get(
        "/api/v1/export/impact", params={"namespace": "acl://prod", "dataset": CUSTOMERS} | parameters
    )
    assert answer.status_code == 400 and cause in answer.json()["error"]


def test_impact_has_no_cap_and_needs_no_column_lineage(start_server):
    server = start_server(max_answer_fields=10)
    owned = {"ownership": facet(owners=[{"name": "team:etl"}])}
    report = dataset("=report", ownership=facet(owners=[{"name": "team:bi"}]))
    server.send(
        [
            write("fan", "wide", {f"c{n}": "t.a" for n in range(1500)}),
            run_event("publish", inputs=["wide"], outputs=[report], job_facets=owned),
        ]
    )
    *known, possible = rows(server, "impact", "t", "a", columns="dataset certain")
    assert (known.count(("wide", "yes")), possible) == (1500, ("'=report", "no"))
    assert rows(server, "impact", "t", columns="dataset jobs owners") == [
        *(("t", "", ""), ("wide", "fan", ""), ("'=report", "publish", "team:bi, team:etl"))
    ]


def test_annotate(embedded_server):
    embedded_server.send(define("t", fields=["a"]))
    embedded_server.cli("annotate", "t", "a", "--tag", "x", "--tag", "y", "--set", "rule=a=b", "--set", "old=1")
    field = json.loads(embedded_server.cli("annotate", "t", "a", "--untag", "x", "--unset", "old").stdout)
    assert ([tag["key"] for tag in field["tags"]], field["properties"]) == (["y"], {"rule": "a=b"})
