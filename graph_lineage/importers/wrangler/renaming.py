"""The directives that rename every column."""

import re
import warnings
from collections.abc import Callable, Mapping

from graph_lineage.model.errors import BadInput

Renaming = Callable[[str], str]
LONGEST_NAME = 1_000

_REPLACEMENT = re.compile(r"\\(.)|\$(\d)", re.DOTALL)


def renaming(directive: str, arguments: Mapping[str, list[str]]) -> Renaming | None:
    """None for a Java regular expression that Python would read differently or not at all."""
    if directive == "cleanse-column-names":
        return lambda name: re.sub("[^a-z0-9_]", "_", name.strip().lower())
    if directive == "change-column-case":
        return str.upper if "".join(arguments["case"]).lower() in ("upper", "uppercase") else str.lower
    return _sed(arguments["sed"][0].strip())


def _sed(script: str) -> Renaming | None:
    parts = re.split(rf"(?<!\\){re.escape(script[1:2])}", script[2:]) if len(script) > 1 else []
    if len(parts) != 3 or script[0] not in "sy" or not re.fullmatch("[gIip]*", parts[2]):
        if len(parts) == 3 and script[0] == "s" and re.fullmatch(r"[gIip\d]*", parts[2]):
            return None
        raise BadInput("columns-replace needs a script like s/old/new/g")
    old, new, flags = parts
    if script[0] == "y":
        table = dict(zip(map(ord, old), new, strict=False))
        return lambda name: name.translate(table)
    try:
        with warnings.catch_warnings(action="error"):
            pattern = re.compile(old, re.ASCII | (re.IGNORECASE if "i" in flags.lower() else 0))
    except (re.error, Warning, OverflowError, RecursionError, ValueError):
        return None
    if any(int(part[2]) > pattern.groups for part in _REPLACEMENT.finditer(new) if part[2]):
        raise BadInput("the replacement names a group that the pattern does not have")

    def replacement(match: re.Match[str]) -> str:
        return _REPLACEMENT.sub(lambda part: part[1] or match[int(part[2])] or "", new)

    def rename(name: str) -> str:
        renamed = pattern.sub(replacement, name, count=0 if "g" in flags else 1)
        if len(renamed) > max(LONGEST_NAME, len(name)):
            raise BadInput(f"columns-replace makes a name longer than {LONGEST_NAME:,} characters")
        return renamed or name

    return rename
