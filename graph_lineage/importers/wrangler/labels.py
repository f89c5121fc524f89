"""Labels say what a directive does to columns: `Read $1 $2; Add $3`. A run of Reads feeds the labels after it."""

import re
from functools import cache
from typing import Literal, NamedTuple

from graph_lineage.importers.wrangler.scanner import mistake

PLACEHOLDER = re.compile(r"\$\{(\w+)\}|\$(\d+|[a-z]+)")
_WORD = re.compile(r"""'[^']*'|"[^"]*"|[^\s,]+""")
_SEPARATOR = re.compile(r";|,(?=\s*(?:Read|Modify|Add|Drop|Swap|Rename|Copy|Mask|Filter)\b)")
_TAKE_SETS = ("read", "modify", "add")
_TAKE_PAIRS = ("swap", "rename", "copy")
_CUSTOM_VERBS = (*_TAKE_SETS, "drop", *_TAKE_PAIRS, "mask", "filter")


class Label(NamedTuple):
    verb: str
    names: tuple[str, ...]
    scope: Literal["named", "all", "formatted"] = "named"
    """With `all`, the names are the exceptions. With `formatted`, they are patterns."""


CustomLabels = dict[str, tuple[Label, ...]]


@cache
def parse_labels(text: str) -> tuple[Label, ...]:
    return tuple(_label(words) for part in _SEPARATOR.split(text) if (words := _WORD.findall(part)))


def read_declarations(text: str) -> CustomLabels:
    """A file of `directive: labels` lines."""
    labels: CustomLabels = {}
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not line.lstrip().startswith(("#", "//")):
            labels.update(read_declaration(number, line))
    return labels


def read_declaration(line: int, text: str) -> CustomLabels:
    name, colon, rest = (part.strip() for part in text.partition(":"))
    if not colon or not re.fullmatch(r"[\w-]+", name):
        raise mistake(line, "write a directive's labels like `text-reverse: Modify $1`")
    labels = parse_labels(rest)
    for label in labels:
        if problem := _problem(label):
            raise mistake(line, problem)
    return {name.lower(): labels}


def _label(words: list[str]) -> Label:
    verb, lowered = words[0].lower(), [word.lower() for word in words[1:4]]
    names = tuple(word[1:-1] if word[0] == word[-1] in "'\"" else word.removeprefix(":") for word in words[1:])
    match lowered:
        case ["all", "columns"] | ["all", "columns", "minus"]:
            return Label(verb, names[3:], "all")
        case ["all", "columns", "formatted"]:
            return Label(verb, names[3:], "formatted")
    return Label(verb, names)


def _problem(label: Label) -> str | None:
    verb = label.verb.capitalize()
    if label.verb not in _CUSTOM_VERBS:
        return f"{verb[:40]!r} is not a label: use {', '.join(map(str.capitalize, _CUSTOM_VERBS))}"
    if label.scope != "named" and label.verb not in _TAKE_SETS:
        return f"{verb} must list its columns by name"
    if label.verb in _TAKE_PAIRS and len(label.names) != 2:
        return f"{verb} takes two columns"
    if "" in label.names or not (label.names or label.scope == "all" or label.verb == "filter"):
        return f"{verb} lacks a column"
    for mark in PLACEHOLDER.finditer(" ".join(label.names)):
        if not (mark[1] or mark[2]).isdigit():
            return f"{mark[0][:40]} is not an argument: they are called $1, $2 and so on"
    return None
