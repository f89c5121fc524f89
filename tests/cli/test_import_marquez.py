"""The import against a stand-in for Marquez's history route. The real one is in tests/api/marquez/test_peer.py."""

import json
import random
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from graph_lineage.importers.marquez import history as marquez_history
from graph_lineage.local_neo4j import free_port
from tests.support.events import facet, time, write


class History(BaseHTTPRequestHandler):
    def do_GET(self):
        marquez, address = self.server, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        marquez.requests.append(query | {"key": self.headers["Authorization"]})
        status = marquez.statuses.pop(0) if marquez.statuses else 200
        after, before = (datetime.fromisoformat(query[bound]) for bound in ("after", "before"))
        found = [event for event in marquez.events if after <= datetime.fromisoformat(event["eventTime"]) < before]
        marquez.random.shuffle(found)  # As in PostgreSQL, nothing orders the events of one instant.
        listed = sorted((event for event in found if "run" in event), key=lambda event: event["eventTime"])
        answer = {"events": listed[: int(query["limit"])], "totalCount": len(found)}
        self.send_response(status if address.path == "/api/v1/events/lineage" else 404)
        self.end_headers()
        self.wfile.write(marquez.body or json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def marquez(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(marquez_history, "RETRY_PAUSES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), History) as server:
        server.events = [write(f"job{hour}", f"t{hour + 1}", {"a": f"t{hour}.a"}, at=hour) for hour in range(10)]
        server.requests, server.statuses, server.body, server.random = [], [], None, random.Random(1)
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield server
        server.shutdown()


def jobs(server):
    return {job["name"] for job in server.query("{ jobs { items { name } } }")["jobs"]["items"]}


def test_every_event_arrives_once_though_pages_cut_through_an_instant(marquez, embedded_server, tmp_path):
    marquez.events += [write(f"tied{number}", "wide", at=4) for number in range(9)]
    marquez.events.append(write("future", "wide", at=datetime.now(UTC) + timedelta(hours=12)))

    result = embedded_server.cli("import-marquez", marquez.url, "--page-size", "3")

    assert result.exit_code == 0, result.output
    assert result.stdout == f"Imported 20 events from {marquez.url} to {embedded_server.url}.\n"
    assert jobs(embedded_server) == {event["job"]["name"] for event in marquez.events}
    assert not (tmp_path / "marquez-import.json").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_interrupted_import_resumes_where_it_stopped(marquez, embedded_server, tmp_path, encoding):
    marquez.statuses = [200, 200, 503, 200, 503, 503, 503]
    stopped = embedded_server.cli("import-marquez", marquez.url, "--page-size", "3")
    assert stopped.exit_code == 1
    assert "answered 503 (tried 3 times). Run the same command again to resume" in stopped.output
    assert jobs(embedded_server) == {"job0", "job1", "job2", "job3"}
    saved = tmp_path / "marquez-import.json"
    saved.write_text(saved.read_text(), encoding=encoding, newline="\r\n")
    marquez.requests.clear()

    resumed = embedded_server.cli("import-marquez", marquez.url, "--page-size", "3")

    assert "Resuming at 2026-01-01T04:00:00Z, after 4 events." in resumed.stderr
    assert "Imported 10 events" in resumed.stdout
    assert min(request["after"] for request in marquez.requests) == "2026-01-01T04:00:00Z"
    assert len(jobs(embedded_server)) == 10


def test_since_leaves_out_older_events(marquez, embedded_server):
    assert embedded_server.cli("import-marquez", marquez.url + "/api/v1/lineage", "--since", time(8)).exit_code == 0
    assert jobs(embedded_server) == {"job8", "job9"}


def test_refused_and_unlisted_events_are_reported(marquez, embedded_server):
    del marquez.events[3]["job"]
    marquez.events.append({"eventTime": time(1), "dataset": {"namespace": "db", "name": "view"}})

    result = embedded_server.cli("import-marquez", marquez.url)

    assert result.exit_code == 1
    assert f"run {marquez.events[3]['run']['runId']} at {time(3)}: " in result.stderr
    assert "Imported 9 events" in result.stdout
    assert "1 refused" in result.stdout
    assert "Marquez counts 1 more that it does not list" in result.stdout


def test_only_the_nulls_that_marquez_adds_are_taken_out(marquez, embedded_server):
    nominal = facet(nominalStartTime=time(0), nominalEndTime=None)
    facets = {"parent": None, "nominalTime": nominal, "own": facet(rows=3, limit=None)}
    marquez.events = [write("load", "orders", run_facets=facets)]

    embedded_server.cli("import-marquez", marquez.url)

    stored = embedded_server.query("{ runs { items { facets } } }")["runs"]["items"][0]["facets"]
    assert "parent" not in stored
    assert "nominalEndTime" not in stored["nominalTime"]
    assert stored["own"]["limit"] is None


def test_credentials_reach_marquez_and_are_never_shown_or_saved(marquez, embedded_server, tmp_path):
    marquez.statuses = [200, 200, 401]
    address = marquez.url.replace("://", "://ada:hunter2@")

    result = embedded_server.cli("import-marquez", address, "--page-size", "3")
    assert marquez.requests[0]["key"].startswith("Basic ")
    assert "check --marquez-api-key" in result.output
    assert "hunter2" not in result.output + (tmp_path / "marquez-import.json").read_text()

    assert embedded_server.cli("import-marquez", marquez.url, "--marquez-api-key", "k1").exit_code == 0
    assert marquez.requests[-1]["key"] == "Bearer k1"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"name": "my notes"}', "is not a progress file"),
        ("", "is not a progress file"),
        ('{"marquez": "http://a", "server": "http://b", "next_from": 0}', "belongs to an import from http://a"),
    ],
)
def test_a_file_that_is_not_this_imports_is_left_alone(marquez, embedded_server, tmp_path, content, message):
    (tmp_path / "place.json").write_text(content)
    result = embedded_server.cli("import-marquez", marquez.url, "--progress-file", "place.json")
    assert result.exit_code == 1
    assert message in result.output
    assert (tmp_path / "place.json").read_text() == content


def test_a_wrong_address_is_named_as_the_cause(marquez, embedded_server):
    def failure(address):
        result = embedded_server.cli("import-marquez", address)
        assert result.exit_code == 1
        return result.output

    assert "must look like" in failure("ftp://127.0.0.1")
    assert "cannot read from Marquez" in failure(f"http://127.0.0.1:{free_port()}")
    assert "as Marquez does" in failure(marquez.url + "/elsewhere")
    marquez.body = b"<html>Marquez</html>"
    assert "as Marquez does" in failure(marquez.url)
