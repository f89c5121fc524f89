"""Journals and backups as releases wrote them. If this fails, add a migration: never make such a file again."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from graph_lineage.journal.opening import open_existing, open_journal
from graph_lineage.journal.sqlite import FILE_NAME
from graph_lineage.model.errors import LineageError, NewerFormat
from tests.journal.events import wide_run
from tests.maintenance import frozen
from tests.ops.helpers import run


def pragma(folder, text):
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        return database.execute(f"PRAGMA {text}").fetchone()


def test_format_1_is_read_as_it_is_and_migrated_by_a_server(tmp_path):
    folder = frozen.unpack(tmp_path)
    with closing(open_existing(folder)) as journal:
        before = journal.id, list(journal.entries()), journal.list_set_aside()
    assert run("backup", tmp_path / "backup", "--data-dir", folder).stdout.startswith("Backed up 26 events")
    assert pragma(folder, "user_version") == (1,)
    assert {(entry.sender, entry.damage) for entry in before[1]} == {("", "")}
    with closing(open_journal(folder)) as journal:
        assert (journal.id, list(journal.entries()), journal.list_set_aside()) == before
        journal.append([wide_run(1, sender="spark")])
        assert journal.entry(27).sender == "spark"
    assert pragma(folder, "user_version") == (2,)


@pytest.mark.parametrize(("version", "senders"), [(1, [""] * 26), (2, [""] * 26 + ["spark", "airflow"])])
def test_a_frozen_backup_is_restored(tmp_path, version, senders):
    backup, folder = tmp_path / "backup", tmp_path / "restored"
    backup.write_bytes(gzip.decompress(Path(__file__).with_name(f"backup-{version}.gz").read_bytes()))
    assert run("restore", backup, "--data-dir", folder).stdout.startswith(f"Restored {len(senders)} events")
    assert "dashboard" in run("keys", "list", "--data-dir", folder).stdout
    with closing(open_existing(folder)) as journal:
        assert [entry.sender for entry in journal.entries() if entry.intact_body()] == senders
        assert (journal.id[:4], journal.count_set_aside()) == ("5c35", 1)


def test_a_frozen_journal_of_format_2_opens(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(gzip.decompress(Path(__file__).with_name("journal-2.gz").read_bytes()))
    with closing(open_journal(tmp_path)) as journal:
        assert [entry.sender for entry in journal.entries() if entry.intact_body()][-3:] == ["", "spark", "airflow"]


def test_a_newer_journal_is_refused_by_name_and_left_alone(tmp_path):
    open_journal(tmp_path).close()
    pragma(tmp_path, "user_version = 99")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(NewerFormat, match=r"journal.*format version 99"):
        open_journal(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_a_file_that_is_no_journal_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_text("not a database, " * 100)
    with pytest.raises(LineageError, match="cannot be opened"):
        open_journal(tmp_path)
