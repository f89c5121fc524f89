"""A recognised event gives the very facts that translating it afresh would."""

import copy
import random
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import orjson
import pytest
from msgspec import structs

from graph_lineage.demo import demo_events
from graph_lineage.ingest.unreadable import NO_LIMITS
from graph_lineage.model.errors import BadInput, Unavailable
from graph_lineage.model.names import digest_of
from graph_lineage.openlineage import operations, wire
from graph_lineage.openlineage.decoding import parse_json
from graph_lineage.openlineage.naming import Naming
from graph_lineage.openlineage.repeats import Repeats
from graph_lineage.openlineage.shapes import Shapes
from graph_lineage.openlineage.translation import Translator
from graph_lineage.sql.script import analyse
from tests.ops.mutations import mutate
from tests.support import events as ol

DEMO = list(demo_events(datetime(2026, 3, 1, tzinfo=UTC)))[::7]
SQL = {"sql": ol.facet(query="INSERT INTO orders SELECT amount AS total FROM raw")}


def translator():
    return Translator(Naming({}), "acl.role.", analyse)


def comparable(facts):
    """With each document's id in its place."""

    def bare(dataset):
        parts = {name: getattr(dataset, name) for name in ("schema", "lineage")}
        tags = dataset.tags and (*(it and it.id for it in dataset.tags[:2]), *dataset.tags[2:])
        return structs.replace(
            dataset, tags=tags, **{name: it and (it.document.id, *it[1:]) for name, it in parts.items()}
        )

    return replace(
        facts,
        answer=None,
        inputs=list(map(bare, facts.inputs)),
        outputs=list(map(bare, facts.outputs)),
        documents={each.id for each in facts.documents},
        recall=None,
    )


def recognised(events):
    """Whether each was, after checking its facts."""
    repeats, found = Repeats(translator()), []
    for event in events:
        body = NO_LIMITS.check(event).body
        facts, afresh = repeats.translate(body), translator().translate(orjson.loads(body))
        assert comparable(facts) == comparable(afresh)
        if facts.recall and facts.documents and not (facts.script and b"dbt" in body.lower()):
            assert set(facts.recall(facts.documents[0].id)) == set(afresh.documents)
        found.append(facts.recall is not None)
    return found


def test_every_run_of_the_demo_and_the_shop_is_recognised_the_second_time(shop_events):
    events = [*DEMO, *shop_events]
    assert recognised(events * 2)[len(events) :] == ["run" in event for event in events]


def test_every_run_of_real_producers_is_recognised_the_second_time(corpus):
    events = [orjson.loads(line) for path in sorted(corpus.glob("open/*")) for line in path.read_bytes().splitlines()]
    assert recognised(events * 2)[len(events) :] == [bool(event.get("run")) for event in events]


def test_mutated_events_give_the_same_facts_the_second_time(shop_events):
    chance, accepted = random.Random(5), []
    seeds = [event for event in [*DEMO, *shop_events] if "run" in event]
    for _ in range(500):
        with suppress(BadInput):
            accepted.append(parse_json(NO_LIMITS.check(parse_json(mutate(*chance.sample(seeds, 2), chance))).body))
    assert sum(recognised(accepted * 2)) > 300


def test_what_belongs_to_one_run_does_not_make_a_new_shape():
    def run(number):
        parent = ol.facet(run={"runId": ol.run_id(number)}, job={"namespace": "dags", "name": f"dag{number}"})
        event = ol.write("load", "orders", {"total": "raw.amount"}, at=number, run_facets={"parent": parent})
        event["outputs"][0]["outputFacets"] = {"outputStatistics": ol.facet(rowCount=number)}
        event["inputs"][0]["inputFacets"] = {"quality": ol.facet(note="x" * 600 * number)} if number % 2 else None
        return event

    assert recognised(map(run, range(4))) == [False, True, True, True]


@pytest.mark.parametrize(
    "change",
    [
        lambda event: event.update(eventType="START"),
        lambda event: event.update(eventType="FAIL"),
        lambda event: event.update(producer=ol.ACL_PRODUCER),
        lambda event: event.update(inputs=event["outputs"], outputs=event["inputs"]),
        lambda event: event.update(inputs=[], outputs=event["inputs"] + event["outputs"]),
        lambda event: event["inputs"].insert(0, None),
        lambda event: event["job"].update(name="other"),
        lambda event: event["inputs"][0].update(namespace="other"),
        lambda event: event["outputs"][0].update(name=7),
        lambda event: event["outputs"][0]["facets"].update(schema=ol.schema(["other"])),
        lambda event: event["run"]["facets"].update({operations.FACET: ol.facet(operations="unreadable")}),
        lambda event: event["run"].update(runId=7),
        lambda event: event.pop("run"),
    ],
)
def test_any_other_difference_is_translated(change):
    event = ol.write("load", "Orders", inputs=["raw"], job_facets=SQL)
    changed = copy.deepcopy(event)
    change(changed)
    assert recognised([event, changed, event]) == [False, False, True]


def test_recalling_a_repeat_parses_no_sql_and_forgets_a_shape_that_would_need_it():
    asked = []
    repeats = Repeats(Translator(Naming({}), "acl.role.", lambda it: asked.append(it) or analyse(it)))
    sql = {"sql": ol.facet(query="select x from w.raw.real"), **ol.job_type(integration="DBT")}
    body = NO_LIMITS.check(ol.write("load", "w.mart.orders", inputs=["w.raw.named"], job_facets=sql)).body
    first, questions = repeats.translate(body), len(asked)
    repeat = repeats.translate(body)
    assert first.job.facets["sql"].id in dict(repeat.recall(first.job.facets["sql"].id))
    with pytest.raises(Unavailable):
        repeat.recall(first.script.id)
    assert len(asked) == questions
    assert repeats.translate(body).recall is None


def test_too_many_shapes_cost_a_share_of_them_and_not_all():
    shape = translator().shape_of(wire.read_event(ol.write("load", "orders", {"total": "raw.amount"})))
    shapes, digests = Shapes(capacity=300_000), [digest_of(b"%d" % number) for number in range(1000)]
    for digest in digests:
        shapes.add(digest, shape)
    kept = [shapes.get(digest) is not None for digest in digests]
    assert 300 < sum(kept) < 700
    assert any(kept[:100])


def test_a_full_disk_costs_only_the_shapes():
    shape = translator().shape_of(wire.read_event(ol.write("load", "orders", {"total": "raw.amount"})))
    shapes, digests = Shapes(), [digest_of(b"%d" % number) for number in range(100)]
    shapes._database.execute("PRAGMA max_page_count = 5")
    for digest in digests:
        shapes.add(digest, shape)
    assert shapes.get(digests[0]) is None
    assert shapes.get(digests[-1]).job == shape.job
