"""What role tags grant."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import msgspec

from graph_lineage.model.tags import Tag
from graph_lineage.model.time import FOREVER

EVERY_FIELD = "*"
"""The path above all others: it covers each field that has no tag of its own, whenever that was added."""
_ROW_FILTER_SUFFIX = ".rls"


@dataclass(frozen=True, slots=True)
class Grant:
    role: str
    capabilities: tuple[str, ...]
    row_filtered: bool
    visible: tuple[str, ...]
    masked: tuple[str, ...]
    hidden: tuple[str, ...] = ()
    """Paths tagged with any other word. They shut a child out of a visible parent."""
    since: int = 0
    until: int = FOREVER

    @property
    def reads(self) -> bool:
        return "select" in self.capabilities

    @property
    def shows_untagged(self) -> bool:
        """Whether a field that no tag names is visible."""
        return EVERY_FIELD in self.visible and EVERY_FIELD not in (*self.masked, *self.hidden)


def grants_of(tags: Iterable[Tag], role_prefix: str) -> dict[str, Grant]:
    """A key that is the prefix alone names no role. It only makes the dataset governed."""
    capabilities: defaultdict[str, set[str]] = defaultdict(set)
    paths: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    filtered = set()
    # A role has a tag for each field, and they come sorted: reading each run of them once saves most of the work.
    for (key, stated), alike in groupby(tags, itemgetter(0, 1)):
        role, value = key.removeprefix(role_prefix), stated.strip().lower()
        fields = {tag.field for tag in alike}
        if named := fields - {""}:
            paths[role, value if value in ("visible", "masked") else "hidden"].update(named)
        if "" not in fields:
            continue
        if role.endswith(_ROW_FILTER_SUFFIX) and value == "true":
            filtered.add(role.removesuffix(_ROW_FILTER_SUFFIX))
        elif not (role.endswith(_ROW_FILTER_SUFFIX) and value == "false"):
            capabilities[role].update(word for part in value.split(",") if (word := part.strip()))
    return {
        role: Grant(
            role,
            tuple(sorted(capabilities[role])),
            role in filtered,
            tuple(sorted(paths[role, "visible"])),
            tuple(sorted(paths[role, "masked"])),
            tuple(sorted(paths[role, "hidden"])),
        )
        for role in sorted({*capabilities, *(role for role, _ in paths)} - {""})
    }


def encode_grants(tags: Iterable[Tag], role_prefix: str) -> bytes:
    return msgspec.json.encode(list(grants_of(sorted(tags), role_prefix).values()))


def decode_grants(content: bytes) -> list[Grant]:
    return msgspec.json.decode(content, type=list[Grant])
