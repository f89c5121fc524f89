"""How much each of many starts reaches in one graph, without a search for each: a start is one bit of a mask."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple, TypeVar

Node = TypeVar("Node", bound=Hashable)

_STARTS_AT_ONCE = 4096
"""Bounds the masks' memory."""


class Count(NamedTuple):
    groups: int
    weight: int


def reach_counts(
    starts: Sequence[Collection[Node]],
    following: Mapping[Node, Sequence[Node]],
    groups: Sequence[Sequence[tuple[Sequence[Node], int]]],
    check_time: Callable[[], object],
) -> list[Count]:
    """For each set of starts, the groups that it reaches and the weight of the items, its own included.

    A group is a list of items. An item is some nodes, of which any one has to be reached, and a weight.
    """
    order = _topological(following)
    places = {node: place for place, node in enumerate(order)}
    counts: list[Count] = []
    for first in range(0, len(starts), _STARTS_AT_ONCE):
        check_time()
        some = starts[first : first + _STARTS_AT_ONCE]
        masks, reached, weights = _masks(some, following, order, places), _Sums(), _Sums()
        for items in groups:
            of_group = 0
            for nodes, weight in items:
                mask = 0
                for node in nodes:
                    mask |= masks.get(node, 0)
                weights.add(mask, weight)
                of_group |= mask
            reached.add(of_group, 1)
        counts += (Count(reached[bit], weights[bit]) for bit in range(len(some)))
    return counts


def _topological(following: Mapping[Node, Sequence[Node]]) -> list[Node]:
    """Reverse postorder, in which only the edges that close a cycle lead back."""
    order: list[Node] = []
    seen: set[Node] = set()
    for root in (node for node in following if node not in seen):
        seen.add(root)
        stack = [(root, iter(following[root]))]
        while stack:
            if (node := next((it for it in stack[-1][1] if it not in seen), None)) is None:
                order.append(stack.pop()[0])
            else:
                seen.add(node)
                stack.append((node, iter(following[node])))
    return order[::-1]


def _masks(
    starts: Iterable[Collection[Node]],
    following: Mapping[Node, Sequence[Node]],
    order: list[Node],
    places: dict[Node, int],
) -> dict[Node, int]:
    """For each node, the starts that reach it. A node is passed once, and again for each round of a cycle."""
    masks: dict[Node, int] = {}
    for bit, nodes in enumerate(starts):
        masks.update((node, masks.get(node, 0) | 1 << bit) for node in nodes)
    queued = {places[node] for node in masks}
    waiting = [(0, place) for place in sorted(queued)]
    while waiting:
        turn, place = heappop(waiting)
        queued.remove(place)
        mask = masks[order[place]]
        for far in following[order[place]]:
            if mask & ~masks.get(far, 0):
                masks[far] = masks.get(far, 0) | mask
                if places[far] not in queued:
                    queued.add(places[far])
                    heappush(waiting, (turn + (places[far] < place), places[far]))
    return masks


class _Sums:
    """A sum for each bit of a mask, kept as one mask for each binary digit, so that all are added to at once."""

    def __init__(self) -> None:
        self._digits: dict[int, int] = {}

    def add(self, mask: int, amount: int) -> None:
        for lowest in range(amount.bit_length()):
            digit, carry = lowest, mask if amount >> lowest & 1 else 0
            while carry:
                held = self._digits.get(digit, 0)
                self._digits[digit], carry, digit = held ^ carry, held & carry, digit + 1

    def __getitem__(self, bit: int) -> int:
        return sum((mask >> bit & 1) << digit for digit, mask in self._digits.items())
