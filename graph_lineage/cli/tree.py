"""A `fieldLineage` answer, drawn as a tree."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from graph_lineage.cli.terminal import printable
from graph_lineage.client import Json


@dataclass
class _Branch:
    field_id: str
    edge: Json | None = None
    children: list["_Branch"] = field(default_factory=list)
    continues_elsewhere: bool = False


def draw(answer: Json, direction: str) -> Iterator[str]:
    start = answer["start"]
    yield f"{_name(start)} ({printable(start['dataset']['namespace'])})"
    if direction == "BOTH":
        yield "comes from:"
        yield from _Tree(answer, "target", "source").lines()
        yield "goes to:"
        yield from _Tree(answer, "source", "target").lines()
    else:
        yield from _Tree(answer, *(("target", "source") if direction == "BACKWARD" else ("source", "target"))).lines()


class _Tree:
    """Each edge is drawn once, as near the start as it can be, so cycles end and diamonds do not multiply."""

    def __init__(self, answer: Json, near: str, far: str) -> None:
        self._far = far
        self._fields = {edge[end]["id"]: edge[end] for edge in answer["edges"] for end in (near, far)}
        self._fields[answer["start"]["id"]] = answer["start"]
        self._cut = {node["field"]["id"] for node in answer["nodes"] if node["hasMore"]}
        self._edges: dict[str, list[Json]] = defaultdict(list)
        for edge in sorted(answer["edges"], key=lambda edge: (not edge["direct"], _name(edge[far]))):
            self._edges[edge[near]["id"]].append(edge)
        self._root = self._grow(answer["start"]["id"])

    def lines(self) -> Iterator[str]:
        waiting = [(self._root, position, "") for position in reversed(range(len(self._root.children)))]
        while waiting:
            parent, position, indent = waiting.pop()
            branch, last = parent.children[position], position == len(parent.children) - 1
            yield f"{indent}{'└─' if last else '├─'} {self._describe(branch, self._fields[parent.field_id])}"
            indent += "   " if last else "│  "
            waiting += [(branch, below, indent) for below in reversed(range(len(branch.children)))]

    def _grow(self, start: str) -> _Branch:
        root = _Branch(start)
        expanded: set[str] = set()
        waiting = deque([root])
        while waiting:
            branch = waiting.popleft()
            onward = self._edges[branch.field_id]
            if branch.field_id in expanded:
                branch.continues_elsewhere = bool(onward)
            else:
                expanded.add(branch.field_id)
                branch.children = [_Branch(edge[self._far]["id"], edge) for edge in onward]
                waiting += branch.children
        return root

    def _describe(self, branch: _Branch, parent: Json) -> str:
        assert branch.edge is not None
        edge, here = branch.edge, self._fields[branch.field_id]
        text, namespace = _name(here), here["dataset"]["namespace"]
        if namespace != parent["dataset"]["namespace"]:
            text += f" ({printable(namespace)})"
        notes = [*dict.fromkeys((it["subtype"] or it["type"]).lower() for it in edge["transformations"])]
        notes += [flag for flag in ("masking", "approximate", "guessed") if edge[flag]]
        notes.append(f"job {edge['job']['name']}" if edge["job"] else "definition")
        text += f"  [{printable(', '.join(notes))}]"
        if branch.continues_elsewhere:
            return f"{text} (*)"
        return f"{text} ..." if branch.field_id in self._cut else text


def _name(field: Json) -> str:
    return printable(f"{field['dataset']['name']}.{field['name']}")
