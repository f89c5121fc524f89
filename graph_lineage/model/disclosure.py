"""Whether an edge gives its source's values to whoever reads its target."""

import re
from collections.abc import Iterator
from enum import IntEnum

from graph_lineage.model.aggregates import hides_values, returns_values
from graph_lineage.model.lineage import IDENTITY, Flow, Transformation


class Disclosure(IntEnum):
    NONE = 0
    POSSIBLE = 1
    CERTAIN = 2


_CLAUSES = frozenset({"filter", "over"})
"""What their brackets hold chooses rows, and gives no value."""
_KEYWORDS = frozenset(
    {"all", "and", "asc", "between", "by", "case", "desc", "distinct", "else", "end", "false", "filter", "group", "in"}
    | {"is", "like", "not", "null", "or", "order", "over", "then", "true", "when", "within"}
)
_LONGEST_EXPRESSION = 4000
_TOKEN = re.compile(
    r"""'[^']*' | \d[\w.]*
    | (?:\bas\b|::) \s* \w+ (?:\s*\([\d\s,]*\))?  # an alias or a type
    | (?P<name> \w+ | "[^"]*" | `[^`]*` ) (?P<then> \s*\( | \. )?
    | (?P<mark> [()] )""",
    re.VERBOSE,
)


def disclosure_of(flow: Flow) -> Disclosure:
    """Each direct transformation is a way of its own, so the most open one decides."""
    ways = [step for step in flow.transformations or (IDENTITY,) if step.type != "INDIRECT"]
    if len(ways) == 1:
        return _of_step(ways[0], flow.field)
    found = max((_of_step(step, flow.field) for step in ways), default=Disclosure.NONE)
    # Beside a masking step, a clear one may be another way or only the step before it.
    return min(found, Disclosure.POSSIBLE) if any(step.masking for step in ways) else found


def _of_step(step: Transformation, source: str) -> Disclosure:
    if step.masking:
        return Disclosure.NONE
    if step.type != "DIRECT":
        return Disclosure.POSSIBLE
    return _of_aggregate(step.description, source) if step.subtype == "AGGREGATION" else Disclosure.CERTAIN


def _of_aggregate(description: str, source: str) -> Disclosure:
    """The description is an aggregate's name, or an expression that may hold several."""
    text = description.casefold().strip()
    if re.fullmatch(r"[\w ]*", text):
        return _through([re.sub("[_ ]", "", text)])
    if len(text) > _LONGEST_EXPRESSION:
        return Disclosure.POSSIBLE
    operands = list(_operands(text))
    names = set(source.casefold().replace("[]", "").replace('"', "").split("."))
    if own := [calls for name, calls in operands if name in names]:
        return max(map(_through, own))
    # The source goes by another name here, so it may be any of the operands.
    found = {_through(calls) for _, calls in operands}
    return found.pop() if len(found) == 1 else Disclosure.POSSIBLE


def _through(calls: list[str]) -> Disclosure:
    if any(map(hides_values, calls)):
        return Disclosure.NONE
    return Disclosure.CERTAIN if any(map(returns_values, calls)) else Disclosure.POSSIBLE


def _operands(expression: str) -> Iterator[tuple[str, list[str]]]:
    """Each column, with the functions around it. A call that names none, like `count(*)`, has a nameless one."""
    calls: list[str] = []
    closed, is_bare = "", False
    for token in _TOKEN.finditer(expression):
        name, then, mark = (token["name"] or "").strip('"`'), token["then"], token["mark"]
        if mark == "(" or (then and then != "."):
            # In `percentile_disc(0.5) within group (order by x)`, the second brackets belong to the first call.
            calls.append(closed if name == "group" else name.replace("_", ""))
            is_bare = True
        elif mark and calls:
            if is_bare and _CLAUSES.isdisjoint(calls):
                yield "", list(calls)
            closed, is_bare = calls.pop(), False
        elif name and name not in _KEYWORDS and _CLAUSES.isdisjoint(calls):
            is_bare = False
            yield name, list(calls)
