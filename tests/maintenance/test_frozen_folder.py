"""A data folder as the first release wrote it. If this fails, add a migration: never make the folder again."""

import tarfile
from pathlib import Path

from tests.ops.helpers import assert_equals_a_clean_replay, run, storage_of
from tests.support import events as ol
from tests.support import questions as ask


def test_format_1_opens_answers_and_takes_new_events(make_server, engine, tmp_path):
    folder = tmp_path / "frozen"
    with tarfile.open(Path(__file__).with_name("format-1.tar.gz")) as archive:
        archive.extractall(folder, filter="data")
    server = make_server(data_dir=folder)
    assert server.service.catch_up(120)
    assert server.status() == {"pendingEvents": 0, "failedEvents": 1}
    assert ask.reached(server, "view.x") == {"alias.x", "a.y"}
    assert ask.reached(server, "b.x", at=3) == {"a.x", "a.k"}
    assert ask.visibility(server, "view.x", ["reader"]) == "MASKED"
    assert "dashboard" in run("keys", "list", "--data-dir", folder).stdout

    server.send(ol.write("load", "b", {"x": "a.y"}, state="FAIL", run="second", at=6))
    assert ask.reached(server, "view.x") == {"alias.x", "a.x", "a.k"}
    server.stop()
    assert_equals_a_clean_replay(*storage_of(server))
