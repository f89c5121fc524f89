"""`graph-lineage check`, as a pipeline runs it."""

import gzip
import json
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from graph_lineage.api.auth.caller import CALLER, Caller
from graph_lineage.api.auth.key_file import KeyFile
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.api.graphql.context import Context
from graph_lineage.api.graphql.requests import answer_request
from graph_lineage.openlineage.retractions import retraction_event
from tests.services.check.checking import QUERY
from tests.support.dbt_projects import NAMESPACE, Shop
from tests.support.events import define, grant, write

HOSTILE = "a|b\\|c `d`` <img src=x> [e](http://f) @team\n# g\x1b[2J"
STORED = [
    define("people", fields=["id", "ssn", HOSTILE], tags=grant("analyst", visible=["id", HOSTILE], masked=["ssn"])),
    define("list", {"id": "people.id", "odd": ("people", HOSTILE)}, tags=grant("analyst", visible=["*"])),
]
LEAK = define("list", {"id": "people.ssn"}, tags=grant("analyst", visible=["*"]))


def test_verdicts_formats_and_the_accepted_file(embedded_server, tmp_path):
    embedded_server.send(STORED)

    def check(event, *flags):
        return embedded_server.cli("check", "--events", "-", *flags, input=json.dumps(event))

    leak = check(LEAK, "--format", "json")
    assert leak.exit_code == 1 and leak.stderr == "The change has 0 breaks and 1 new exposure.\n"
    (accepted := tmp_path / "accepted.json").write_text(json.dumps(json.loads(leak.stdout)["newExposures"]))
    passed = check(LEAK, "--accepted", accepted)
    assert passed.exit_code == 0 and "Accepted exposures (1)" in passed.stdout

    unsure = write("script", "list", inputs=["other"])
    assert "1 blind spot may hide some" in (result := check(unsure)).stdout and result.exit_code == 0
    assert check(unsure, "--strict").exit_code == 1

    narrower = define("people", fields=["id", "ssn"])
    text, markdown = check(narrower), check(narrower, "--format", "markdown")
    assert text.exit_code == markdown.exit_code == 1 and "\x1b" not in text.stdout + markdown.stdout
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown.stdout)
    cells = [it.children for before, it in pairwise(tokens) if before.type == "td_open"]
    assert {child.type for cell in cells for child in cell} == {"code_inline"}
    assert "<img src=x> [e](http://f) @team" in cells[0][0].content and cells[1][0].content == "list"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "found no events"),
        (json.dumps(LEAK).encode() + b"\n{broken\n", "change.json:2: "),
        (gzip.compress(f"\ufeff{json.dumps(LEAK)}\r\n\r\n{{}}\r\n".encode()), "change.json:3: "),
        (json.dumps(retraction_event(["0" * 32], 0, "me", "wrong")).encode(), "a retraction cannot be checked"),
        (b"{}\n" * 10_001, "more than 10,000 events"),
        (json.dumps(define("t", padding="x" * 2**24)).encode(), "over the limit of 16 MB"),
    ],
    ids=["empty", "not JSON", "not an event", "retraction", "too many", "too large"],
)
def test_bad_input_gives_no_verdict(demo_server, tmp_path, content, message):
    (path := tmp_path / "change.json").write_bytes(content)
    result = demo_server.cli("check", "--events", path)
    assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr


def test_a_request_holds_one_check(demo_server):
    [error] = demo_server.errors("{ a: checkChange(events: []) { complete } b: checkChange(events: []) { complete } }")
    assert error["extensions"]["code"] == "TOO_LARGE"


@pytest.mark.parametrize(("namespaces", "code"), [((), None), (("sales",), "FORBIDDEN")])
def test_a_read_key_is_enough_and_its_namespaces_hold(demo_server, namespaces, code):
    scopes = frozenset([Scope.READ])
    request = {CALLER: Caller("ci", scopes, namespaces)}
    body = json.dumps({"query": QUERY, "variables": {"events": [define("t")]}}).encode()
    answer = json.loads(answer_request(body, Context(demo_server.service, request))[1])
    assert (answer["errors"][0]["extensions"]["code"] if "errors" in answer else None) == code


@pytest.mark.slow
def test_keys_and_a_large_change_on_a_real_server(serve_process, engine_environment):
    server = serve_process(env=engine_environment)
    server.send(STORED)
    keys = KeyFile(server.data_dir / "keys.json")
    read, limited = keys.create([Scope.READ])[1], keys.create([Scope.READ, Scope.INGEST], "sales", ["sales"])[1]
    large = json.dumps([LEAK, define("t", padding="x" * 2**21)])
    results = [server.cli("check", "--events", "-", "--api-key", key, input=large) for key in (read, limited)]
    assert "1 new exposure" in results[0].stdout and "which this key may not change" in results[1].stderr


def test_a_dbt_project(embedded_server, tmp_path):
    shop = Shop(tmp_path)
    shop.imported(embedded_server)

    def check():
        flags = "--namespace", NAMESPACE, "--format", "json"
        return json.loads(embedded_server.cli("check", "--dbt", shop.target(), *flags).stdout)

    shop.edit("stg_customers", ", lower(email) as email", "")  # The catalogue still lists it.
    report = check()
    [found] = report["breaks"]
    assert (found["field"]["field"], found["job"]["name"].rpartition(".")[2]) == ("email", "customer_value")
    dashboards = [it for it in report["affectedDatasets"] if it["dataset"]["name"].startswith("exposure.")]
    assert dashboards and all(it["owners"] for it in dashboards)


def test_sql_files(embedded_server, tmp_path):
    (folder := tmp_path / "ddl").mkdir()
    (folder / "orders.sql").write_text("create table orders (id int, total int);")
    (folder / "views.sql").write_text("create view large as select id from orders where total > 100;")
    flags = "--namespace", "postgres://db:5432"
    assert embedded_server.cli("import-sql", folder, *flags).exit_code == 0
    (migration := tmp_path / "migration.sql").write_text("alter table orders drop column total;")
    (folder / "orders.sql").write_text("create table orders (id int);")
    for path in (folder, migration):
        result = embedded_server.cli("check", "--sql", path, *flags, "--format", "json")
        [found] = json.loads(result.stdout)["breaks"]
        assert result.exit_code == 1 and (found["field"]["field"], found["dataset"]["name"]) == (
            "total",
            "public.large",
        )
