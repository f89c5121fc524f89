"""A cache with a bound on weight, cheap enough for the hottest paths and safe to share between threads."""

import threading
from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(Generic[Key, Value]):
    """Two generations, so that a hit costs one dict lookup.

    The old one is evicted an entry at a time: freeing all of it at once would stall every other thread.
    """

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._young: dict[Key, tuple[Value, int]] = {}
        self._old: dict[Key, tuple[Value, int]] = {}
        self._weight = 0
        self._changing = threading.Lock()

    def get(self, key: Key) -> Value | None:
        entry = self._young.get(key)
        if entry is None:
            if key not in self._old:
                return None
            with self._changing:
                if (entry := self._old.pop(key, None)) is None:
                    return None
                self._young[key] = entry
        return entry[0]

    def put(self, key: Key, value: Value, weight: int = 1) -> None:
        with self._changing:
            self._remove(key)
            if weight > self._capacity // 2:
                return
            self._weight += weight
            while self._weight > self._capacity:
                if not self._old:
                    # Reversed, since `popitem` takes the last.
                    self._old, self._young = dict(reversed(self._young.items())), {}
                self._weight -= self._old.popitem()[1][1]
            self._young[key] = (value, weight)

    def discard(self, key: Key) -> None:
        with self._changing:
            self._remove(key)

    def _remove(self, key: Key) -> None:
        if entry := self._young.pop(key, None) or self._old.pop(key, None):
            self._weight -= entry[1]
