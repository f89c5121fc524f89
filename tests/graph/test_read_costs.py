"""Pages, counts and searches read little more than their answers need."""

from collections import Counter

import pytest

from graph_lineage.graph import search
from graph_lineage.graph.read_pages import DatasetFilter, count_datasets, list_datasets
from graph_lineage.model.words import Words
from tests.support.events import define


class CountingReads:
    """Counts the rows of each statement, and keeps its last parameters."""

    def __init__(self, reads):
        self._reads, self.time_left = reads, reads.time_left
        self.rows, self.parameters = Counter(), {}

    def read(self, statement, /, **parameters):
        rows = self._reads.read(statement, **parameters)
        self.rows[statement] += len(rows)
        self.parameters[statement] = parameters
        return rows


def counted(server):
    session = server.service.reader.session()
    reads = CountingReads(session)
    return session.through(lambda _: reads), reads


def test_a_page_skips_the_other_names_of_a_dataset_and_still_lists_it_once(server):
    folders = [define(("s3://lake", f"clicks/{day:02}"), symlinks=[("web", "clicks")]) for day in range(30)]
    server.send([*folders, define("first"), define(("s3://lake", "last")), define(("s3://lake\x01x", "other"))])

    def pages(wanted, size):
        session, reads = counted(server)
        found = [list_datasets(session, wanted, size)]
        while found[-1].next:
            found.append(list_datasets(session, wanted, size, found[-1].next))
        names = [view.name.name for page in found for view in page.items]
        assert count_datasets(session, wanted) == len(names)
        assert sum(rows for name, rows in reads.rows.items() if name.startswith("read/list_")) < 25
        return names

    for size in (1, 5):
        assert sorted(pages(DatasetFilter(), size)) == ["clicks", "first", "last", "other"]
        assert pages(DatasetFilter(words=Words.of("clicks")), size) == ["clicks"]
        assert pages(DatasetFilter(namespace="s3://lake"), size) == ["clicks", "last"]
        assert pages(DatasetFilter(namespace="nowhere"), size) == []


@pytest.mark.parametrize("engine", ["embedded"])
def test_a_search_for_several_words_starts_from_a_rare_one(server, monkeypatch):
    monkeypatch.setattr(search, "_FEW_FIELDS", 20)
    server.send(define(name, fields=[f"customer_id_{n}" for n in range(15)] + ["note"]) for name in ("ads", "orders"))
    session, reads = counted(server)
    assert [hit.label for hit in search.search(session, "customer_id ads", 1)] == ["ads.customer_id_0"]
    assert reads.parameters["read/search_field_words"]["part"] == "ads"
    assert [hit.label for hit in search.search(session, "note ads", 5)] == ["ads.note"]
    assert reads.parameters["read/search_field_words"]["part"] == "note"
