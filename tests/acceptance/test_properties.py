"""Random histories, delivered in every order, must give the answers of the naive model.

A failure names its seed. GRAPH_LINEAGE_TEST_SEEDS=50 tries more of them.
"""

import os
import random
from collections import Counter
from datetime import datetime
from itertools import chain

import pytest

from tests.support import events as ol
from tests.support import questions as ask
from tests.support.histories import (
    DATASETS,
    FIELDS,
    ORDERS,
    PATHS,
    ROLES,
    STEP,
    grant_history,
    in_parts,
    lineage_history,
    unruly_history,
)
from tests.support.oracle import EVER, NEVER, Oracle, walk

SEEDS = range(int(os.environ.get("GRAPH_LINEAGE_TEST_SEEDS", 3)))
STEPS = 14


def seeds(order):
    """Each order has histories of its own, to cover more in the same time."""
    return [seed * len(ORDERS) + list(ORDERS).index(order) for seed in SEEDS]


def deliver(server, histories, order, parts=4):
    for together in zip(*(in_parts(ORDERS[order](events), parts) for events in histories), strict=True):
        server.send(chain(*together))
    assert server.status()["failedEvents"] == 0


def instant(hours):
    return datetime.fromisoformat(ol.time(hours))


def views(model, rng):
    """Ways to ask about time, each with its instant or its statements. Bounds often fall exactly on an event."""
    yield {}, None
    yield {"window": {}}, model.during()
    for _ in range(2):
        at = rng.randrange(STEPS) * STEP + rng.choice([3, 5])
        yield {"at": at}, instant(at)
        start, end = sorted(step * STEP + rng.choice([0, 3, 5]) for step in rng.sample(range(STEPS + 1), 2))
        start, end = rng.choice([(start, end), (start, end), (None, end), (start, None)])
        bounds = EVER if start is None else instant(start), NEVER if end is None else instant(end)
        yield {"window": ol.window(start, end)}, model.during(*bounds)


def key(model, field):
    return model.field(field["dataset"]["name"], field["name"])


def check_fields(server, model, namespace, when, start, **arguments):
    answer = ask.lineage(server, ((namespace, start[0]), start[1]), **arguments)
    how = (arguments[it] for it in ("direction", "depth", "indirect"))
    hops, followed, cut = model.trace(when, model.field(*start), *how)
    assert sorted((key(model, node["field"]), node["depth"]) for node in answer["nodes"]) == sorted(hops.items())
    assert [node["depth"] for node in answer["nodes"]] == sorted(hops.values())
    found = [
        (key(model, it["source"]), key(model, it["target"]), it["job"] and it["job"]["name"], it["direct"])
        for it in answer["edges"]
    ]
    # Where one job gives an edge both ways, it is listed once, as direct.
    assert Counter(found) == Counter(
        edge for edge in followed if edge.direct or edge._replace(direct=True) not in followed
    )
    assert answer["truncated"] == ("DEPTH" if cut else None)


def check_causal(server, model, namespace, statements, start, direction, window):
    answer = ask.lineage(server, ((namespace, start[0]), start[1]), direction, window=window, causal=True)
    found = {key(model, node["field"]) for node in answer["nodes"]}
    assert found == model.causally_reached(statements, model.field(*start), direction)


def check_datasets(server, model, namespace, statements, start, direction, window):
    answer = ask.dataset_lineage(server, (namespace, start), direction, window=window)
    hops, _ = walk(model.dataset_edges(statements), model.dataset(start), direction)
    assert {model.dataset(node["dataset"]["name"]): node["depth"] for node in answer["nodes"]} == hops


def questions(model, seed):
    rng = random.Random(seed)
    for when, statements in views(model, rng):
        for direction in ("BACKWARD", "FORWARD", "BOTH"):
            start = rng.choice(DATASETS), rng.choice(FIELDS)
            how = {"direction": direction, "indirect": rng.random() < 0.7, "depth": rng.choice([None, None, 1, 2])}
            yield check_fields, statements, {"start": start, **how, **when}
        if "window" in when:
            direction = rng.choice(["BACKWARD", "FORWARD"])
            yield check_causal, statements, {"start": start, "direction": direction, **when}
            yield check_datasets, statements, {"start": start[0], "direction": direction, **when}


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.slow(order="twice")
@pytest.mark.slow(engine="neo4j", order="in order")
def test_lineage_agrees_with_the_model(server, order):
    histories = {seed: lineage_history(seed, f"seed{seed}", STEPS) for seed in seeds(order)}
    deliver(server, histories.values(), order)
    for seed, events in histories.items():
        model = Oracle(events)
        for check, statements, question in questions(model, f"{seed} {order}"):
            try:
                check(server, model, f"seed{seed}", statements, **question)
            except AssertionError as error:
                error.add_note(f"seed {seed}, {check.__name__}: {question}")
                raise


