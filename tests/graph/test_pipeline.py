"""Statements that the writer does not wait for are still one transaction, in order."""

from contextlib import closing

import pytest
from neo4j.exceptions import ConstraintError

from graph_lineage.graph import meta
from graph_lineage.server.opening import open_engine
from graph_lineage.settings import Settings


@pytest.fixture
def graph(neo4j_database):
    with closing(open_engine(Settings(**neo4j_database.settings))) as engine:
        meta.prepare(engine)
        yield engine


def create(execute, name):
    execute("write/create_documents", rows=[{"id": name, "json": "{}"}])


def test_a_read_sees_the_writes_before_it(graph):
    with graph.transaction() as execute:
        create(execute, "a")
        assert execute("read/stored_documents", ids=["a", "b"]) == [["a"]]
    assert graph.read("read/documents", {"ids": ["a"]}) == [["a", "{}"]]


@pytest.mark.parametrize("then_reads", [False, True])
def test_a_write_that_fails_is_raised_as_itself_and_nothing_is_stored(graph, then_reads):
    with pytest.raises(ConstraintError), graph.transaction() as execute:
        for name in "aab":
            create(execute, name)
        if then_reads:
            execute("read/stored_documents", ids=["a"])
    assert graph.read("read/documents", {"ids": ["a", "b"]}) == []


def test_a_fault_of_the_writer_stores_nothing_that_it_had_sent(graph):
    with pytest.raises(KeyError), graph.transaction() as execute:
        create(execute, "a")
        raise KeyError
    assert graph.read("read/documents", {"ids": ["a"]}) == []
