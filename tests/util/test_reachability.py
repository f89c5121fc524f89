"""Counts from bit masks, against one search for each start."""

from random import Random

from graph_lineage.util import reachability


def test_the_counts_are_those_of_a_search_from_each_start(monkeypatch):
    monkeypatch.setattr(reachability, "_STARTS_AT_ONCE", 7)
    for seed in range(30):
        random, nodes = Random(seed), range(40)
        following = {node: random.sample(nodes, random.choice([0, 1, 1, 2])) for node in nodes}
        groups = [[([n], random.randrange(9)), ([n + 1, n + 2], 300)] for n in range(0, 38, 3)]
        starts = [random.sample(nodes, random.randint(1, 2)) for _ in range(20)]
        for start, count in zip(starts, reachability.reach_counts(starts, following, groups, list), strict=True):
            reached = list(start)
            for node in reached:
                reached += (far for far in following[node] if far not in reached)
            met = [[weight for some, weight in items if set(some) & set(reached)] for items in groups]
            assert count == (sum(map(bool, met)), sum(map(sum, met)))
