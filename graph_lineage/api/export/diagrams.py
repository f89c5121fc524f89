"""Boxes and arrows as Mermaid or DOT. Names appear only inside escaped labels, never as identifiers."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graph_lineage.util.text import printable


class Box(NamedTuple):
    id: str
    lines: tuple[str, ...]
    dashed: bool = False


class Arrow(NamedTuple):
    """Both of its boxes come before it."""

    source: str
    target: str
    label: str = ""
    dashed: bool = False


def as_mermaid(parts: Iterable[Box | Arrow]) -> Iterator[str]:
    numbers: dict[str, int] = {}
    yield "flowchart LR\n"
    for part in parts:
        if isinstance(part, Box):
            label = "<br>".join(map(_mermaid_text, part.lines)) or " "
            yield f'  n{numbers.setdefault(part.id, len(numbers))}["{label}"]\n'
            if part.dashed:
                yield f"  style n{numbers[part.id]} stroke-dasharray: 4\n"
        else:
            label = f'|"{_mermaid_text(part.label)}"|' if part.label.strip() else ""
            yield f"  n{numbers[part.source]} {'-.->' if part.dashed else '-->'}{label} n{numbers[part.target]}\n"


def as_dot(parts: Iterable[Box | Arrow]) -> Iterator[str]:
    numbers: dict[str, int] = {}
    yield "digraph lineage {\n  rankdir=LR;\n  node [shape=box];\n"
    for part in parts:
        style = ", style=dashed" if part.dashed else ""
        if isinstance(part, Box):
            label = "\\n".join(map(_dot_text, part.lines))
            yield f'  n{numbers.setdefault(part.id, len(numbers))} [label="{label}"{style}];\n'
        else:
            yield f'  n{numbers[part.source]} -> n{numbers[part.target]} [label="{_dot_text(part.label)}"{style}];\n'
    yield "}\n"


def _mermaid_text(text: str) -> str:
    return re.sub(r"[^\w ./,()-]", lambda match: f"#{ord(match[0])};", printable(text))


def _dot_text(text: str) -> str:
    return printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
