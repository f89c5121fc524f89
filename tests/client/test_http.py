"""The client against a scripted peer, for the answers that a healthy server never gives."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from graph_lineage.client import Client, Delivery, Rejected
from graph_lineage.model.errors import BadInput, LineageError, Unavailable


@pytest.fixture
def peer(monkeypatch):
    """Gives its `replies` in turn, and keeps the `requests`."""
    monkeypatch.setattr("graph_lineage.client.http.RETRY_PAUSES", (0, 0))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers["Authorization"], body))
            status, reply = server.replies.pop(0)
            self.send_response(status)
            self.send_header("Location", "https://lineage.example/")
            self.end_headers()
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def outcome(*failures):
    failed = [{"index": index, "reason": reason, "retriable": again} for index, reason, again in failures]
    return 200, {"summary": {}, "failed_events": failed}


def test_only_what_can_be_retried_is_sent_again(peer):
    peer.replies = [(503, "busy"), outcome((0, "bad", False), (2, "disk full", True)), outcome()]
    with Client(f"{peer.url}/behind/proxy/api/v1/lineage/", "key\n") as client:
        assert client.send_events([b"0", b"1", b"2"]) == Delivery(2, [Rejected(0, "bad")])
    assert [body for *_, body in peer.requests] == [[0, 1, 2], [0, 1, 2], [2]]
    assert peer.requests[0][:2] == ("/behind/proxy/api/v1/lineage/batch", "Bearer key")


def test_retries_end(peer):
    peer.replies = [(503, {"error": "the disk is full"})] * 3
    with Client(peer.url) as client, pytest.raises(Unavailable, match=r"the disk is full \(tried 3 times\)"):
        client.send_events([{}])


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ((401, "no key"), r"\(no key\): check the api_key"),
        ((308, ""), "redirects to https://lineage.example/"),
        ((404, {"error": "no such field"}), "^no such field$"),
        ((404, {"error": "Not Found"}), "answered 404 to /graphql"),
        ((200, "<html>"), "does not answer like a graph-lineage server"),
        ((500, "first \x1b line\nsecond"), r"answered 500 to /graphql: first \\x1b line$"),
    ],
)
def test_other_answers_become_advice(peer, reply, advice):
    peer.replies = [reply]
    with Client(peer.url) as client, pytest.raises(LineageError, match=advice):
        client.graphql("{ namespaces }")


def test_addresses():
    with Client("user:secret@localhost:5000/graphql") as client:
        assert client.url == "http://localhost:5000"
    for url in ("bolt://localhost:7687", "http://", "localhost:port", "localhost:99999"):
        with pytest.raises(BadInput, match="the url"):
            Client(url)
