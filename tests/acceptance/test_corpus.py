"""Public events from real producers, and the answers worked out from them."""

import json
from functools import cache

import pytest

from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import WEBHOOK

FILES_WITH_FACTS = [
    "compat-airflow.ndjson",
    "compat-dbt-postgres.ndjson",
    "compat-spark-bigquery-shakespeare.ndjson",
    "compat-spark-cll.ndjson",
    "compat-spark-simple-complete.ndjson",
    "marquez-food-delivery.ndjson",
    "rentgen-airflow.ndjson",
    "rentgen-spark-hive.ndjson",
]
DIRECTIONS = {"UPSTREAM": "BACKWARD", "DOWNSTREAM": "FORWARD"}


def all_facts(corpus):
    aliased = json.loads((corpus / "facts-aliases.json").read_bytes())["alias_facts"]
    return json.loads((corpus / "facts.json").read_bytes()) + aliased


def test_every_fact_is_asked(corpus):
    assert {fact["file"] for fact in all_facts(corpus)} == set(FILES_WITH_FACTS)


@pytest.mark.slow(engine="neo4j")
def test_every_event_is_accepted_and_projected(corpus, server):
    lines = [line for path in sorted(corpus.glob("open/*")) for line in path.read_bytes().splitlines()]
    assert len(lines) > 150
    for line in lines:
        response = server.http.post(WEBHOOK, content=line, headers={"Content-Type": "application/json"})
        assert response.status_code in (200, 201), response.text
    server.settle()
    assert server.status()["failedEvents"] == 0
    assert {run["id"] for run in ask.runs(server, "id")} >= {
        event["run"]["runId"] for event in map(json.loads, lines) if "run" in event
    }


@pytest.mark.parametrize("file", FILES_WITH_FACTS)
@pytest.mark.slow(engine="embedded")
def test_the_facts_come_out_exactly(corpus, deliveries, file):
    events = [json.loads(line) for line in (corpus / "open" / file).read_bytes().splitlines()]
    for server in deliveries(events, parts=3):
        for fact in all_facts(corpus):
            if fact["file"] == file:
                check(server, fact)


def check(server, fact):
    @cache
    def dataset_id(namespace, name):
        return ask.dataset(server, (namespace, name), "id")["id"]

    start = (fact["namespace"], fact["dataset"]), fact["field"]
    answer = ask.lineage(server, start, DIRECTIONS[fact["direction"]], depth=fact["depth"], window={})
    found = [(dataset_id(**it["field"]["dataset"]), it["field"]["name"].lower()) for it in answer["nodes"][1:]]
    expected = {(dataset_id(namespace=at, name=name), field.lower()) for at, name, field in fact["reached"]}
    assert sorted(found) == sorted(expected), fact
    assert len({dataset_id(*name) for name in fact.get("same_dataset", ())}) <= 1


def test_the_specification_s_own_facet_examples_are_kept(corpus, server):
    examples = {str(path.relative_to(corpus)): json.loads(path.read_bytes()) for path in corpus.glob("spec/tests/*/*")}
    examples = {name: facets for name, facets in examples.items() if "eventTime" not in facets}
    assert len(examples) > 40
    server.send(
        ol.run_event(name, outputs=[ol.dataset_ref(name) | {"facets": facets}], run_facets=facets, job_facets=facets)
        for name, facets in examples.items()
    )
    assert server.status()["failedEvents"] == 0
    for name, facets in examples.items():
        assert facets.keys() <= ask.job(server, name, "latestRun { facets }")["latestRun"]["facets"].keys(), name
