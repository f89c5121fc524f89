"""Taking the column lineage from any one write never turns an exposure into an audit that is empty and complete."""

import os
import random
from collections import defaultdict

from tests.support import events as ol

SEEDS = range(60 if os.environ.get("GRAPH_LINEAGE_TEST_SLOW") == "1" else 6)
TABLES, ROLES = 5, ("analyst", "support")
PAGE = """fragment P on ExposurePage {
  items { role restricted { ...F } exposed { ...F } } blindSpots { kind dataset { namespace } } }
fragment F on Field { name dataset { namespace name } }"""


def pipeline(seed, lost=None):
    """Its events, in a namespace of its own. The write into table number `lost` states no column lineage."""
    chance, namespace, events, columns = random.Random(seed), f"p{seed}-{lost}", [], {}
    for number in range(TABLES):
        name = (namespace, f"t{number}_{seed}_{lost}")
        inputs = chance.sample(list(columns), min(number, chance.choice([1, 1, 2])))
        lineage = {}
        for place in range(3):
            sources = [(it, chance.choice(columns[it])) for it in inputs if place == 0 or chance.random() < 0.7]
            kept = sources and chance.random() < 0.4 and sources[0][1] not in lineage
            how = chance.choice(["IDENTITY"] * 4 + ["TRANSFORMATION", "AGGREGATION"])
            lineage[sources[0][1] if kept else f"c{number}{place}"] = [ol.source(it, how) for it in sources]
        columns[name] = list(lineage)
        described = {"fields": columns[name] if chance.random() < 0.6 else None, "tags": _tags(chance, columns[name])}
        events += _writes(chance, name, inputs, lineage, described, lost=number == lost)
    return events


def _tags(chance, columns):
    tags = [ol.tag("pii", field=it) for it in columns if chance.random() < 0.1]
    for role in chance.sample(ROLES, chance.choice([0, 1, 1, 2])):
        tags += ol.grant(role, visible=chance.choice([["*"], columns, columns[1:], columns[:-1]]))
    return tags


def _writes(chance, name, inputs, lineage, described, *, lost):
    form, stated = chance.choice(["run", "runs", "job", "view"]), None if lost else lineage
    lost_in = chance.choice([{1, 2, 3}, {3}, {1}, {1, 2}])
    if not inputs:
        return [ol.define(name, **described)]
    if form == "view":
        return [ol.define(name, stated, datasetType=ol.facet(datasetType="VIEW"), **described)]
    if form == "job":
        return [
            ol.define(name, **described),
            ol.job_event(name, inputs=inputs, outputs=[ol.dataset(name, stated)], at=1),
        ]
    runs = {1: stated} if form == "run" else {at: stated if at in lost_in else lineage for at in (1, 2, 3)}
    return [ol.define(name, **described), *(ol.write(name, name, it, inputs=inputs, at=at) for at, it in runs.items())]


def audits(server, filters):
    """For each filter and namespace: the exposures, and whether lineage is said to be missing."""
    found = {}
    for start in range(0, len(filters), 10):
        some = filters[start : start + 10]
        asked = " ".join(f"a{place}: exposures(first: 10000 {it}) {{ ...P }}" for place, it in enumerate(some))
        for wanted, page in zip(some, server.query(f"{{ {asked} }} {PAGE}").values(), strict=True):
            exposures = defaultdict(set)
            for it in page["items"]:
                ends = (
                    (end["dataset"]["name"].split("_")[0], end["name"]) for end in (it["restricted"], it["exposed"])
                )
                exposures[it["exposed"]["dataset"]["namespace"]].add((it["role"], *ends))
            # NO_GRANTS does not count: most pipelines have one with all their lineage too.
            found[wanted] = (
                exposures,
                {it["dataset"]["namespace"] for it in page["blindSpots"] if it["kind"] != "NO_GRANTS"},
            )
    return found


def test_an_exposure_is_still_found_or_there_is_a_blind_spot(embedded_server):
    server = embedded_server
    server.send(event for seed in SEEDS for lost in (None, *range(1, TABLES)) for event in pipeline(seed, lost))
    by_role = {role: f'role: "{role}"' for role in ROLES}
    whole = audits(server, ["", *by_role.values()])
    real, doubted = whole[""]
    assert not [it for it in doubted if it.endswith("None")], "whole lineage has no blind spot"

    hidden = []
    for seed in SEEDS:
        for lost in range(1, TABLES):
            for role, *ends in sorted(real[f"p{seed}-None"] - real[namespace := f"p{seed}-{lost}"]):
                named = (f'dataset: {{namespace: "{namespace}", name: "{table}_{seed}_{lost}"}}' for table, _ in ends)
                hidden += ((namespace, it) for each in ("", *named) for it in (each, f"{each} {by_role[role]}".strip()))
    answers = whole | audits(server, sorted({it for _, it in hidden} - whole.keys()))
    assert len({namespace for namespace, _ in hidden}) >= len(SEEDS) // 2, "the pipelines must have enough to lose"
    assert {(namespace, it) for namespace, it in hidden if namespace not in answers[it][1]} == set()
