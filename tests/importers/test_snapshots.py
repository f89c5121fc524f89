"""What every importer gets from `deliver`, tried with one that is given its tables."""

import json
from types import SimpleNamespace

import pytest

from graph_lineage.cli import imports
from graph_lineage.importers.snapshot import INVENTORY_FACET, Snapshot, Subject
from graph_lineage.model.errors import BadInput, LineageError
from graph_lineage.model.names import JobName

NS = "postgres://db:5432"
DROP = {"lifecycleStateChange": {"lifecycleStateChange": "DROP"}}
SCOPE = JobName(NS, "import-test")


def table(name, *columns, **facets):
    schema = {"fields": [{"name": column, "type": "text"} for column in columns]}
    return {"dataset": {"namespace": NS, "name": name, "facets": {"schema": schema, **facets}}}


def ending(subject):
    named = {"namespace": subject.namespace, "name": subject.name}
    return [{"dataset": named | {"facets": DROP}} if subject.kind == "dataset" else {"job": named, "outputs": []}]


def deliver(*events, server=None, output=None, resend=False, scope=SCOPE):
    snapshot = Snapshot("import-test", scope, events, ending)
    imports.deliver(snapshot, "tables", output and str(output), resend, server.url if server else "", None)


def tables(server):
    items = server.query("{ datasets { items { name dropped fields { name } } } }")["datasets"]["items"]
    return {it["name"]: [field["name"] for field in it["fields"]] for it in items if not it["dropped"]}


def stored(server):
    return server.service.journal.last_position


def test_only_changes_are_sent_and_what_has_gone_ends(server, capsys):
    deliver(table("d.s.a", "x"), table("d.s.b", "y"), table("d.s.c", "z"), server=server)
    assert tables(server) == {"d.s.a": ["x"], "d.s.b": ["y"], "d.s.c": ["z"]}
    before = stored(server)

    deliver(table("d.s.c", "z"), table("d.s.a", "x"), table("d.s.b", "y"), server=server)
    assert stored(server) == before

    deliver(table("d.s.a", "x", "w"), table("d.s.c", "z"), server=server)
    assert tables(server) == {"d.s.a": ["x", "w"], "d.s.c": ["z"]}

    deliver(table("d.s.a", "x"), table("d.s.b", "y"), table("d.s.c", "z"), server=server)
    assert tables(server) == {"d.s.a": ["x"], "d.s.b": ["y"], "d.s.c": ["z"]}
    assert [line.rpartition(": ")[2] for line in capsys.readouterr().out.splitlines()] == [
        "3 new or changed, 0 gone, 0 unchanged.",
        "nothing has changed.",
        "1 new or changed, 1 gone, 1 unchanged.",
        "2 new or changed, 0 gone, 1 unchanged.",
    ]


def test_sql_is_read_with_the_schemas_that_come_before_it(embedded_server):
    job = {
        "job": {"namespace": NS, "name": "copy", "facets": {"sql": {"query": "CREATE VIEW s.v AS SELECT * FROM s.a"}}},
        "inputs": [{"namespace": NS, "name": "d.s.a"}],
        "outputs": [{"namespace": NS, "name": "d.s.v"}],
    }
    deliver(table("d.s.a", "x", "y"), job, server=embedded_server)
    assert tables(embedded_server)["d.s.v"] == ["x", "y"]

    view = {"dataset": job["outputs"][0]}
    deliver(table("d.s.a", "x", "y"), view, job, server=embedded_server)
    deliver(*ending(Subject.of(view)), server=embedded_server, scope=JobName(NS, "other"))
    deliver(table("d.s.a", "x", "y"), view, job, server=embedded_server)
    query = "query($view: DatasetRef!) { datasetLineage(dataset: $view) { edges { source { name } } } }"
    assert embedded_server.query(query, view=view["dataset"])["datasetLineage"]["edges"] == [
        {"source": {"name": "d.s.a"}}
    ]


def test_names_that_look_like_secrets_and_long_inventories_are_read_back(embedded_server, capsys):
    names = ["d.s.password", "t?password=hunter2", "token", "s3://key:secret@bucket/x", "d.s.nul\0", "d.s.Ünï 'x'"]
    events = [table(name, "x") for name in names] + [table("d.s." + "long" * 500 + str(n), "x") for n in range(60)]
    deliver(*events, server=embedded_server)
    deliver(*events, server=embedded_server)
    assert capsys.readouterr().out.endswith("nothing has changed.\n")
    deliver(server=embedded_server)
    assert tables(embedded_server) == {}


def test_another_scope_ends_nothing(embedded_server):
    deliver(table("d.s.a", "x"), server=embedded_server)
    deliver(table("d.s.b", "y"), server=embedded_server, scope=JobName(NS, "other"))
    assert tables(embedded_server) == {"d.s.a": ["x"], "d.s.b": ["y"]}


