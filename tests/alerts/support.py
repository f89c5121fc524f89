"""A receiver on loopback, and the steps that the tests of alerts share."""

import json
import re
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support import events as ol
from tests.support.servers import wait_until

SETTINGS = {"alert_hosts": ("127.0.0.1",), "alert_interval": 0.05, "public_url": "https://lineage.example.com"}
FLAGS = ("--alert-hosts", "127.0.0.1", "--alert-interval", "0.05", "--public-url", "https://lineage.example.com")
SILENT = None


class Request(NamedTuple):
    path: str
    headers: dict[str, str]
    body: bytes
    status: int | None

    @property
    def json(self):
        return json.loads(self.body)


class Receiver(ThreadingHTTPServer):
    """`answer` gives the status for a request's body, or SILENT to keep the connection open and say nothing."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.answer, self.extra_headers, self.closing = [], lambda _: 204, {}, threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def accepted(self, path="/"):
        return [each.json for each in self.requests if each.status == 204 and each.path == path]

    def jobs(self, path="/"):
        return [each["job"]["name"] for each in self.accepted(path) if each["kind"] == "RUN_FAILED"]

    def wait_for(self, job, path="/"):
        """The jobs of all the alerts so far, once there is one about this job."""
        wait_until(lambda: job in self.jobs(path), f"an alert about {job}")
        return self.jobs(path)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.answer(body)
        self.server.requests.append(Request(self.path, dict(self.headers), body, status))
        if status is SILENT:
            self.server.closing.wait()
            return
        self.send_response(status)
        for name, value in self.server.extra_headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


def failure(job, output=None, at=None, **details):
    return ol.write(job, output or f"{job}_output", state="FAIL", at=at or ago(), **details)


def add(server, target, *flags, kind="RUN_FAILED"):
    """Gives the rule's id and its secret."""
    done = server.cli("alerts", "add", target, "--kind", kind, *flags)
    assert done.exit_code == 0, done.output
    secret = re.search(r"whsec_\S+", done.stdout)
    return re.search(r"[Rr]ule (\w+)", done.stdout)[1], secret and secret[0]


def rules(server):
    return json.loads(server.cli("alerts", "list", "--format", "json").stdout)


def wait_for_empty_queues(server):
    wait_until(lambda: not any(rule["waiting"] for rule in rules(server)), "the queues to empty")
