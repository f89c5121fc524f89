from hypothesis import given, settings
from hypothesis import strategies as st

from graph_lineage.util.memo import Memo

KEYS = range(12)
STEPS = st.lists(st.tuples(st.sampled_from(["put", "get", "discard"]), st.sampled_from(KEYS), st.integers(1, 12)))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(STEPS)
def test_it_gives_the_last_value_put_or_none_and_keeps_within_its_capacity(steps):
    memo, latest = Memo(20), {}
    for number, (step, key, weight) in enumerate(steps):
        if step == "put":
            memo.put(key, (number, weight), weight)
            latest[key] = (number, weight)
            assert (memo.get(key) is None) == (weight > 10)
        elif step == "discard":
            memo.discard(key)
            latest.pop(key, None)
        assert memo.get(key) in (None, latest.get(key))
    assert sum(held[1] for held in map(memo.get, KEYS) if held) <= 20


def test_the_entry_unused_for_longest_makes_room():
    memo = Memo(4)
    for key in "abcde":
        memo.put(key, key)
    assert memo.get("b")
    memo.put("f", "f")
    assert [key for key in "abcdef" if memo.get(key)] == ["b", "d", "e", "f"]
