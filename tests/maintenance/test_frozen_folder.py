"""Data folders as releases wrote them. If this fails, add a migration: never make a folder again."""

import pytest

from tests.maintenance import frozen
from tests.ops.helpers import assert_equals_a_clean_replay, run, storage_of
from tests.support import events as ol
from tests.support import questions as ask


@pytest.mark.parametrize("archive", frozen.FOLDERS, ids=lambda archive: archive.name)
def test_it_opens_answers_and_takes_new_events(make_server, archive, tmp_path):
    folder = frozen.unpack(tmp_path / "frozen", archive)
    server = make_server(data_dir=folder)
    assert server.service.catch_up(120)
    assert server.status() == {"pendingEvents": 0, "failedEvents": 1}
    assert ask.reached(server, "view.x") == {"alias.x", "a.y"}
    assert ask.reached(server, "b.x", at=3) == {"a.x", "a.k"}
    assert ask.visibility(server, "view.x", ["reader"]) == "MASKED"
    assert "dashboard" in run("keys", "list", "--data-dir", folder).stdout

    server.send(ol.write("load", "b", {"x": "a.y"}, state="FAIL", run="second", at=6))
    assert ask.reached(server, "view.x") == {"alias.x", "a.x", "a.k"}
    if archive not in frozen.FOLDERS[:2]:
        server.send(ol.run_event("check", "FAIL", run="check3", at=4))
        found = server.query('{ run(id: "check3") { state reads { rowCount } assertions { success } } }')["run"]
        assert found == {"state": "FAIL", "reads": [{"rowCount": 3}], "assertions": [{"success": True}]}
    server.stop()
    assert_equals_a_clean_replay(*storage_of(server))
