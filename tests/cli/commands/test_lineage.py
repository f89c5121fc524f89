import json
from textwrap import dedent

import pytest

from tests.support.events import define, source, write


@pytest.fixture
def server(embedded_server):
    embedded_server.send(
        [
            write("load", "orders", {"amount": (("pg", "raw"), "old")}, at=1),
            write("load", "orders", {"amount": (("pg", "raw"), "cents")}, at=30),
            write("tax", "taxes", {"vat": source("orders.amount", "TRANSFORMATION", masking=True)}, at=31),
            define("report", {"total": ["orders.amount", "taxes.vat"]}, keys=["orders.day"], at=0),
        ]
    )
    return embedded_server


def test_the_tree_draws_each_edge_once(server):
    result = server.cli("lineage", "report", "total")
    assert "its column lineage leaves out day" in result.stderr
    assert result.stdout == dedent("""\
        report.total (db)
        ├─ orders.amount  [identity, definition]
        │  └─ raw.cents (pg)  [identity, job load]
        ├─ taxes.vat  [identity, definition]
        │  └─ orders.amount  [transformation, masking, job tax] (*)
        └─ orders.day  [join, definition]
    """)


def test_both_directions_and_a_cut(server):
    result = server.cli("lineage", "taxes", "vat", "--direction", "both", "--depth", 1, "--direct-only")
    assert result.stdout == dedent("""\
        taxes.vat (db)
        comes from:
        └─ orders.amount  [transformation, masking, job tax] ...
        goes to:
        └─ report.total  [identity, definition]
    """)
    assert "raise --depth" in result.stderr


def test_times_and_json(server):
    def sources(*flags, **env):
        answer = json.loads(server.cli("lineage", "orders", "amount", "--format", "json", *flags, env=env).stdout)
        return {edge["source"]["name"] for edge in answer["edges"]}

    assert sources() == sources("--since", "2026-01-02") == sources("--at", "1m") == {"cents"}
    assert sources("--until", "2026-01-02") == sources(GRAPH_LINEAGE_AT="2026-01-02 08:00+03:00") == {"old"}
    assert sources("--since", "2026-01-01", "--until", "0d") == {"old", "cents"}
    assert "2026-01-01" in server.cli("lineage", "orders", "amount", "--until", "2025-01-01").stderr
    for flags in (["--at", "01/02/2026"], ["--at", "1d", "--since", "2d"], ["--at", "999999w"]):
        assert server.cli("lineage", "orders", "amount", *flags).exit_code == 2


def test_a_name_is_found_without_its_namespace_unless_several_hold_it(server):
    server.send([define(("archive", "orders"), fields=["amount"]), define("taxes", symlinks=[("s3://lake", "vat/")])])
    assert "choose one with --namespace: archive, db" in server.cli("lineage", "orders", "amount").stderr
    assert "raw.cents" in server.cli("lineage", "orders", "amount", "--namespace", "db").stdout
    assert server.cli("lineage", "vat/", "vat").stdout == server.cli("lineage", "taxes", "vat").stdout != ""


def test_mistyped_names_get_suggestions(server):
    for arguments, meant in [
        (["repor", "total"], "report"),
        (["reprot", "total"], "report"),
        (["report", "totl"], "total"),
    ]:
        result = server.cli("lineage", *arguments)
        assert result.exit_code == 1
        assert meant in result.stderr.partition("Did you mean")[2], result.stderr


def test_nested_fields_hang_under_their_relatives(embedded_server):
    embedded_server.send([write("in", "t", {"home.city": "s.city"}), write("out", "label", {"text": "t.home"})])
    assert embedded_server.cli("lineage", "label", "text").stdout == dedent("""\
        label.text (db)
        └─ t.home  [identity, job out]
           └─ s.city  [identity, job in]
    """)


def test_names_cannot_steer_the_terminal(embedded_server):
    odd = "a\x1b]0;title\x07\n\x7f\x9b\u202e"
    embedded_server.send(write(odd, "t", {"x": source(((odd, odd), odd), odd), odd: "s.x"}))
    for arguments in (["t", "x"], ["t", "x", "--format", "json"], ["t", odd[:-1]], ["title", "x"]):
        output = embedded_server.cli("lineage", *arguments).output
        assert "title" in output
        assert all(line.isprintable() for line in output.split("\n"))
