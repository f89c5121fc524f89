"""An event with cached parts is stored, or refused, exactly as any other."""

import json
import random

import pytest

from graph_lineage.ingest.intake import Intake
from graph_lineage.ingest.validation_cache import ValidationCache
from graph_lineage.model.errors import BadInput
from graph_lineage.openlineage.decoding import parse_json
from tests.ops.mutations import mutate
from tests.support import events as ol

INTAKE = Intake(max_event_bytes=10_000, max_json_depth=30)


def outcome(check, body, charset=""):
    try:
        return check(body, charset)
    except BadInput as error:
        return type(error), str(error)


def plainly(body, charset):
    return INTAKE.check(parse_json(body, charset))


def test_the_datasets_of_a_third_identical_run_are_not_checked_again():
    checked = []

    class Watched(Intake):
        def check(self, document, *more):
            checked.append("outputs" in document)
            return super().check(document, *more)

    cache = ValidationCache(Watched(10_000, 30))
    for hour in range(4):
        body = json.dumps(ol.write("load", "b", {"x": "a.x"}, at=hour), indent=1).encode()
        assert cache.check(body) == plainly(body, "")
    assert checked == [True, True, False, False]


@pytest.mark.parametrize("charset", ["", "latin-1"])
def test_mutated_events_fare_the_same(shop_events, charset):
    cache, chance, refused = ValidationCache(INTAKE), random.Random(3), 0
    events = [event for event in shop_events if "job" in event][:4]
    for _ in range(600):
        event, donor = chance.sample(events, 2)
        bulk = {name: event[name] for name in ("job", "inputs", "outputs")}
        rest = mutate({name: value for name, value in event.items() if name not in bulk}, donor, chance)
        for body in [mutate(event, donor, chance)] * 3 + [json.dumps(bulk).encode()[:-1] + b"," + rest[1:]]:
            expected = outcome(plainly, body, charset)
            assert outcome(cache.check, body, charset) == expected, body
            refused += isinstance(expected[0], type)
    assert 300 < refused < 2000
