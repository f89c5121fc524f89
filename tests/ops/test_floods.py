"""A real server with few files and little memory for bodies, and clients that take both."""

import gzip
import json
import os
import socket
import ssl
import sys
import time
from contextlib import ExitStack, suppress

import httpx
import psutil
import pytest
import trustme

from bench.floods import post
from graph_lineage.settings import MEGABYTE
from tests.support import events as ol
from tests.support.servers import WEBHOOK, ServerProcess, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sets the limits of a process")

BATCH = f"{WEBHOOK}/batch"
JSON = {"Content-Type": "application/json"}
EVENT = ol.write("load", "b", {"x": "a.x"})


def head(length, path=WEBHOOK, more=""):
    fields = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n{more}"
    return f"POST {path} HTTP/1.1\r\n{fields}\r\n".encode()


def connect(server, sent=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), 30)
    connection.sendall(sent)
    return connection


def read_until_closed(connection):
    with suppress(ConnectionResetError):
        while connection.recv(65536):
            pass


@pytest.fixture(scope="module")
def room_for_sockets():
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(4096, hard)), hard))


@pytest.fixture(scope="module")
def server(tmp_path_factory, room_for_sockets):
    """No deadline helps it in time. Its budget is the least there is: 2 MB for a batch, and the reserve."""
    env = {"READ_TIMEOUT": 600, "MAX_BODY_MEMORY": 1, "MAX_BATCH_BYTES": 2 * MEGABYTE, "MAX_EVENT_BYTES": MEGABYTE}
    env = {f"GRAPH_LINEAGE_{name}": str(value) for name, value in env.items()}
    with ServerProcess(tmp_path_factory.mktemp("floods"), env=env, ulimit="-n 1024") as running:
        yield running


@pytest.mark.parametrize("sent", [b"", head(100)[:40], head(100) + b"{"], ids=["idle", "half a head", "half a body"])
def test_more_connections_than_files_leave_the_webhook_open(server, sent):
    with ExitStack() as opened:
        held = [opened.enter_context(connect(server, sent)) for _ in range(1030)]
        assert post(server.port, WEBHOOK, json.dumps(EVENT).encode()) == 201
        assert len(os.listdir(f"/proc/{server.process.pid}/fd")) < 900
        read_until_closed(held[0])
    assert "Traceback" not in server.output


def test_endless_headers_are_refused(server):
    with connect(server, b"GET /healthz HTTP/1.1\r\nLong: ") as connection, pytest.raises(ConnectionError):
        for _ in range(1000):
            connection.sendall(b"x" * 100_000)


def test_bodies_share_one_budget_and_large_ones_leave_room_for_small(server):
    large = json.dumps([EVENT]).encode().ljust(2 * MEGABYTE)
    query = json.dumps({"query": "{ jobs { next } }"}).encode().ljust(MEGABYTE)

    def others():
        bodies = [(BATCH, large), (BATCH, iter([large])), (BATCH, gzip.compress(large)), ("/graphql", query)]
        return [server.http.post(path, content=body, headers=JSON) for path, body in bodies]

    def statuses():
        return [it.status_code for it in others()]

    with connect(server, head(len(large), BATCH)) as first:
        wait_until(lambda: statuses() == [200] * 4, "a length that is only declared to take nothing")
        first.sendall(large[:-1])
        wait_until(lambda: post(server.port, BATCH, large[:MEGABYTE]) == 503, "the body to be read")
        assert {(it.status_code, it.headers["Retry-After"], "--max-body-memory" in it.text) for it in others()} == {
            (503, "1", True)
        }
        with connect(server, head(len(large), BATCH, "Expect: 100-continue\r\n")) as asking:
            assert b" 503 " in asking.recv(100)
        assert server.post(WEBHOOK, EVENT).status_code == 201
        assert server.status()["failedEvents"] == 0
    wait_until(lambda: statuses() == [200] * 4, "the abandoned body's share to come back")
    for refused in (b"[" + large[1:].replace(b"]", b" "), gzip.compress(large + b" "), gzip.compress(large)[:-9]):
        assert post(server.port, BATCH, refused) in (400, 413)
    assert statuses() == [200] * 4


def test_deadlines_and_the_limit_hold_over_tls_too(tmp_path, room_for_sockets):
    authority, trusting = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trusting)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "tls.pem")
    flags = ["--tls-cert", pem, "--tls-key", pem, "--read-timeout", 1]
    with ServerProcess(tmp_path, *flags, ulimit="-n 1024") as server, ExitStack() as opened:

        def secure(sent):
            connection = opened.enter_context(trusting.wrap_socket(connect(server), server_hostname="127.0.0.1"))
            connection.sendall(sent)
            return connection

        held = [opened.enter_context(connect(server)) for _ in range(1030)]
        url = server.url.replace("http:", "https:") + WEBHOOK
        assert httpx.post(url, json=EVENT, verify=trusting, trust_env=False, timeout=30).status_code == 201
        stalled = [held[-1], secure(b""), secure(head(9)[:40]), secure(head(9) + b"{"), secure(head(10**9) + b"{")]

        # One that is slow but steady outlasts the deadline, and one that only drips does not.
        body = json.dumps(EVENT).encode().ljust(20_000)
        steady, dripping = secure(head(len(body))), secure(head(len(body)))
        dripping.settimeout(0.1)
        for start in range(0, len(body), 1000):
            steady.sendall(body[start : start + 1000])
            with suppress(OSError):
                dripping.sendall(b" ")
            time.sleep(0.1)
        assert b" 201 " in steady.recv(100)
        for connection in [dripping, *stalled]:
            with suppress(ssl.SSLError):
                read_until_closed(connection)
        opened.close()
        assert server.stop() == 0
    assert "Traceback" not in server.output


def test_the_variables_of_answered_queries_are_freed(server):
    query = json.dumps({"query": "{ __typename }", "variables": {"unused": [{}] * 250_000}}).encode()
    process = psutil.Process(server.process.pid)
    before = process.memory_info().rss
    assert {post(server.port, "/graphql", query) for _ in range(12)} == {200}
    assert process.memory_info().rss - before < 120 * MEGABYTE  # Each takes 18.
