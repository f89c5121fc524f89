"""`check --sql` of a migration, against tables and grants that another tool has sent."""

import json

import pytest

from tests.support.events import define, grant

NAMESPACE = "postgres://db:5432"
VIEW = "create view mart.leak as select id, ssn from core.people;"
SWAP = "alter table core.people rename to old; create view core.people as select * from core.old;"


@pytest.fixture
def check(embedded_server, tmp_path):
    people = (NAMESPACE, "shop.core.people")
    readers = [*grant("analyst", visible=["id"]), *grant("hr", visible=["*"])]
    lineage = {"ssn": (people, "ssn")}
    embedded_server.send(
        [
            define(people, fields=["id", "ssn"], tags=readers),
            define((NAMESPACE, "shop.mart.payroll"), lineage, fields=["ssn"], tags=grant("hr", visible=["*"])),
        ]
    )

    def run(sql, *flags, database="shop"):
        (path := tmp_path / "change.sql").write_text(sql)
        names = "--namespace", NAMESPACE, *(("--database", database) if database else ())
        return embedded_server.cli("check", "--sql", path, "--format", "json", *names, *flags)

    return run


def test_grants(check):
    for sql, exposed in {
        f"{VIEW} grant insert, select on table mart.leak to Analyst, hr": {("analyst", "shop.mart.leak")},
        f"{VIEW} grant all on mart.leak to analyst; revoke select on mart.leak from analyst": set(),
        "do $$ begin grant select on all tables in schema mart to public; end $$": {
            ("analyst", "shop.mart.payroll"),
            ("public", "shop.mart.payroll"),
        },
        "revoke all on core.people from hr; grant select (id) on core.people to hr": {("hr", "shop.mart.payroll")},
        f"{SWAP} grant select on core.people to hr": set(),
        f"{SWAP} grant select on core.people to analyst": {("analyst", "shop.core.people")},
    }.items():
        result = check(sql, "--strict")
        found = {(it["role"], it["exposed"]["dataset"]) for it in json.loads(result.stdout)["newExposures"]}
        assert (found, result.exit_code) == (exposed, bool(exposed)), sql


def test_schemas_and_what_cannot_be_applied(check):
    for sql in ("drop schema core cascade", "alter schema core rename to base"):
        assert [it["dataset"]["name"] for it in json.loads(check(sql).stdout)["breaks"]] == ["shop.mart.payroll"]
    for sql in ("drop table core.peeple", "drop schema kore", "grant hr to analyst", "grant select on nothing to hr"):
        result = check(sql, "--strict")
        report = json.loads(result.stdout)
        assert result.exit_code == 1 and not report["complete"] and "not applied" in report["notes"][0], sql
    for sql in ("drop table core.people", "drop schema core", "alter table core.people drop ssn", VIEW):
        result = check(sql, database=None)
        assert (result.exit_code, result.stdout) == (1, "") and "check --database" in result.stderr, sql
    assert "check --namespace" in check("drop table core.people", "--namespace", "postgres://other:5432").stderr


def test_a_mistyped_change_does_not_pass(check):
    for sql, reason in {
        "alter table core.people drop column snn": "shop.core.people has no column snn",
        "alter table core.people drop colum ssn": "shop.core.people has no column colum",
        "alter table core.people rename snn to tax_id": "shop.core.people has no column snn",
        "alter table core.people alter snn type int": "shop.core.people has no column snn",
        "alter table core.peeple alter ssn type int": "it changes a table that neither the graph nor the files have",
        "alter table core.people DORP ssn": "DORP is no known part of an ALTER or a DROP",
        "alter table core.people add x int, dorp column ssn": "dorp is no known part of an ALTER or a DROP",
        "do $$ begin alter tabel core.people drop ssn; end $$": "tabel is no known part of an ALTER or a DROP",
        "drop tabel core.people": "tabel is no known part of an ALTER or a DROP",
    }.items():
        result = check(sql, "--strict")
        report = json.loads(result.stdout)
        assert (result.exit_code, report["complete"]) == (1, False), sql
        assert report["notes"] == [f"change.sql:1: not applied: {reason}"]
    sound = """alter table core.people add x int, add y int; alter table core.people rename x to z;
        alter table core.people alter z type text, alter id set not null, drop y, enable row level security;
        alter table core.people owner to hr; drop function f; alter role hr set work_mem = '1GB'"""
    assert check(sound, "--strict").exit_code == 0


@pytest.mark.slow
def test_imported_grants_do_not_look_new(embedded_server, tmp_path):
    (path := tmp_path / "schema.sql").write_text(
        f"create table core.people (id int, ssn text); {VIEW}"
        "grant select (id) on core.people to analyst; grant select on mart.leak to analyst;"
    )
    assert embedded_server.cli("import-sql", path, "--namespace", NAMESPACE).exit_code == 0
    result = embedded_server.cli("check", "--sql", path, "--namespace", NAMESPACE, "--strict")
    assert result.exit_code == 0 and "not applied (and 1 more): the graph has no grants" in result.stdout
