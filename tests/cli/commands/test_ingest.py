import gzip
import json

import pytest

from tests.support import questions as ask
from tests.support.events import write


def event(name):
    return json.dumps(write("copy", name, {"x": "source.x"}))


def test_files_folders_and_standard_input(embedded_server, tmp_path):
    folder = tmp_path / "events"
    (folder / "deeper").mkdir(parents=True)
    (folder / "one.json").write_text(json.dumps(json.loads(event("a")), indent=2), encoding="utf-16")
    (folder / "deeper" / "lines.ndjson.gz").write_bytes(gzip.compress(f"{event('b')}\r\n\r\n{event('c')}".encode()))
    (folder / "README.md").write_text("Not events.")
    (tmp_path / "array.txt").write_text(f"[{event('d')}, {event('e')}]")
    result = embedded_server.cli(
        "ingest", folder, tmp_path / "array.txt", "-", input=gzip.compress(event("f").encode())
    )
    assert (result.exit_code, result.output) == (0, f"Sent 6 events from 4 files to {embedded_server.url}.\n")
    assert ask.reached(embedded_server, "source.x", "FORWARD") == {f"{name}.x" for name in "abcdef"}


def test_each_bad_event_is_named_and_the_rest_are_sent(start_server, tmp_path, monkeypatch):
    monkeypatch.setattr("graph_lineage.client.http.BATCH_EVENTS", 3)
    monkeypatch.chdir(tmp_path)
    server = start_server(max_event_bytes=2000, max_batch_bytes=4000)
    undated = event("undated").replace("2026-01-01", "2026-13-01")
    lines = [event("a"), event("cut")[:-9], event("b"), "", event("c"), undated, event("large" * 1000), event("d")]
    (tmp_path / "events.ndjson").write_text("\n".join([*lines, f"[{event('e')}, 7]"]))
    result = server.cli("ingest", "missing.json", "events.ndjson")
    problems = dict(line.split(": ", 1) for line in result.stderr.splitlines())
    assert problems.keys() == {
        "cannot read missing.json",
        *(f"events.ndjson:{line}" for line in (2, 6, 7, "9 (event 2 of the line)")),
    }
    assert "eventTime" in problems["events.ndjson:6"]
    assert (result.exit_code, result.stdout) == (1, f"Sent 5 events from 1 file to {server.url}; 5 problems.\n")
    assert ask.reached(server, "source.x", "FORWARD") == {f"{name}.x" for name in "abcde"}


def test_nothing_to_send_is_an_error(embedded_server):
    result = embedded_server.cli("ingest", "-", input="\n")
    assert (result.exit_code, result.stderr) == (1, "Error: found no events to send\n")


def test_a_server_that_is_not_running(embedded_server):
    embedded_server.stop()
    result = embedded_server.cli("ingest", "-", input=event("a"))
    assert result.exit_code == 1
    assert f"no server answers at {embedded_server.url}" in result.stderr


@pytest.mark.parametrize("way", ["file", "webhook", "batch"])
def test_files_and_the_webhook_read_the_same_flawed_json(embedded_server, way):
    flawed = '[NaN, Infinity, -Infinity, 1e999, "raw\ttab\nand line", "\\ud800"]'
    body = f'{event("a")[:-1]}, "extra": {flawed}}}'
    if way == "file":
        assert embedded_server.cli("ingest", "-", input=body).exit_code == 0
    else:
        path, content = ("/batch", f"[{body}]") if way == "batch" else ("", body)
        assert embedded_server.http.post(f"/api/v1/lineage{path}", content=content).is_success
    [entry] = embedded_server.service.journal.read(0, 10, 100_000)
    assert json.loads(entry.body)["extra"] == [None, None, None, None, "raw\ttab\nand line", "\ufffd"]
