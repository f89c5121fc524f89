"""The figures that are kept between writes equal those that a new reader works out, and cost only what was touched."""

import os
import random

import pytest

from graph_lineage.graph import materialized
from graph_lineage.graph.reader import Reader
from graph_lineage.model.errors import TimedOut
from graph_lineage.model.time import NOW
from graph_lineage.model.words import NO_WORDS
from graph_lineage.services.access.exposure_counts import exposures_by_role
from graph_lineage.services.access.tagged_fields import TagQuestion, tagged_fields
from graph_lineage.services.lineage.gap_ranking import rank_gaps
from graph_lineage.services.lineage.summaries import coverage, most_depended_on
from tests.support import events as ol

SEEDS = range(int(os.environ.get("GRAPH_LINEAGE_TEST_SEEDS", 1)))
TABLES, COLUMNS, ROLES = 14, ["x", "y", "z"], ["analyst", "support"]
PII = TagQuestion("pii", None, NOW, inherited=True)


def set_group_size(monkeypatch, size):
    for name in ("_SMALLEST_GROUP", "_SMALLEST_GROUP_OF_SCANS", "_LARGEST_GROUP"):
        monkeypatch.setattr(materialized, name, size)


@pytest.fixture(autouse=True)
def groups_of_one(monkeypatch):
    """So that no dataset is worked out again only because its neighbour in a group is."""
    set_group_size(monkeypatch, 1)


def figures(session):
    gaps = rank_gaps(session, NOW, None, NO_WORDS, 1000, None)[0].items
    return {
        "coverage": coverage(session),
        "depended on": [(it.field.label, *it[1:]) for it in most_depended_on(session, "", 1000)],
        "gaps": [(it.spot.dataset.name, it.datasets, it.fields) for it in gaps],
        "exposures": exposures_by_role(session, NOW, ["pii"]),
        "tagged": [it.label for it in tagged_fields(session, PII, NO_WORDS, 1000, None)[0].items],
    }


class Estate:
    """Tables in a loose chain, so that most events are far from most of them."""

    def __init__(self, seed):
        self.random, self.runs = random.Random(seed), []

    def start(self):
        return [kind(number, 0) for number in range(TABLES) for kind in (self.grants, self.load)]

    def step(self, hour):
        kinds = [self.load, self.repeat, self.fail, self.bare, self.grants, self.empty, self.alias, self.virtual]
        (kind,) = self.random.choices([*kinds, self.rename, self.stream], weights=[4, 5, 2, 2, 3, 2, 0.5, 1, 0.5, 2])
        return kind(self.random.randrange(TABLES), hour if self.random.random() < 0.8 else self.random.uniform(0, hour))

    def near(self, number):
        return f"t{(number - self.random.randint(1, 2)) % TABLES}"

    def columns(self, number):
        source = self.near(number)
        return {it: f"{source}.{self.random.choice([it, it, 'x', 'w'])}" for it in self.random.sample(COLUMNS, 2)}

    def load(self, number, hour):
        self.runs.append(ol.write(f"load{number}", f"t{number}", self.columns(number), at=hour))
        return self.runs[-1]

    def bare(self, number, hour):
        job = self.random.choice(["load", "copy"])
        self.runs.append(ol.write(f"{job}{number}", f"t{number}", inputs=[self.near(number)], at=hour))
        return self.runs[-1]

    def stream(self, _, hour):
        source, facets = f"t{self.random.randrange(TABLES)}", {"jobType": ol.facet(processingType="STREAMING")}
        return ol.run_event("flow", "RUNNING", run="flow", inputs=[source], outputs=["t0"], job_facets=facets, at=hour)

    def repeat(self, _, hour):
        self.runs.append(
            self.random.choice(self.runs) | {"eventTime": ol.time(hour), "run": {"runId": ol.run_id(hour)}}
        )
        return self.runs[-1]

    def fail(self, _, hour):
        run = self.random.choice(self.runs)
        return ol.run_event(run["job"]["name"], "FAIL", run=run["run"]["runId"], at=hour)

    def grants(self, number, hour):
        fields = self.random.choice([COLUMNS, COLUMNS[:2], [*COLUMNS, "w"], None])
        tags = [ol.tag("pii", field="y")] * (self.random.random() < 0.3)
        for role in self.random.sample([*ROLES, f"role{hour}"], self.random.randint(0, 2)):
            tags += ol.grant(role, visible=self.random.choice([["*"], COLUMNS, COLUMNS[1:]]))
        return ol.define(f"t{number}", fields=fields, tags=tags, at=hour)

    def empty(self, number, hour):
        return ol.write("clean", f"t{number}", lifecycle=self.random.choice(["DROP", "TRUNCATE"]), at=hour)

    def alias(self, number, hour):
        return ol.define(f"t{number}", symlinks=[self.random.choice([f"a{number}", self.near(number)])], at=hour)

    def virtual(self, number, hour):
        table = ol.facet(datasetType="TABLE")
        return ol.define(f"t{number}", self.columns(number), producer=ol.ACL_PRODUCER, datasetType=table, at=hour)

    def rename(self, number, hour):
        return ol.write("swap", f"t{number}", renamed_from=self.near(number), at=hour)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow(engine="embedded")
def test_after_each_event_the_kept_figures_are_those_of_a_new_reader(server, seed, monkeypatch):
    estate, seen = Estate(seed), set()
    server.send(estate.start())
    for hour in range(1, 30 if len(SEEDS) > 1 else 10):
        event = estate.step(hour)
        server.send(event)
        kept = figures(server.service.session())
        with monkeypatch.context() as patch:
            set_group_size(patch, 1000)  # A new reader works out everything, and one group takes far fewer reads.
            assert kept == figures(Reader(server.service.engine).session()), event
        seen.add(repr(kept))
    assert server.status()["failedEvents"] == 0
    assert len(seen) > 3, "the events must change the figures"


