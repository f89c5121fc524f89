from datetime import UTC, datetime, timedelta

import pytest

from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import FOREVER
from graph_lineage.openlineage.notes import note_event
from tests.services.access.asking import tagged
from tests.support.events import define, field_ref, tag

NOTES = "tags { key source } properties"
ANNOTATE = f"""mutation($field: FieldRef!, $add: [String!], $remove: [String!], $properties: JSON) {{
  annotateField(field: $field, addTags: $add, removeTags: $remove, properties: $properties) {{ {NOTES} }} }}"""
EVENTS = [define("people", fields=["email"], tags=[tag("pii", field="email")]), define("copy", {"to": "people.email"})]


def annotate(server, **changes):
    return server.query(ANNOTATE, field=field_ref("people.EMAIL"), **changes)["annotateField"]


def assert_annotated(server):
    field = server.query(f'{{ field(namespace: "db", dataset: "people", field: "email") {{ {NOTES} }} }}')["field"]
    assert field == {
        "tags": [{"key": "pii", "source": "TESTS"}, {"key": "gdpr", "source": "USER"}],
        "properties": {"steward": "Privacy Office", "retention": {"days": 30}, "token": "***"},
    }
    assert tagged(server, "gdpr") == {"people.email": {None}, "copy.to": {"people.email"}}
    assert tagged(server, "gdpr", inherited=False) == {"people.email": {None}}
    assert tagged(server, "pii", value="false") == tagged(server, "draft") == {}
    for text, hits in (("gdpr", 1), ("privacy off", 1), ("steward", 1), ("draft", 0)):
        found = server.query("query($text: String!) { search(text: $text) { ... on Field { name } } }", text=text)
        assert found["search"] == [{"name": "email"}] * hits


def test_notes_merge_and_survive_a_definition_a_rebuild_and_an_export(embedded_server, start_server):
    server, data_dir = embedded_server, embedded_server.settings.data_dir
    server.send(EVENTS)
    annotate(server, add=["gdpr", "draft"], properties={"steward": "nobody", "old": 1, "token": "hunter2"})
    annotate(server, remove=["gdpr"], properties={"retention": {"days": 30}})
    noted = annotate(
        server, add=["gdpr"], remove=["draft", "pii"], properties={"steward": "Privacy Office", "old": None}
    )
    assert [it["key"] for it in noted["tags"]] == ["pii", "gdpr"]
    server.send(EVENTS[0] | {"eventTime": (datetime.now(UTC) + timedelta(hours=1)).isoformat()})
    assert_annotated(server)

    server.stop()
    exported = server.cli("export-events", "--data-dir", data_dir).stdout
    assert "hunter2" not in exported
    assert server.cli("rebuild", "--data-dir", data_dir).exit_code == 0
    assert_annotated(start_server(data_dir=data_dir))
    elsewhere = start_server()
    assert elsewhere.cli("ingest", "-", input="\n".join(reversed(exported.splitlines()))).exit_code == 0
    assert_annotated(elsewhere)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"add": [" "]}, "from 1 to 256 characters"),
        ({"add": ["a"], "remove": ["a"]}, "both added and removed"),
        ({"add": ["acl.role.analyst"]}, "only producers state"),
        ({"properties": ["a"]}, "must be an object"),
        ({"properties": {"a": "x" * 70_000}}, "at most 64 kB"),
        ({"add": ["a"]}, "no dataset 'people'"),
    ],
)
def test_a_bad_annotation_is_refused_with_its_cause(demo_server, changes, cause):
    [error] = demo_server.errors(ANNOTATE, field=field_ref("people.email"), **changes)
    assert cause in error["message"]


def test_a_note_from_the_end_of_time_gives_a_clear_error(start_server):
    embedded_server = start_server(max_clock_skew=0)
    embedded_server.send([*EVENTS, note_event(DatasetName("db", "people"), "email", FOREVER - 1, ["x"])])
    [error] = embedded_server.errors(ANNOTATE, field=field_ref("people.email"), add=["y"])
    assert "last possible time" in error["message"]
