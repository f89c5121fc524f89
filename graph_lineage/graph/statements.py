"""Loads the statements under `cypher/`."""

import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the folder inside the package; a checkout has it at the top.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


def filled(name: str, *parts: str) -> str:
    """The name of a template under `overlay/`, with what is to stand for `<0>`, `<1>` and so on. Never users' text."""
    return "\n".join((name, *parts))


@cache
def has_variant(name: str, dialect: str) -> bool:
    return "\n" not in name and (FOLDER / f"{name}.{dialect}.cypher").exists()


@cache
def load(name: str, dialect: str = "") -> str:
    name, *parts = name.split("\n")
    path = FOLDER / (f"{name}.{dialect}.cypher" if has_variant(name, dialect) else f"{name}.cypher")
    lines = path.read_text(encoding="utf-8").splitlines()
    text = "\n".join(line for line in lines if not line.startswith("//"))
    return re.sub(r"<(\d)>", lambda place: parts[int(place[1])], text) if parts else text


def split(name: str, dialect: str = "") -> list[str]:
    """For a file of several statements."""
    return [statement for statement in load(name, dialect).split(";") if statement.strip()]


@cache
def only_writes(name: str) -> bool:
    """Whether it answers with no rows. A subquery's RETURN is indented, and so does not count."""
    return name.startswith("write/") and not any(line.startswith("RETURN") for line in load(name).splitlines())
