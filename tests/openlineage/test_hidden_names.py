from contextlib import closing

import pytest
from click.testing import CliRunner

from graph_lineage.cli.main import main
from graph_lineage.journal.opening import open_journal
from graph_lineage.openlineage.naming import EventNaming, Naming
from graph_lineage.server.opening import naming_of
from graph_lineage.settings import Settings

NAMING = Naming({})


def shown(name):
    dataset, job = NAMING.dataset(name, name), NAMING.job(name, name)
    assert len({*dataset, *job}) == 1
    return job.name


@pytest.mark.parametrize(
    "template",
    [
        "prices?token={}",
        "list?x=1&page_token={}&y=2",
        "password={}/mails",
        "a/x-secret={}/b",
        "t;password=x/{}",
        "reset password: {}",
        "(select * from t where token='{}') q",
        "AccountKey={}/abc==;AccountName=z",
    ],
)
def test_names_that_differ_only_in_a_hidden_part_stay_apart(template):
    one, other = (shown(template.format(each)) for each in ("xeth", "xbtc"))
    assert one != other and "xeth" not in one and shown(one) == one


@pytest.mark.parametrize(
    "template", ["https://u:{}@h/t", "t?sig={}", "t?access_token={}&a=1", "t;Password={}", "host=h password={}"]
)
def test_a_changed_login_leaves_a_name_as_it_is_but_not_an_id(template):
    assert shown(template.format("hunter2")) == template.format("***")
    assert len({NAMING.identifier(template.format(each)) for each in "ab"}) == 2


def test_a_folder_is_kept_and_a_tag_is_no_part_of_a_partition():
    assert shown("token=eth/prices") == "token=eth/prices"
    naming = EventNaming(NAMING, ignores_case=False)
    assert len({naming.dataset("s3://b", f"a/x-secret={each}/b/dt=1") for each in "12"}) == 2


def tagged(**settings):
    return naming_of(Settings(**settings)).job("etl", "t?token=a")


def with_a_key(folder):
    name = tagged(data_dir=folder)
    with closing(open_journal(folder)):
        return name


def run(*arguments):
    assert CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False).exit_code == 0


def test_a_tag_depends_on_a_key_that_a_backup_keeps(tmp_path):
    name, stored = with_a_key(tmp_path / "one"), tmp_path / "one" / "name.key"
    run("backup", tmp_path / "backup", "--data-dir", tmp_path / "one")
    run("restore", tmp_path / "backup", "--data-dir", tmp_path / "restored")
    assert name == tagged(data_dir=tmp_path / "restored") != tagged(data_dir=tmp_path / "other")
    assert name == tagged(name_key=stored.read_text().strip()) and not stored.stat().st_mode & 0o077


def test_servers_on_postgresql_share_the_key_that_was_moved_there(tmp_path, postgres):
    name = with_a_key(tmp_path / "one")
    run("move-journal", tmp_path / "one", "--journal", postgres.uri)
    assert name == tagged(journal=postgres.uri, data_dir=tmp_path / "other")
