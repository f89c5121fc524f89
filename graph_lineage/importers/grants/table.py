"""The rows of a grants file, each with its cells by what they mean."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from graph_lineage.model.errors import BadInput

HEADINGS = {
    "role": ("grantee", "grantee_name", "role", "role_name"),
    "privilege": ("privilege_type", "privilege", "privileges", "permission"),
    "table": ("dataset", "dataset_name", "table_name", "table", "object_name", "name"),
    "column": ("column_name", "column", "field"),
    "schema": ("table_schema", "object_schema", "schema_name", "schema"),
    "database": ("table_catalog", "object_catalog", "database_name", "database", "catalog"),
    "namespace": ("namespace",),
    "kind": ("granted_on", "object_type"),
    "role_kind": ("granted_to",),
    "deleted": ("deleted_on",),
}
"""Of two headings for one thing, the first counts."""
MOST_TITLE_LINES = 50

_REQUIRED = ("role", "table", "privilege")
_SEPARATORS = ",;\t|"
_NULLS = ("NULL", "\\N")
_ROW_COUNT = re.compile(r"\((\d{1,12}) rows?\)")
_CONTROL = re.compile(r"[\x00-\x1f]")
_RULE = re.compile(r"[-+:=` ]*")


class Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """Has a key for each of `HEADINGS` that the file has."""
    problem: str = ""


def read_rows(text: str) -> Iterator[Row]:
    """A later header, as in two exports in one file, holds for the rows under it."""
    lines = io.StringIO(text, newline="\n").readlines()
    skipped, separator = _find_header(lines)
    reader = csv.reader(lines[skipped:], delimiter=separator, skipinitialspace=True)
    header: dict[str, int] = {}
    width = count = 0
    while True:
        line = skipped + reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield Row(line, {}, f"it cannot be split into cells: {error}")
            return
        if _RULE.fullmatch("".join(cells)):
            continue
        if _is_header(positions := _positions(cells)):
            header, width, count = positions, len(cells), 0
            headings = list(map(_heading, cells))
            if twice := [cells[at] for at in header.values() if headings.count(headings[at]) > 1]:
                yield Row(line, {}, f"two columns are called {twice[0]}")
        elif footer := _ROW_COUNT.fullmatch("".join(cells)):
            if int(footer[1]) != count:
                yield Row(line, {}, f"it counts {footer[1]} rows, and there are {count}")
        else:
            count += 1
            yield _row(line, cells, header, width)


def _row(line: int, cells: Sequence[str], header: dict[str, int], width: int) -> Row:
    if any("\n" in cells[at] for at in header.values() if at < len(cells)) or _has_swallowed_rows(cells):
        return Row(line, {}, "a quote is not closed, or a cell has a line break")
    if len(cells) <= max(header.values()) or any(cells[width:]):
        return Row(line, {}, f"it has {len(cells)} cells, and the header has {width}")
    if odd := [cells[at] for at in header.values() if _CONTROL.search(cells[at])]:
        return Row(line, {}, f"{odd[0]} has a control character")
    return Row(line, {key: "" if cells[at] in _NULLS else cells[at] for key, at in header.items()})


def _has_swallowed_rows(cells: Sequence[str]) -> bool:
    """A remark may have several lines, but none that looks like a row."""
    later_lines = (line for cell in cells for line in cell.split("\n")[1:])
    return any(line.count(separator) >= len(_REQUIRED) - 1 for line in later_lines for separator in _SEPARATORS)


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", cell.casefold()).strip("_")


def _positions(cells: Sequence[str]) -> dict[str, int]:
    headings = list(map(_heading, cells))
    found = ((key, next((it for it in names if it in headings), None)) for key, names in HEADINGS.items())
    return {key: headings.index(name) for key, name in found if name}


def _is_header(positions: dict[str, int]) -> bool:
    return all(key in positions for key in _REQUIRED)


def _find_header(lines: Sequence[str]) -> tuple[int, str]:
    """The number of lines above it, and its separator."""
    closest: tuple[int, dict[str, int]] = 0, {}
    for at, line in enumerate(islice(lines, MOST_TITLE_LINES + 1)):
        for separator in _SEPARATORS:
            positions = _positions(line.split(separator))
            if _is_header(positions):
                return at, separator
            closest = max(closest, (at, positions), key=lambda each: len(each[1]))
    if len(closest[1]) > 1:
        missing = next(key for key in _REQUIRED if key not in closest[1])
        raise BadInput(f"the header at line {closest[0] + 1} has no column called {' or '.join(HEADINGS[missing])}")
    raise BadInput(
        f"no header in the first {MOST_TITLE_LINES + 1} lines: it needs the columns role, dataset and privilege, or"
        " grantee, table_name and privilege_type, separated by commas, semicolons, tabs or bars"
    )
