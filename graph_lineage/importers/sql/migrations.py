"""The conventions of migration tools: in which order their files run, and which parts undo the others."""

import re

_UNDO_FILE = re.compile(r"(?:^|/)(?:U\d[\d._]*__[^/]*|(?:[^/]*[._-])?(?:down|undo|rollback)\.sql(?:\.gz)?|revert/.*)$")
_UNDO_SECTION = re.compile(
    r"^(?:--|#)\s*(?:\+goose down|\+migrate down|migrate:down|//\s*@undo|--- !downs|!downs)\b",
    re.IGNORECASE | re.MULTILINE,
)
_VERSIONED = re.compile(r"(?:^|/)[vV]?\d[^/]*(?:/(?:up|migration)\.sql)?$")


def is_undo(name: str) -> bool:
    return bool(_UNDO_FILE.search(name))


def without_undo(text: str) -> str:
    return _UNDO_SECTION.split(text, maxsplit=1)[0]


def is_versioned(name: str) -> bool:
    return bool(_VERSIONED.search(name))


def run_order(name: str) -> tuple[bool, list[tuple[str, int]]]:
    """Numbers by their value, so that V2 comes before V2.1 and V10. Flyway's repeatable migrations come last."""
    pieces = re.findall(r"(\D*)(\d{0,99})", name.replace("__", "\0"))
    return name.rpartition("/")[2].startswith("R__"), [(text, int(digits or -1)) for text, digits in pieces]
