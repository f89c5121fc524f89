"""Compares two SQL statements as text. Nothing is parsed, so it works for every dialect."""

import re
from itertools import pairwise
from typing import NamedTuple

_TOKEN = re.compile(r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'?|"[^"]*"?|`[^`]*`?|\w+|\S""", re.DOTALL)
_OF_ONE_RUN = re.compile(
    r"[0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12}"
    r"|(?<!\d)(?:19|20)\d\d([-/_]?)[01]\d\1[0-3]\d(?:[T _]?\d\d(?::?\d\d){0,2}(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?(?!\d)"
    r"|(?<!\d)1\d{9}(?:\d{3}){0,2}(?!\d)",
    re.IGNORECASE,
)
"""Ids, dates, times and epochs, which a scheduler fills in anew for each run."""
_ACROSS_COLUMNS = frozenset({"distinct", "union", "intersect", "except", "group", "order", "qualify", "having"})
_NO_NAMES = frozenset({"end", "null", "true", "false"})
_OPERATORS = frozenset({"and", "or", "not", "is", "in", "like", "ilike", "div", "mod", "from", "collate", "zone"})

Tokens = tuple[str, ...]


class _Select(NamedTuple):
    items: dict[str, Tokens]
    """By the name of the column that each gives."""
    rest: Tokens


def without_run_values(text: str) -> str:
    return _OF_ONE_RUN.sub("0", text)


def tokens_of(sql: str, *, of_run: bool) -> Tokens:
    """Equal for statements that differ only in layout, comments and letter case, or in the values of one run."""
    text = without_run_values(sql) if of_run else sql
    found = (each for each in _TOKEN.findall(text) if not each.startswith(("--", "/*")))
    return tuple(each if each[0] in "'\"`" else each.casefold() for each in found if each != ";")


def changed_columns(before: Tokens, after: Tokens) -> set[str] | None:
    """The names of the outermost SELECT's items that differ. None if anything else may have changed."""
    old, new = _select(before), _select(after)
    if not old or not new or old.rest != new.rest:
        return None
    changed = {name for name in {*old.items, *new.items} if old.items.get(name) != new.items.get(name)}
    shared = [[name for name in side.items if name in old.items and name in new.items] for side in (old, new)]
    # An INSERT fills its columns by position, and one item may use another's name.
    moved = shared[0] != shared[1] or ("insert" in new.rest and list(old.items)[: len(shared[0])] != shared[0])
    moved = moved or ("insert" in new.rest and list(new.items)[: len(shared[1])] != shared[1])
    reused = any(_bare_names(item[:-1]) & changed for name, item in new.items.items() if name not in changed)
    return None if moved or reused or _regroups(old, new, changed) else changed or None


def _regroups(old: _Select, new: _Select, changed: set[str]) -> bool:
    """Whether the rows may depend on the changed items, as with DISTINCT or `GROUP BY 1`."""
    clauses = [place for place, token in enumerate(new.rest) if token in _ACROSS_COLUMNS]
    if "distinct" in (item[0] for side in (old, new) for item in side.items.values()):
        return True
    if not clauses:
        return False
    tail = new.rest[clauses[0] :]
    places = {str(place) for side in (old, new) for place, name in enumerate(side.items, 1) if name in changed}
    return not {"all", "distinct", "union", "intersect", "except", *places, *changed}.isdisjoint(tail)


def _bare_names(tokens: Tokens) -> set[str]:
    return {token for previous, token in zip(("", *tokens), tokens, strict=False) if previous != "."}


def _select(tokens: Tokens) -> _Select | None:
    depth, outermost = 0, []
    for place, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if not depth and token in ("select", "from", ","):
            outermost.append((token, place))
    words = [token for token, _ in outermost]
    if words.count("select") != 1 or "from" not in words[(first := words.index("select")) :]:
        return None
    cuts = [place for _, place in outermost[first : words.index("from", first) + 1]]
    items = [tokens[start + 1 : end] for start, end in pairwise(cuts)]
    named = {item[-1].strip('"`').casefold(): item for item in items if _is_named(item)}
    return _Select(named, (*tokens[: cuts[0]], *tokens[cuts[-1] :])) if len(named) == len(items) else None


def _is_named(item: Tokens) -> bool:
    """Whether it is a column, or ends in an alias with or without AS."""
    if not item or not (item[-1].isidentifier() or item[-1][0] in '"`') or item[-1] in _NO_NAMES:
        return False
    if len(item) == 1 or (len(item) == 3 and item[1] == "."):
        return True
    return item[-2] not in _OPERATORS and (item[-2][-1].isalnum() or item[-2][-1] in "_)'\"`")
