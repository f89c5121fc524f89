import hashlib
import resource

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from graph_lineage.api.auth.key_file import KeyFile
from graph_lineage.api.auth.keyring import Keyring
from graph_lineage.api.auth.middleware import AuthMiddleware
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.api.auth.settings import AuthSettings
from graph_lineage.model.errors import BadInput, LineageError, NewerFormat
from tests.support.servers import wait_until

WEBHOOK = "/api/v1/lineage"


@pytest.fixture
def keys(tmp_path):
    return KeyFile(tmp_path / "keys.json")


@pytest.fixture
def visit(tmp_path):
    def client(host="127.0.0.1", **settings):
        app = AuthMiddleware(AuthSettings(**settings), tmp_path, host).around(PlainTextResponse("in"))
        return TestClient(app, base_url="http://127.0.0.1:5000")

    return client


def status(client, key=None, method="POST", path=WEBHOOK, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return client.request(
        method, path, headers=headers | ({"Authorization": f"Bearer {key}"} if key else {})
    ).status_code


def test_keys_rotate_without_a_restart_and_the_last_revocation_leaves_the_keyring_locked(visit, keys):
    client = visit()
    assert status(client) == 200
    first, old = keys.create([Scope.INGEST])
    _, new = keys.create([Scope.INGEST])
    assert [status(client, key) for key in (None, old, new, new[:-1])] == [401, 200, 200, 401]
    keys.revoke(first.id)
    assert [status(client, old), status(client, new)] == [401, 200]
    keys.revoke(new)
    assert [status(client), status(client, new), status(visit())] == [401, 401, 401]


@pytest.mark.parametrize(
    ("method", "path", "admitted"),
    [
        ("POST", WEBHOOK, {"ingest", "admin"}),
        ("POST", "/openapi/openlineage/api/v1/lineage", {"ingest", "admin"}),
        ("POST", WEBHOOK + "/batch", {"ingest", "admin"}),
        ("GET", WEBHOOK, {"read", "admin"}),
        ("POST", "/graphql", {"read", "admin"}),
        ("GET", "/added-tomorrow", {"read", "admin"}),
        ("DELETE", "/added-tomorrow", {"admin"}),
        ("POST", "/healthz", {"admin"}),
        ("GET", "/api/v1/admin/anything", {"admin"}),
    ],
)
def test_each_route_takes_only_its_scopes(visit, keys, method, path, admitted):
    made = {scope: keys.create([scope])[1] for scope in Scope}
    client = visit()
    assert status(client, None, method, path) == 401
    for scope, key in made.items():
        assert status(client, key, method, path) == (200 if scope in admitted else 403)


@pytest.mark.parametrize("damage", [lambda path: path.write_text("{"), lambda path: path.unlink()])
def test_a_damaged_or_lost_key_file_does_not_open_the_keyring(visit, keys, damage):
    _, key = keys.create([Scope.ADMIN])
    client = visit()
    damage(keys.path)
    assert [status(client), status(client, key)] == [401, 401]


def test_a_key_file_is_read_again_after_a_passing_fault(keys):
    keyring = Keyring(keys, {})
    _, key = keys.create([Scope.INGEST])
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        keyring.is_locked()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert not keyring.caller(key.encode())
    wait_until(lambda: keyring.is_locked() and keyring.caller(key.encode()), "the key to count", 30)


def test_a_server_does_not_start_on_a_key_file_that_it_cannot_read(visit, keys):
    keys.path.write_text("")
    with pytest.raises(LineageError, match="not a file of keys"):
        visit()
    keys.path.write_text('{"format": 3}')
    with pytest.raises(NewerFormat):
        visit()


def test_keys_from_settings_may_be_plain_or_hashed(visit):
    plain, hidden = "a" * 16, "b" * 16
    client = visit(keys={Scope.INGEST: f"{plain}, sha256:{hashlib.sha256(hidden.encode()).hexdigest()}"})
    assert [status(client, key) for key in (plain, hidden, None)] == [200, 200, 401]
    with pytest.raises(BadInput, match="at least 16") as refusal:
        visit(keys={Scope.READ: "hunter2"})
    assert "hunter2" not in str(refusal.value)


def test_without_keys_only_loopback_is_allowed_unless_the_flag_says_so(visit, keys):
    with pytest.raises(BadInput, match="--allow-unauthenticated"):
        visit("0.0.0.0")
    client = visit("0.0.0.0", allow_unauthenticated=True, allowed_hosts=("*.corp.example",))
    names = ("lineage:5000", "lineage.data.svc.cluster.local", "a.corp.example", "other.example")
    assert [status(client, host=name) for name in names] == [200, 200, 200, 403]
    _, key = keys.create([Scope.INGEST])
    assert status(visit("0.0.0.0"), key, host="other.example", origin="https://proxy.example") == 200


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"host": "localhost:5000", "origin": "http://localhost:5000"}, 200),
        ({"host": "[::1]:5000", "content_type": "application/json; charset=utf-8"}, 200),
        ({"host": "other.example:5000", "origin": "http://other.example:5000"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://127.0.0.1:8080"}, 403),
        ({"origin": "null"}, 403),
        ({"sec_fetch_site": "cross-site", "sec_fetch_mode": "no-cors"}, 403),
        ({"content_type": "text/plain"}, 415),
        ({"content_type": "application/x-www-form-urlencoded"}, 415),
    ],
)
def test_without_keys_other_origins_are_kept_out(visit, headers, expected):
    assert status(visit(), **headers) == expected


def test_a_listed_origin_may_read_answers_and_refusals(visit, keys):
    client = visit(cors_origins=("https://Grafana.example:443/",))
    origin = {"Origin": "https://grafana.example"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    answers = [client.post("/graphql", headers=origin)]
    keys.create([Scope.READ])
    answers += [client.options("/graphql", headers=origin | asking), client.post("/graphql", headers=origin)]
    assert [it.status_code for it in answers] == [200, 200, 401]
    assert {it.headers["access-control-allow-origin"] for it in answers} == {"https://grafana.example"}
    assert "X-Graph-Lineage-Stale" in answers[0].headers["access-control-expose-headers"]
    assert "access-control-allow-origin" not in client.get("/", headers={"Origin": "https://other.example"}).headers


@pytest.mark.parametrize("origin", ["*", "grafana.example", "https://grafana.example/d/1", "http://x:port"])
def test_an_origin_that_is_unsafe_or_could_never_match_is_refused(visit, origin):
    with pytest.raises(BadInput, match="--cors-origins"):
        visit(cors_origins=(origin,))
