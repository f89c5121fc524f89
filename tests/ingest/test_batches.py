"""What one transaction has to hold is bounded, also where small events grant much."""

import time

from graph_lineage.graph.writer import Writer
from graph_lineage.ingest import projection, projector


def table(number):
    tags = [{"key": f"acl.role.r{role}", "value": "select"} for role in range(4)]
    tags += [tag | {"value": "visible", "field": "*"} for tag in tags]
    facets = {"schema": {"fields": [{"name": name} for name in "abcde"]}, "tags": {"tags": tags}}
    dataset = {"namespace": "db", "name": f"t{number}", "facets": facets}
    return {"eventTime": "2026-03-02T10:00:00Z", "producer": "test", "dataset": dataset}


def test_grants_of_whole_tables_are_written_in_parts(embedded_server, monkeypatch):
    sizes, write = [], Writer.write
    monkeypatch.setattr(projection, "_MOST_GRANTED_FIELDS", 3 * 4 * 5)
    monkeypatch.setattr(
        Writer, "write", lambda it, events, *rest: sizes.append(len(events)) or write(it, events, *rest)
    )
    embedded_server.send(map(table, range(10)))
    assert max(sizes) <= 3
    tables = embedded_server.query("{ datasets { items { grants { role } } } }")["datasets"]["items"]
    assert [len(each["grants"]) for each in tables] == [4] * 10


def test_a_burst_is_one_batch_and_a_query_does_not_wait_for_its_end(embedded_server, monkeypatch):
    service, sizes, write = embedded_server.service, [], Writer.write
    embedded_server.send([table(0)])
    monkeypatch.setattr(projector, "_GATHER_SECONDS", 60)
    monkeypatch.setattr(projector, "_GATHER_BUSY_SECONDS", 60)
    monkeypatch.setattr(
        Writer, "write", lambda it, events, *rest: sizes.append(len(events)) or write(it, events, *rest)
    )
    for number in (1, 2, 3):
        service.accept([service.intake.check(table(number))]).result()
        time.sleep(0.05)
    assert embedded_server.query("{ datasets { totalCount } }")["datasets"]["totalCount"] == 4
    assert sizes == [3]
