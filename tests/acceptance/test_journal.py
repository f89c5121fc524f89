"""The journal is the record, and the graph can be made from it again."""

import json
import resource
import subprocess
import sys

import pytest

from graph_lineage.journal.sqlite import FILE_NAME
from tests.support import questions as ask
from tests.support.events import write


def test_exported_events_fill_another_server(server, start_server, shop_events):
    server.send(shop_events * 2)
    exported = server.cli("export-events", "--data-dir", server.settings.data_dir).stdout
    lines = [json.loads(line) for line in exported.splitlines()]
    assert lines == [event for number, event in enumerate(shop_events) if event not in shop_events[:number]]
    other = start_server()
    assert other.cli("ingest", "-", input=exported).exit_code == 0
    total = ("acl://prod", "sales.main.top_customers"), "total"
    assert ask.lineage(other, total, window={}) == ask.lineage(server, total, window={})


@pytest.mark.parametrize("engine", ["neo4j"])
def test_rebuild_deletes_only_what_the_product_wrote(server, neo4j_database):
    server.send(write("load", "t", {"x": "s.x"}))
    server.stop()
    neo4j_database.cypher("CREATE (:Dataset {name: 'theirs'})-[:HAS_FIELD]->(:Field {name: 'also theirs'})")
    neo4j_database.cypher("MATCH ()-[flow:FLOWS_TO]->() DELETE flow")
    result = server.cli("rebuild", "--data-dir", server.settings.data_dir, env=neo4j_database.environment)
    assert result.exit_code == 0, result.output
    fields = neo4j_database.cypher("MATCH (d:Dataset)-[:HAS_FIELD]->(f) RETURN d.name + '.' + f.name AS name")
    assert sorted(ask.names(fields)) == ["s.x", "t.x", "theirs.also theirs"]
    assert neo4j_database.cypher("MATCH ()-[r:FLOWS_TO]->() RETURN count(r) AS edges") == [{"edges": 1}]


def test_an_export_replaces_a_file_only_once_it_is_whole(embedded_server, tmp_path):
    server, output = embedded_server, tmp_path / "events.ndjson"
    export = ["export-events", "--data-dir", server.settings.data_dir, "--output"]
    assert server.cli(*export, output).exit_code == 0
    assert (output.read_text(), output.stat().st_mode & 0o777) == ("", 0o600)
    server.send(write(f"job{number}", "t", {"x": "s.x"}) for number in range(100))
    assert server.cli(*export, output).exit_code == 0
    whole = output.read_text()
    assert len(whole.splitlines()) == 100

    def fill_the_disk_midway():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) // 2,) * 2)

    command = [sys.executable, "-B", "-m", "graph_lineage", *export, output]
    failed = subprocess.run(command, preexec_fn=fill_the_disk_midway, capture_output=True, text=True)
    assert failed.returncode == 1 and f"cannot write {output}" in failed.stderr
    assert output.read_text() == whole
    assert "the journal itself" in server.cli(*export, server.settings.data_dir / FILE_NAME).stderr

    with output.open("a") as appended:
        subprocess.run([*command[:-1], "/dev/stdout"], stdout=appended, check=True)
    assert output.read_text() == whole * 2
