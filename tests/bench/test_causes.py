"""The benchmark of root causes on one domain. It checks answers, never a time."""

import pytest

from bench.causes.__main__ import measure
from bench.causes.events import Days
from bench.causes.planting import KINDS, Plan
from bench.warehouse import Warehouse


def plan(seed):
    warehouse = Warehouse("usual", seed, wide_share=0)
    warehouse.grow(200)
    return Plan(warehouse, 28)


def test_a_seed_gives_one_history_with_a_cause_of_every_kind():
    first, again, other = (list(Days(plan(seed)).events(9)) for seed in (1, 1, 2))
    assert first == again != other
    assert {each.kind for each in plan(1).incidents} == set(KINDS)


@pytest.mark.slow
def test_the_planted_causes_are_found():
    found = measure("embedded", seed=3, datasets=200, count=28)
    assert found.share_within(3) > 0.9 and found.false_share < 0.01 and not found.unrelated