def test_a_slow_clock_still_wins_and_a_table_that_others_dropped_comes_back(embedded_server, monkeypatch):
    start = imports.now() - 60_000_000
    monkeypatch.setattr(imports, "now", lambda: start)
    deliver(table("d.s.a", "x"), server=embedded_server)
    monkeypatch.setattr(imports, "now", lambda: start - 3_600_000_000)
    deliver(table("d.s.a", "y"), server=embedded_server)
    assert tables(embedded_server) == {"d.s.a": ["y"]}

    monkeypatch.undo()
    dropping = {"dataset": {"namespace": NS, "name": "d.s.a", "facets": DROP}}
    deliver(dropping, server=embedded_server, scope=JobName(NS, "other"))
    assert tables(embedded_server) == {}
    deliver(table("d.s.a", "y"), server=embedded_server)
    assert tables(embedded_server) == {"d.s.a": ["y"]}


def test_an_import_that_was_refused_halfway_is_undone_by_the_next(embedded_server):
    deliver(table("d.s.a", "x"), server=embedded_server)
    with pytest.raises(BadInput, match="a dataset has an empty name"):
        deliver(table("", "y"), server=embedded_server)
    bad = {"job": {"namespace": NS, "name": "j"}, "inputs": [{"namespace": NS, "name": ""}]}
    with pytest.raises(BadInput, match="refused j: "):
        deliver(table("d.s.a", "y"), table("d.s.b", "y"), bad, server=embedded_server)
    assert tables(embedded_server) == {"d.s.a": ["y"], "d.s.b": ["y"]}
    deliver(table("d.s.a", "x"), server=embedded_server)
    assert tables(embedded_server) == {"d.s.a": ["x"]}


def test_a_job_with_something_else_in_the_facet_is_refused(embedded_server):
    job = {"job": {**SCOPE._asdict(), "facets": {INVENTORY_FACET: {"digests": 5}}}}
    deliver(job, server=embedded_server, scope=JobName(NS, "other"))
    with pytest.raises(BadInput, match="holds no inventory"):
        deliver(table("d.s.a", "x"), server=embedded_server)


def test_a_file_holds_the_whole_state_and_every_ending(embedded_server, tmp_path, capsys):
    file = tmp_path / "events.ndjson"
    deliver(table("d.s.a", "x"), table("d.s.b", "y"), table("d.s.c", "z"), output=file)
    first = file.read_bytes()
    deliver(table("d.s.a", "x"), table("d.s.b", "y"), table("d.s.c", "z"), output=file)
    assert file.read_bytes() == first
    assert embedded_server.cli("ingest", file).exit_code == 0

    deliver(table("d.s.a", "x"), table("d.s.b", "y"), output=file)
    deliver(table("d.s.a", "x"), output=file)
    assert embedded_server.cli("ingest", file).exit_code == 0
    assert tables(embedded_server) == {"d.s.a": ["x"]}

    deliver(table("d.s.a", "x"), server=embedded_server)
    assert capsys.readouterr().out.endswith("nothing has changed.\n")


def interrupt(_):
    raise KeyboardInterrupt


def test_a_file_stays_as_it_was_if_writing_is_interrupted(tmp_path, monkeypatch):
    deliver(table("d.s.a", "x"), output=(file := tmp_path / "events"))
    before = file.read_bytes()
    monkeypatch.setattr(imports, "orjson", SimpleNamespace(loads=json.loads, dumps=interrupt))
    with pytest.raises(KeyboardInterrupt):
        deliver(table("d.s.b", "x"), output=file)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_a_file_keeps_its_permissions_and_a_first_one_that_is_interrupted_is_not_left(tmp_path, monkeypatch):
    deliver(table("d.s.a", "x"), output=(file := tmp_path / "events"))
    file.chmod(0o640)
    deliver(table("d.s.b", "x"), output=file)
    assert b"d.s.b" in file.read_bytes() and file.stat().st_mode & 0o777 == 0o640

    monkeypatch.setattr(imports, "orjson", SimpleNamespace(dumps=interrupt))
    with pytest.raises(KeyboardInterrupt):
        deliver(table("d.s.a", "x"), output=tmp_path / "other")
    assert list(tmp_path.iterdir()) == [file]


def test_standard_output_holds_only_events(capfd):
    deliver(table("d.s.a", "x"), output="-")
    output, errors = capfd.readouterr()
    assert [json.loads(line)["producer"] for line in output.splitlines()] == ["urn:graph-lineage:import-test"] * 2
    assert errors == "Imported tables to standard output: 1 new or changed, 0 gone, 0 unchanged.\n"


def test_a_file_of_something_else_is_replaced_and_a_missing_folder_is_named(tmp_path):
    file = tmp_path / "events.ndjson"
    for content in ("", "[1]\n", "not json", '{"job": 1}', json.dumps({"job": SCOPE._asdict()})):
        file.write_text(content)
        deliver(table("d.s.a", "x"), output=file)
        assert len(file.read_text().splitlines()) == 2
    with pytest.raises(LineageError, match=r"cannot write .*nowhere"):
        deliver(table("d.s.a", "x"), output=tmp_path / "nowhere" / "events.ndjson")
