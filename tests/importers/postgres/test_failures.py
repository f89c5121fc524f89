"""Wrong addresses, outages and locks. No message has the password."""

import subprocess
import sys
import types

import pytest
from click.testing import CliRunner

from graph_lineage.cli.main import main
from graph_lineage.importers.postgres.address import Address
from graph_lineage.importers.postgres.reading import read_database
from tests.support.servers import PATIENCE, wait_until


def run(*arguments, env=None):
    return CliRunner().invoke(main, ["import-postgres", "--output", "-", *arguments], env=env, catch_exceptions=False)


def test_the_password_is_in_no_event_or_message(database):
    password, port = database.password, database.server.port
    database.run(f"CREATE VIEW remote AS SELECT 'host=db password={password}' AS link")
    database.run(f"COMMENT ON VIEW remote IS 'From {database.dsn}'")
    at, keywords = f"127.0.0.1:{port}", f"host=127.0.0.1 port={port} user=importer"
    for done in (
        run(database.dsn),
        run(f"postgres://importer@{at}/shop?password={password}"),
        run(f"{keywords} dbname=shop", env={"PGPASSWORD": password}),
        run(env={"GRAPH_LINEAGE_DSN": f"{keywords} dbname=shop password='{password}'"}),
    ):
        assert done.exit_code == 0 and f'"namespace":"{database.namespace}"' in done.stdout, done.output
        assert "shop.public.remote" in done.stdout and password not in done.output
    for arguments, cause in (
        ([f"postgresql://importer:{password}x@{at}/shop"], "password authentication failed"),
        ([f"postgresql://importer:{password}x@{at}/shop", "--every", "1s"], "password authentication failed"),
        ([f"postgresql://importer:{password}@{at}/{password}"], "does not exist"),
        ([f"postgresql://importer:a@{password}@{at}/shop"], "percent-encoded"),
        ([f"postgresql://importer:a/{password}@{at}/shop"], "percent-encoded"),
        ([f"postgresql://importer:%{password}%zz@{at}/shop"], "percent-encoded"),
        ([f"postgresql://127.0.0.1:{password}/shop"], "DSN must be"),
        ([f"postgresql+psycopg://importer:{password}@{at}/shop?sslmode=disable"], "DSN must be"),
        ([f"{keywords} password=a {password}"], "DSN must be"),
        ([f"{keywords} dbname= password={password}"], "DSN must be"),
        ([f"{keywords} password='{password}"], "DSN must be"),
        ([f"{keywords} password={password} sslmode=maybe"], "sslmode"),
        ([*keywords.split(), f"password={password}"], "in quotes"),
        (["--every", database.dsn], "an interval"),
        ([database.dsn, "--every", "0s"], "an interval"),
        ([database.dsn, "--namespace", database.dsn], "no user or password"),
    ):
        done = run(*arguments)
        assert done.exit_code and not done.stdout and password not in done.stderr, arguments
        assert cause in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("dsn", "host", "namespace"),
    [
        ("postgresql://db.example/shop", "db.example", "postgres://db.example:5432"),
        ("postgresql://one:6432,two:5432/shop", "two", "postgres://one:6432"),
        ("postgresql://[::1]/shop", "::1", "postgres://[::1]:5432"),
        ("dbname=shop", "/var/run/postgresql", "postgres://localhost:5432"),
    ],
)
def test_the_namespace_is_openlineages(dsn, host, namespace):
    assert Address(dsn).namespace(types.SimpleNamespace(host=host, port=5432)) == namespace


def test_without_psycopg_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "graph_lineage.importers.postgres.address")
    done = run("dbname=shop")
    assert done.exit_code == 1 and "needs the `postgres` extra" in done.stderr


def test_a_locked_view_is_named_and_nothing_is_sent(database):
    database.run("CREATE TABLE t (x int); CREATE VIEW v AS TABLE t")
    with database.connection.transaction():
        database.run("LOCK t")
        done = run(f"{database.dsn}?options=-clock_timeout%3D50")
    assert done.exit_code == 1 and not done.stdout and "public.v" in done.stderr


def test_it_holds_no_locks_between_views_and_starts_again_if_one_is_dropped(database):
    database.run(
        "CREATE TABLE t (x int); CREATE VIEW v1 AS TABLE t; CREATE VIEW v2 AS TABLE t; SET lock_timeout = '5s'"
    )

    def dropping(views):
        yield views[0]
        if len(views) == 2:
            database.run("DROP TABLE t CASCADE; CREATE VIEW v3 AS SELECT 1 AS x")
        yield from views[1:]

    relations = read_database(Address(database.dsn), dropping).catalog.relations.values()
    assert [each.name for each in relations if each.is_imported] == ["v3"]


def test_every_outlasts_an_outage_and_stops_on_sigterm(database, embedded_server, tmp_path):
    def readers():
        tables = embedded_server.query("{ datasets { items { grants { role } } } }")["datasets"]["items"]
        return [grant["role"] for table in tables for grant in table["grants"]]

    database.run("CREATE TABLE t (x int)")
    log, flags = tmp_path / "log", ["--every", "1s", "--url", embedded_server.url]
    with log.open("wb") as output:
        command = [sys.executable, "-m", "graph_lineage", "import-postgres", database.dsn, *flags]
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        wait_until(lambda: readers() == ["lineage"], "the first import")
        database.run("GRANT SELECT ON t TO importer")
        database.server.stop()
        try:
            wait_until(lambda: "The import failed" in log.read_text(), "a failure")
        finally:
            database.server.start()
        failures = log.read_text().count("The import failed")
        wait_until(lambda: "Imported" in log.read_text().split("The import failed", failures)[-1], "the next import")
        assert sorted(readers()) == ["importer", "lineage"]
        process.terminate()
        assert process.wait(PATIENCE) == 0
    finally:
        process.kill()
        process.wait()
    assert database.password not in log.read_text() and "Traceback" not in log.read_text()
