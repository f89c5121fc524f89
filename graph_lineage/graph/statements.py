"""Loads the statements under `cypher/`."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel holds the folder inside the package; a checkout has it at the top.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").is_dir() else _PACKAGE.parent / "cypher"


@cache
def load(name: str, dialect: str = "") -> str:
    override = FOLDER / f"{name}.{dialect}.cypher"
    path = override if dialect and override.exists() else FOLDER / f"{name}.cypher"
    lines = path.read_text(encoding="utf-8").splitlines()
    return "\n".join(line for line in lines if not line.startswith("//"))


def split(name: str, dialect: str = "") -> list[str]:
    """For a file of several statements."""
    return [statement for statement in load(name, dialect).split(";") if statement.strip()]


@cache
def only_writes(name: str) -> bool:
    """Whether it answers with no rows. A subquery's RETURN is indented, and so does not count."""
    return name.startswith("write/") and not any(line.startswith("RETURN") for line in load(name).splitlines())
