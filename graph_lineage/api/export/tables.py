"""Rows as an aligned table, CSV or a JSON array. Each yields text as the rows arrive."""

import csv
import io
import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from graph_lineage.util.text import printable

_MEASURED_ROWS = 2000
_WIDEST_COLUMN = 80
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")  # and their full-width forms

Row = Sequence[object]


def as_table(header: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    """The first rows decide the widths. A longer cell pushes its neighbours along, and is never cut."""
    lines = ([printable(_text(cell)) for cell in row] for row in chain([header], rows))
    first = list(islice(lines, _MEASURED_ROWS))
    widths = [min(max(map(_width, column)), _WIDEST_COLUMN) for column in zip(*first, strict=True)]
    for line in chain(first, lines):
        padded = (cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True))
        yield "  ".join(padded).rstrip() + "\n"


def as_csv(header: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    buffer = io.StringIO()
    # Quoting every cell keeps a `;` or a tab from starting a new one where a spreadsheet splits on those.
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL)
    for row in chain([header], rows):
        writer.writerow([_inert(_text(cell)) for cell in row])
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def as_json_array(items: Iterable[object]) -> Iterator[str]:
    """In ASCII, so that no character can steer a terminal."""
    yield "["
    for position, item in enumerate(items):
        yield (",\n" if position else "\n") + json.dumps(item)
    yield "\n]"


def _text(cell: object) -> str:
    if isinstance(cell, list | tuple):
        return ", ".join(map(_text, cell))
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)


def _inert(cell: str) -> str:
    return "'" + cell if cell.startswith(("\t", "\r", "\n")) or cell.lstrip().startswith(_FORMULA_STARTS) else cell


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    return sum(0 if unicodedata.combining(it) else 1 + (unicodedata.east_asian_width(it) in "WF") for it in cell)