def leak(number, **details):
    return ol.write(f"copy{number}", f"open{number}", {"x": f"secret{number}.x"}, keys=["hub.id"], **details)


@pytest.fixture
def leaks(server):
    for number in range(4):
        secret = ol.define(f"secret{number}", fields=["x"], tags=ol.grant("clerk", masked=["x"]))
        server.send(
            [secret, ol.define(f"open{number}", fields=["x"], tags=ol.grant("clerk", visible=["x"])), leak(number)]
        )
    return server


def count(session):
    return exposures_by_role(session, NOW, [])["clerk"].kinds.total()


@pytest.fixture
def searched(monkeypatch):
    """The number of datasets in each search."""
    sizes, recorded = [], materialized._searched
    monkeypatch.setattr(materialized, "_searched", lambda *given: sizes.append(len(given[1])) or recorded(*given))
    return sizes


@pytest.mark.parametrize("engine", ["embedded"])
def test_an_event_costs_only_the_searches_that_reached_it(leaks, searched):
    assert (count(leaks.service.session()), sum(searched)) == (4, 8)
    searched.clear()
    leaks.send(ol.write("copy0", "open0", {"x": "weather.x"}, keys=["hub.id"], at=1))
    assert (count(leaks.service.session()), sum(searched)) == (3, 2)


@pytest.mark.parametrize("engine", ["embedded"])
def test_a_repeated_run_costs_no_search(leaks, searched):
    leaks.send(ol.define("secret0", fields=["x"], tags=[ol.tag("pii", field="x")], at=1))
    before = figures(leaks.service.session())
    searched.clear()
    leaks.send([leak(number, at=2) for number in range(4)])
    assert (figures(leaks.service.session()), before["tagged"], searched) == (before, ["open0.x", "secret0.x"], [])


@pytest.mark.parametrize("engine", ["embedded"])
def test_idle_time_does_the_work_of_the_next_query_and_yields_to_it(leaks, searched):
    count(leaks.service.session())
    leaks.send([ol.write(f"copy{it}", f"open{it}", {"x": "weather.x"}, keys=["hub.id"], at=1) for it in range(2)])
    searched.clear()
    with pytest.raises(TimedOut):
        materialized.update_all(leaks.service.reader.background_session(lambda: len(searched) < 2))
    assert sum(searched) == 2
    materialized.update_all(leaks.service.reader.background_session(lambda: True))
    assert sum(searched) == 5, "the one that was cut short is made again"
    assert (count(leaks.service.session()), sum(searched)) == (2, 5)


@pytest.mark.parametrize("engine", ["embedded"])
def test_a_repeated_run_that_writes_a_removed_column_exposes_it_again(server):
    def define_open(fields, at):
        return ol.define("open", fields=fields, tags=ol.grant("clerk", visible=["*"]), at=at)

    def load(at):
        return ol.write("copy", "open", {"x": "secret.x"}, at=at)

    secret = ol.define("secret", fields=["x"], tags=ol.grant("clerk", masked=["x"]))
    server.send([secret, define_open(["id", "x"], 0), load(1), define_open(["id"], 2)])
    assert count(server.service.session()) == 0
    server.send(load(3))
    assert count(server.service.session()) == 1


@pytest.mark.parametrize("engine", ["embedded"])
def test_many_small_views_do_not_displace_a_large_one(leaks, searched):
    count(session := leaks.service.session())
    for number in range(materialized.MOST_VIEWS + 2):
        tagged_fields(session, PII._replace(key=f"tag{number}"), NO_WORDS, 1, None)
    assert len(session.views) == materialized.MOST_VIEWS
    searched.clear()
    leaks.send(ol.define("elsewhere"))
    assert (count(leaks.service.session()), searched) == (4, [])


@pytest.mark.parametrize("engine", ["embedded"])
def test_a_query_that_runs_out_of_time_leaves_its_work_to_the_next(leaks, searched):
    def time_left():
        if len(searched) > 5:
            raise TimedOut("late")

    session = leaks.service.session()
    session.time_left = time_left
    with pytest.raises(TimedOut):
        count(session)
    assert len(searched) < 8
    assert (count(leaks.service.session()), sum(searched)) == (4, 9)


@pytest.mark.parametrize("engine", ["embedded"])
@pytest.mark.parametrize(("written", "other"), [("a", "b"), ("b", "a")])
def test_a_gap_under_either_name_follows_what_lies_far_behind_it(server, written, other):
    chain = [ol.write(f"job{it}", f"t{it + 1}", {"x": f"t{it}.x"}) for it in range(3)]
    gap = ol.write("load", written, inputs=["raw"], fields=["x"])
    server.send([gap, ol.define("a", symlinks=["b"]), ol.write("first", "t0", {"x": f"{other}.x"}), *chain])
    assert [it[1:] for it in figures(server.service.session())["gaps"]] == [(5, 5)]
    server.send(ol.write("last", "t4", {"x": "t3.x"}))
    assert [it[1:] for it in figures(server.service.session())["gaps"]] == [(6, 6)]


def test_a_retraction_starts_them_again(leaks):
    leaks.send(ol.write("stray", "forged", run="forged"))
    assert coverage(leaks.service.session())["db"].datasets == 10
    assert "Retracted" in leaks.cli("retract", "--run", "forged", "--reason", "forged").stdout
    leaks.settle()
    assert coverage(leaks.service.session())["db"].datasets == 9
