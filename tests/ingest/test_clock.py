"""Events dated far ahead of their arrival."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from graph_lineage.ingest.clock import check_clock
from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import parse_instant
from graph_lineage.openlineage.notes import note_event
from tests.ops.helpers import assert_equals_a_clean_replay, run, storage_of
from tests.support import events as ol
from tests.support import questions as ask

FUTURE = "2262-03-01T00:00:00Z"
WRONG, RIGHT = ol.write("load", "t", {"a": "old.a"}, at=FUTURE), ol.write("load", "t", {"a": "new.a"}, at=5)
NOTE = note_event(DatasetName("db", "t"), "a", parse_instant(FUTURE), ["early"])
ANNOTATE = (
    'mutation { annotateField(field: {namespace: "db", dataset: "t", field: "a"}, addTags: ["x"]) { tags { key } } }'
)


def test_the_limit_itself_and_the_past_are_allowed():
    minute = 60_000_000
    for event_time, limit in ((minute, 60), (-(10**6) * minute, 60), (10**6 * minute, 0)):
        check_clock(event_time, 0, limit)
    with pytest.raises(BadInput, match="more than 60 seconds ahead of its arrival at 1970-01-01T00:00:00Z"):
        check_clock(minute + 1, 0, 60)


def test_every_kind_of_event_is_accepted_and_set_aside(server):
    now = datetime.now(UTC)
    kept = [
        RIGHT,
        ol.write("fast", "soon", {"a": "new.a"}, at=now + timedelta(hours=23)),
        RIGHT | {"eventType": "START", "eventTime": "1999-01-01T00:00:00Z"},
    ]
    wrong = [
        WRONG,
        RIGHT | {"eventType": "FAIL", "eventTime": FUTURE},
        RIGHT | {"eventTime": FUTURE},  # It comes first, so the right one is read as its repeat.
        ol.write("faster", "soon", {"a": "old.a"}, at=now + timedelta(hours=25)),
        ol.define("t", lifecycle="DROP", at=FUTURE),
        ol.job_event("planned", inputs=["old"], outputs=["t"], at=FUTURE),
        NOTE,
    ]
    server.send(wrong + kept)
    assert ask.reached(server, "t.a") == ask.reached(server, "soon.a") == {"new.a"}
    assert server.query('{ dataset(namespace: "db", name: "old") { name } }')["dataset"] is None
    assert server.query(ANNOTATE)["annotateField"]["tags"] == [{"key": "x"}]
    assert server.status()["failedEvents"] == len(wrong)
    assert server.cli("set-aside", "list").stdout.count("seconds ahead of its arrival") == len(wrong)


def test_maintenance_goes_by_the_arrival_even_after_the_date_has_come(start_server, tmp_path):
    first = start_server()
    folder = first.settings.data_dir
    first.send(
        [
            ol.write("load", "t", {"a": "old.a"}, at=9),
            *(ol.write("load", "t", {"a": "new.a"}, at=at) for at in range(4)),
        ]
    )
    first.stop()
    with closing(sqlite3.connect(folder / "journal.sqlite")) as journal, journal:
        journal.execute("UPDATE events SET received = 0, checksum = NULL WHERE position = 1")
    assert run("rebuild", "--data-dir", folder).stdout == "Replayed 5 events; 1 were set aside.\n"
    assert run("backup", tmp_path / "backup", "--data-dir", folder).exit_code == 0
    assert run("restore", tmp_path / "backup", "--data-dir", tmp_path / "restored").exit_code == 0

    server = start_server(data_dir=tmp_path / "restored")
    assert ask.reached(server, "t.a") == {"new.a"}
    retried = server.cli("set-aside", "retry", 1)
    assert retried.exit_code == 1 and "--max-clock-skew" in retried.stdout
    assert server.cli("set-aside", "dismiss", 1).exit_code == 0
    server.stop()
    assert "Removed 1 run" in run("prune", "--before", "1d", *storage_of(server)).stdout
    assert_equals_a_clean_replay(*storage_of(server))
    assert '"old"' in run("export-events", "--data-dir", tmp_path / "restored").stdout


def test_with_the_check_off_a_retry_projects_it(start_server):
    strict = start_server()
    strict.send([WRONG, RIGHT, NOTE])
    strict.stop()
    lenient = start_server(data_dir=strict.settings.data_dir, max_clock_skew=0)
    lenient.service.catch_up(60)
    assert lenient.cli("set-aside", "retry", "--all").stdout == "Projected 2 events.\n"
    assert ask.reached(lenient, "t.a") == {"old.a"}
    lenient.stop()
    assert_equals_a_clean_replay(*storage_of(lenient), env={"GRAPH_LINEAGE_MAX_CLOCK_SKEW": "0"})

    # The note is in the graph now, and one that follows it would be set aside.
    [error] = start_server(data_dir=strict.settings.data_dir).errors(ANNOTATE)
    assert "must follow an earlier one, so its eventTime 2262-03-01" in error["message"]
