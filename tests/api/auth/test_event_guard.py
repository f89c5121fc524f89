"""What each key may send, and the log of its requests, on a real `serve`."""

import gzip
import json

from graph_lineage.api.auth.key_file import KeyFile
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.openlineage.admin_events import ADMIN_FACETS
from tests.support.events import define, write
from tests.support.servers import WEBHOOK, wait_until


def spellings(event):
    text = json.dumps(event)
    yield from (text.encode(), text.encode("utf-16"), gzip.compress(text.encode()))
    yield text.replace("graphLineage", "\\u0067raphLineage").replace('"facets"', '"f\\u0061cets"').encode()
    yield b'{"dataset": {"namespace": "db", "name": "t"}, "job": null, ' + text[1:].encode()


def test_keys_send_only_what_they_may_and_each_request_is_logged(serve_process):
    server = serve_process("--log-requests", "--log-level", "error", "--namespace-map", "alias=hr")
    file = KeyFile(server.data_dir / "keys.json")
    limited = file.create([Scope.INGEST], "sales\n{forged}", ["etl", "db", "al*"])[1]
    (unnamed, ingest), admin = file.create([Scope.INGEST]), file.create([Scope.ADMIN], "root")[1]

    def post(key, body, path=WEBHOOK):
        content = body if isinstance(body, bytes) else json.dumps(body)
        return server.http.post(path, content=content, headers={"Authorization": f"Bearer {key}"})

    ours, theirs = write("j", "t", {"a": (("hr", "pay"), "a")}), write("j", ("alias", "secret-table"))
    for _ in range(3):  # The third time, the validation cache answers.
        refused = post(limited, theirs)
        assert refused.status_code == 403 and "namespace 'hr'" in refused.json()["error"]
        assert post(limited, ours).status_code == 201
    batch = post(limited, [theirs, {}, write("j", "u"), theirs], f"{WEBHOOK}/batch").json()
    assert [(each["index"], each.get("status")) for each in batch["failed_events"]] == [(0, 403), (1, None), (3, 403)]
    assert batch["summary"]["successful"] == 1 and "'hr'" in batch["failed_events"][2]["reason"]

    for name in ADMIN_FACETS:
        event = define("secret-table", **{name: None})
        for path in (WEBHOOK, f"/openapi/openlineage{WEBHOOK}/"):
            assert {post(key, body, path).status_code for body in spellings(event) for key in (ingest, limited)} == {
                403
            }
        assert "admin scope" in post(ingest, [event], f"{WEBHOOK}/batch").json()["failed_events"][0]["reason"]
        assert post(ingest, write("j", "t", fields=[name])).status_code == 201
    note = define("t", graphLineage_notes={"field": "a", "tags": {"pii": True}})
    assert post(admin, note).status_code == 201
    exported = server.cli("export-events", "--data-dir", server.data_dir).stdout
    assert "secret-table" not in exported and '"u"' in exported
    again = server.cli("ingest", "-", "--api-key", ingest, input=exported)
    assert again.exit_code == 1 and "admin scope" in again.stderr and "1 problem" in again.stdout

    query = 'query Board($n: String!) { ...F dataset(namespace: $n, name: "hunter2") { name } } fragment F on Query '
    post(admin, {"query": query + "{ namespaces hunter2 }", "variables": {"n": "hunter2"}}, "/graphql")
    post(admin, {"query": "{ hunter2", "operationName": "hunter2\n"}, "/graphql")
    post("hunter2", {}, "/graphql")
    server.http.get("/api/v1/namespaces/x%2Fhunter2?q=hunter2", headers={"Authorization": f"Bearer {ingest}"})
    server.http.get("/hunter2%0A")
    wait_until(lambda: '"other"' in server.output, "the last line")
    server.stop()
    lines = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    assert {(each["key"], each["method"], each["route"], each["operation"], each["status"]) for each in lines} >= {
        ("sales\n{forged}", "POST", WEBHOOK, "", 403),
        ("root", "POST", "/graphql", "query Board(dataset,namespaces)", 200),
        ("root", "POST", "/graphql", "invalid", 200),
        ("", "POST", "/graphql", "", 401),
        (unnamed.id, "GET", "/api/v1/namespaces/{namespace}", "", 403),
        ("", "GET", "other", "", 401),
    }
    assert all(each["ms"] >= 0 and each["time"] for each in lines)
    assert not any(secret in server.output for secret in ("hunter2", limited, ingest, admin))
