"""The columns on which PostgreSQL checks privileges when a view is read, from the query tree in `pg_rewrite`.

`pg_depend` is no substitute: it has nothing for a whole-row reference, and counts a `regclass` constant as a read.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from graph_lineage.importers.postgres.catalog import Read

_TOKEN = re.compile(
    r"\\.|\{(?P<open>\w+)|(?P<close>\})"
    r"|:(?P<name>relid|requiredPerms|selectedCols|resno|ressortgroupref|cterefcount) (?:\(b)?(?P<numbers>[\d ]*)"
)
_SELECT = 2
"""ACL_SELECT, a bit of `requiredPerms`."""
_COLUMN_OFFSET = 7
"""Added to the numbers in `selectedCols`, since those of system columns are negative."""


@dataclass
class _Node:
    kind: str
    numbers: dict[str, list[int]] = field(default_factory=dict)
    children: list["_Node"] = field(default_factory=list)


def reads_of(tree: str) -> list[Read]:
    (query,) = _parse(tree).children
    reads: list[Read] = []
    for part in query.children:
        column = part.numbers["resno"][0] if _is_optional_output(part) else None
        for node, checked in _walk(part):
            if "selectedCols" in node.numbers and node.numbers["requiredPerms"][0] & _SELECT:
                columns = frozenset(each - _COLUMN_OFFSET for each in node.numbers["selectedCols"])
                reads.append(
                    Read(node.numbers["relid"][0], columns, checked and not column, column if checked else None)
                )
    return reads


def _is_optional_output(node: _Node) -> bool:
    """The planner drops an output that nobody asks for, and with it the checks of its subqueries."""
    return node.kind == "TARGETENTRY" and node.numbers["ressortgroupref"] == [0]


def _walk(start: _Node) -> Iterator[tuple[_Node, bool]]:
    """Each node, with whether it is sure to be planned if `start` is."""
    waiting = [(start, True)]
    while waiting:
        node, planned = waiting.pop()
        planned &= node.numbers.get("cterefcount") != [0]
        yield node, planned
        waiting += ((child, planned and not _is_optional_output(child)) for child in node.children)


def _parse(tree: str) -> _Node:
    """Nodes are written `{KIND :field value ...}`. In names, a backslash precedes each brace and space."""
    path = [_Node("")]
    for token in _TOKEN.finditer(tree):
        if token["open"]:
            path[-1].children.append(node := _Node(token["open"]))
            path.append(node)
        elif token["close"]:
            path.pop()
        elif token["name"]:
            path[-1].numbers[token["name"]] = list(map(int, token["numbers"].split()))
    return path[0]
