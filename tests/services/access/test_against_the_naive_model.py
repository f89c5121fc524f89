import pytest

from tests.services.access import asking
from tests.services.access.naive import World
from tests.support.events import dataset_ref

WORLDS = [World(seed) for seed in range(24)]


@pytest.fixture
def server(server):
    server.send(event for world in WORLDS for event in world.events)
    return server


@pytest.mark.slow(engine="embedded")
def test_exposures_and_inherited_tags(server):
    expected = {key: proof for world in WORLDS for key, proof in world.exposures().items()}
    edges = {(edge.source, edge.target) for world in WORLDS for edge in world.edges + world.guesses}
    found = asking.exposures(server, first=40)
    judged = {key: (kind, certain) for key, (kind, _, certain) in expected.items()}
    assert len(set(judged.values())) == 6, "each kind, both certain and possible"
    assert asking.audit(server)[0] == judged and found.keys() == expected.keys()
    for (role, restricted, exposed), (kind, path) in found.items():
        assert set(path) <= edges and exposed in {target for _, target in path}
        if kind == "DOWNSTREAM" or (kind == "NO_GRANT" and path[0][0] == restricted):
            assert [source for source, _ in path] + [exposed] == [restricted] + [target for _, target in path]
            assert len(path) == expected[role, restricted, exposed][1]
        else:  # an edge that both halves share is listed once
            assert restricted in {target for _, target in path} and len(path) <= expected[role, restricted, exposed][1]

    counted = server.query("{ exposures(first: 0) { totalCount } exposuresByRole { exposures } }")
    assert counted["exposures"]["totalCount"] == len(expected)
    assert sum(it["exposures"] for it in counted["exposuresByRole"]) == len(expected)
    of_support = {key for key in expected if key[0] == "support"}
    assert asking.exposures(server, role="support").keys() == of_support
    counted = server.query('{ exposures(first: 0, role: "support") { totalCount } }')
    assert counted["exposures"]["totalCount"] == len(of_support)
    for name in (name for world in WORLDS[:8] for name in world.datasets):
        touching = {key for key in expected if name in (key[1].split(".")[0], key[2].split(".")[0])}
        assert asking.exposures(server, dataset=dataset_ref(name)).keys() == touching

    origins = {(field, None) for world in WORLDS for field in world.tagged}.union(*(it.inherited() for it in WORLDS))
    tagged = asking.tagged(server, "pii", first=37)
    assert {(field, origin) for field in tagged for origin in tagged[field] or ["nowhere"]} == origins


@pytest.mark.slow(engine="neo4j")
def test_causal_traces_and_paths(server):
    cut = several = 0
    for world in WORLDS:
        for field in world.fields[::7]:
            for direction in ("FORWARD", "BACKWARD"):
                expected = world.causal(field, forward=direction == "FORWARD")
                assert asking.causal(server, field, direction, window={}) == expected
            others = [it for it in world.fields if it != field]
            cut += len(world.causal(field, forward=True)) - 1 < sum(bool(world.paths(field, it)) for it in others)

            target = max(others, key=lambda it: len(world.paths(field, it)))
            every = [[edge[:2] for edge in path] for path in world.paths(field, target)]
            found = asking.paths(server, field, target)
            assert sorted(found) == sorted(every) and found == sorted(found, key=len)
            several += len(every) > 3
    assert cut > 3 and several > 3, "the worlds must be rich enough to tell a wrong answer"
