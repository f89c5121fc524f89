import re

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from graph_lineage.api.routes.pages import routes
from graph_lineage.graph import statements


@pytest.fixture
def http():
    return TestClient(Starlette(routes=routes))


def files_named_by(page):
    return re.findall(r'(?:src|href)="([^"]+)"', page.text)


@pytest.mark.parametrize("path", ["/", "/?namespace=shop&dataset=orders&field=id", "/graphiql"])
def test_a_page_needs_only_files_that_the_server_has(http, path):
    files = files_named_by(http.get(path))
    assert any(file.endswith(".js") for file in files)
    for file in files:
        assert file.startswith("./assets/")
        assert http.get(file[1:]).status_code == 200


@pytest.mark.parametrize("path", ["/", "/graphiql"])
def test_a_page_may_run_only_the_servers_own_scripts(http, path):
    policy = dict(rule.split(" ", 1) for rule in http.get(path).headers["content-security-policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy["script-src"] == policy["connect-src"] == "'self'"


def test_a_page_is_checked_on_every_visit_and_a_script_is_kept(http):
    page = http.get("/")
    assert page.headers["cache-control"] == "no-cache"
    assert http.get("/", headers={"if-none-match": page.headers["etag"]}).status_code == 304
    script = http.get(next(file[1:] for file in files_named_by(page) if file.endswith(".js")))
    assert "immutable" in script.headers["cache-control"]
    assert script.headers["content-type"].startswith("text/javascript")


def test_files_are_compressed_only_for_a_client_that_asks(http):
    zipped, plain = (http.get("/", headers={"accept-encoding": encoding}) for encoding in ["gzip", "identity"])
    assert zipped.headers["content-encoding"] == "gzip"
    assert "content-encoding" not in plain.headers
    assert zipped.content == plain.content


@pytest.mark.parametrize("name", ["missing.js", "..%2Findex.html", "%2E%2E", "%00"])
def test_no_other_file_is_served(http, name):
    assert http.get(f"/assets/{name}").status_code == 404


@pytest.mark.parametrize("name", ["trace-column", "impact", "who-sees", "dataset-lineage", "lineage-in-window"])
def test_a_saved_query_is_served_in_its_most_exact_form(http, name):
    folder = statements.FOLDER / ("explorer" if name == "lineage-in-window" else "browser")
    assert http.get(f"/assets/{name}.cypher").content == (folder / f"{name}.cypher").read_bytes()
