"""Authentication on the real application, and on a real `serve`."""

import re
import ssl

import httpx
import trustme
from click.testing import CliRunner
from starlette.routing import Mount
from starlette.testclient import TestClient

from graph_lineage.api.app import create_app
from graph_lineage.api.auth.key_file import KeyFile
from graph_lineage.api.auth.middleware import AuthMiddleware
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.api.auth.settings import AuthSettings
from graph_lineage.cli.main import main
from tests.support.events import define, facet, write
from tests.support.servers import WEBHOOK, Client

ANNOTATE = 'mutation { annotateField(field: {namespace: "db", dataset: "t", field: "a"}, addTags: ["x"]) { name } }'


def every_route(routes, prefix=""):
    for route in routes:
        path = prefix + re.sub(r"\{[^}]*\}", "x", route.path)
        if not isinstance(route, Mount):
            yield from ((method, path) for method in route.methods or ("GET", "POST"))
        elif route.routes:
            yield from every_route(route.routes, path)
        else:
            yield "GET", f"{path}/x"


def test_every_route_but_the_health_checks_and_the_page_needs_the_right_key(embedded_server, tmp_path):
    app = create_app(embedded_server.service)
    keys = {scope: KeyFile(tmp_path / "keys.json").create([scope])[1] for scope in Scope}
    client = TestClient(AuthMiddleware(AuthSettings(), tmp_path, "127.0.0.1").around(app))
    routes = set(every_route(app.routes))
    assert {("POST", WEBHOOK), ("POST", "/graphql"), ("GET", "/api/v1/export/impact")} <= routes
    for method, path in sorted(routes):
        if method in ("GET", "HEAD") and re.fullmatch("/|/healthz|/readyz|/graphiql|/assets/.*", path):
            assert client.request(method, path).status_code not in (401, 403), path
            continue
        if method == "POST" and re.search("/api/v1/lineage(/batch)?/?$", path):
            needed = "ingest"
        elif path == "/graphql" or (method in ("GET", "HEAD") and "/admin/" not in path):
            needed = "read"
        else:
            needed = "admin"
        assert client.request(method, path).status_code == 401, (method, path)
        for scope, key in keys.items():
            if not scope == needed == "admin":  # what only an admin may do is not for a walk to set off
                status = client.request(method, path, headers={"Authorization": f"Bearer {key}"}).status_code
                assert status != 401 and (status != 403) == (scope in (needed, "admin")), (method, path, scope)


def test_a_real_server_over_tls_keeps_keys_and_passwords_to_itself(serve_process, tmp_path):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    producer_key = "from-the-environment-0123"
    process = serve_process(
        *("--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem", "--max-query-aliases", 1),
        env={"GRAPH_LINEAGE_INGEST_KEYS": producer_key},
    )
    trust = ssl.create_default_context()
    authority.configure_trust(trust)
    client = Client(process.url.replace("http:", "https:"))
    client.http = httpx.Client(base_url=client.url, verify=trust, trust_env=False, timeout=60)
    reader, admin = (
        client.cli("keys", "create", "--scope", scope, "--data-dir", process.data_dir).stdout.strip()
        for scope in ("read", "admin")
    )

    def post(path, body, key):
        return client.post(path, body, Authorization=f"Bearer {key}")

    uri = "postgres://app:hunter2@pg:5432"
    events = [
        define("t", fields=["a"]),
        write(
            (uri, "load"),
            (uri, "users"),
            {"password": "t.a"},
            dataSource=facet(name="pg", uri=uri),
            run_facets={"errorMessage": facet(message=f"no route to {uri}"), "connector": facet(token="hunter2")},
            job_facets={"sql": facet(query="ATTACH 'host=pg password=hunter2' AS pg")},
        ),
    ]
    assert post(f"{WEBHOOK}/batch", events, producer_key).json()["status"] == "success"
    refused = post(WEBHOOK, events[1] | {"eventTime": uri}, producer_key)
    everything = """{ namespaces sources { namespace alias uri } datasets { items { namespace facets fields { name } } }
      runs { items { error facets job { namespace sql facets } } } }"""
    answer = post("/graphql", {"query": everything}, reader)
    assert "postgres://app:***@pg:5432" in answer.json()["data"]["namespaces"] and '"password"' in answer.text
    question = {"namespace": uri, "dataset": "missing"}
    missing = client.http.get("/api/v1/export/impact", params=question, headers={"Authorization": f"Bearer {reader}"})
    assert (refused.status_code // 100, missing.status_code) == (4, 404)

    assert [post("/graphql", {"query": ANNOTATE}, key).status_code for key in (reader, admin)] == [403, 200]
    assert "more than 1 aliases" in post("/graphql", {"query": "{ a: namespaces b: namespaces }"}, reader).text
    client.cli("keys", "revoke", reader, "--data-dir", process.data_dir)
    assert post("/graphql", {"query": everything}, reader).status_code == 401

    client.http.close()
    process.stop()
    for secret in ("hunter2", producer_key, reader, admin):
        assert secret not in answer.text + refused.text + missing.text + process.output


def test_serve_refuses_unsafe_or_broken_settings_before_it_starts(tmp_path):
    (tmp_path / "not.pem").write_text("hello")
    for flags, cause in {
        ("--host", "0.0.0.0"): "--allow-unauthenticated",
        ("--tls-cert", tmp_path / "not.pem"): "go together",
        ("--tls-cert", tmp_path / "not.pem", "--tls-key", tmp_path / "not.pem"): "must be a PEM certificate",
    }.items():
        result = CliRunner().invoke(
            main, ["serve", "--port", "0", "--data-dir", *map(str, (tmp_path / "data", *flags))]
        )
        assert result.exit_code == 1 and cause in result.stderr
    assert not (tmp_path / "data").exists()
