"""Both ways of splitting a batch give what parsing it whole would."""

import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graph_lineage.ingest.intake import MOST_EVENTS_IN_A_BATCH, Intake
from graph_lineage.model.errors import BadInput, TooLarge
from graph_lineage.openlineage.decoding import parse_json
from graph_lineage.openlineage.splitting import MOST_COMMAS_AT_ONCE, split_array

BOM = b"\xef\xbb\xbf"
TEXTS = st.text('[]{},"\\ \né\ud800', max_size=6)
VALUES = st.recursive(
    st.none() | st.integers(-9, 9) | st.sampled_from([float("nan"), 0.5]) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


def parsed_items(body, charset=""):
    return [parse_json(bytes(item)) for item in split_array(body, charset, 10)]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(VALUES, max_size=4), st.sampled_from([None, 1]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_items_are_those_of_the_whole(items, indent, encoding):
    body = f" {json.dumps(items, indent=indent)}\r\n".encode(encoding)
    assert parsed_items(body) == parse_json(body)


@pytest.mark.parametrize("broken", [b"[", b"[1", b"[1,", b"[1,]", b"[,1]", b"[1 2]", b"[1]]", b"[] []", b"[1}", b" "])
def test_a_broken_array_is_refused(broken):
    for body in (broken, BOM + broken):
        with pytest.raises(BadInput, match="invalid JSON"):
            split_array(body, "", 10)


def test_a_charset_means_the_same_at_every_size():
    for commas in (1, MOST_COMMAS_AT_ONCE + 1):
        for encoding in ("utf-8", "latin-1"):
            assert parsed_items(f'["é", "{"," * commas}"]'.encode(encoding), "latin-1")[0] == "é"


@pytest.mark.parametrize("opening", [b"[", BOM + b"[", b"[NaN,"])
def test_too_many_items_are_refused_without_holding_them(opening):
    body = opening + b"{}," * 5_000_000 + b"{}]"
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge, match="100,000 events"):
            Intake(1000, 10).check_batch(body, "")
        assert tracemalloc.get_traced_memory()[1] < 3 * len(body)
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("opening", [b"[", BOM + b"["])
def test_too_large_an_event_is_refused_without_building_it(opening):
    body = opening + b"[" + b'{"name":"a"},' * 200_000 + b"{}]]"
    tracemalloc.start()
    try:
        assert Intake(1000, 10).check_batch(body, "") == ([], {0: "the event is over the limit of 1000 bytes"})
        assert tracemalloc.get_traced_memory()[1] < 4 * len(body)
    finally:
        tracemalloc.stop()


def test_a_batch_may_reach_its_limit():
    _, refused = Intake(1000, 10).check_batch(json.dumps([0] * MOST_EVENTS_IN_A_BATCH).encode(), "")
    assert len(refused) == MOST_EVENTS_IN_A_BATCH


@pytest.mark.parametrize("opening", [b"[", BOM + b"[", b"[NaN, "])
def test_a_large_batch_with_an_emoji_is_split_in_little_memory(opening):
    item = json.dumps({"text": "é\x85\xa0📈" + "," * 100_000}, ensure_ascii=False).encode()
    body = opening + b" ,\n".join([item] * 100) + b"]"
    tracemalloc.start()
    try:
        items = split_array(body, "", 1000)
        assert tracemalloc.get_traced_memory()[1] < 1.5 * len(body)
    finally:
        tracemalloc.stop()
    assert [bytes(it) for it in items[-100:]] == [item] * 100