@pytest.mark.parametrize("order", ORDERS)
def test_visibility_agrees_with_the_model(server, order):
    histories = {seed: grant_history(seed, f"seed{seed}") for seed in seeds(order)}
    deliver(server, histories.values(), order)
    query = """query ($namespace: String!, $roles: [String!]!, $at: DateTime) {
      dataset(namespace: $namespace, name: "people") { fields { name visibility(roles: $roles, at: $at) } }
    }"""
    for seed, events in histories.items():
        model, rng = Oracle(events), random.Random(f"{seed} {order}")
        for at in [None, *(step * STEP + rng.choice([0, 5]) for step in rng.sample(range(len(events)), 3))]:
            roles = rng.sample(ROLES, rng.choice([1, 1, 2]))
            answer = server.query(query, namespace=f"seed{seed}", roles=roles, at=None if at is None else ol.time(at))
            found = {it["name"]: it["visibility"] for it in answer["dataset"]["fields"]}
            until = NEVER if at is None else instant(at)
            assert found == {it: model.visibility("people", it, roles, until) for it in PATHS}, (seed, roles, at)


def everything(server, namespace):
    fields = "name type firstSeen lastSeen tags { key } access { role visibility }"
    selection = f"name description dropped facets aliases {{ name }} grants {{ role since }} fields {{ {fields} }}"
    run = "id state startedAt endedAt inputs { name } outputs { name }"
    for name in DATASETS:
        yield name, ask.dataset(server, (namespace, name), selection)
        yield (
            name,
            server.query(
                f"query ($it: DatasetRef) {{ runs(dataset: $it) {{ items {{ {run} }} }} }}",
                it=ol.dataset_ref((namespace, name)),
            ),
        )
        for when in ({}, {"at": 2}, {"window": ol.window(2, 4)}):
            yield (name, when), ask.dataset_lineage(server, (namespace, name), **when)
            yield (
                (name, when),
                ask.lineage(server, ((namespace, name), "x"), "BOTH", edge_details="runs { id }", **when),
            )


@pytest.mark.slow(engine="embedded")
def test_even_an_unruly_history_means_the_same_in_any_order_and_on_any_engine(server, start_server):
    histories = {f"seed{seed}": unruly_history(seed, f"seed{seed}") for seed in SEEDS}
    at_once = start_server()
    at_once.send(event for events in histories.values() for event in events)
    deliver(server, histories.values(), "twice", parts=8)
    for namespace in histories:
        for (question, found), (_, expected) in zip(
            everything(server, namespace), everything(at_once, namespace), strict=True
        ):
            assert found == expected, (namespace, question)


@pytest.mark.parametrize("engine", ["neo4j"])
def test_the_current_flags_in_the_graph_agree_with_graphql(server, neo4j_database):
    deliver(server, [lineage_history(seed, f"seed{seed}", STEPS) for seed in SEEDS], "twice")
    flagged = neo4j_database.cypher("""
        MATCH (a:Dataset)-[:HAS_FIELD]->(source)-[:FLOWS_TO {current: true}]->(target)
        MATCH (b:Dataset)-[:HAS_FIELD]->(target)
        RETURN a.namespace AS namespace, a.name AS a, source.name AS source, b.name AS b, target.name AS target
    """)
    assert len(flagged) > 5 * len(SEEDS)
    for seed in SEEDS:
        namespace, model = f"seed{seed}", Oracle(lineage_history(seed, f"seed{seed}", STEPS))
        rows = [row for row in flagged if row["namespace"] == namespace]
        in_graph = {(model.field(row["a"], row["source"]), model.field(row["b"], row["target"])) for row in rows}
        answered = {
            ((key(model, edge["source"]), key(model, edge["target"])), edge["wholeDataset"])
            for name in DATASETS
            for field in FIELDS
            for edge in ask.lineage(server, ((namespace, name), field), depth=1)["edges"]
        }
        assert {edge for edge, is_key in answered if not is_key} <= in_graph <= {edge for edge, _ in answered}, seed
