"""Small inputs with their right answers, which are model-labelled. Each is NAME.ndjson with NAME.json."""

import json
from itertools import zip_longest
from pathlib import Path

import pytest

CASES = sorted(Path(__file__).with_name("cases").rglob("*.json"))


def matches(wanted, found, partial):
    """Lists have no order. In a partial case, they may hold more."""
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(matches(it, found.get(key), partial) for key, it in wanted.items())
    if not (isinstance(wanted, list) and isinstance(found, list)):
        return wanted == found
    left = list(found)
    for item in wanted:
        alike = [each for each in left if matches(item, each, partial)]
        if not alike:
            return False
        left.remove(alike[0])
    return partial or not left


@pytest.mark.parametrize("order", [1, -1], ids=["forwards", "reversed"])
@pytest.mark.slow(engine="neo4j", order=-1)
def test_every_case_holds(server, order):
    histories = [path.with_suffix(".ndjson").read_text().splitlines()[::order] for path in CASES]
    for lines in zip_longest(*histories):  # One event of each at a time, so that each meets a stored past.
        server.send(json.loads(line) for line in lines if line)
    assert server.status()["failedEvents"] == 1  # the one from a wrong clock
    missed = {}
    for path in CASES:
        case = json.loads(path.read_text())
        if not matches(case["expected"], answer := server.query(case["query"]), case.get("partial")):
            missed[path.stem] = answer
    assert missed == {}
