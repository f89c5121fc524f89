"""The role-by-field matrix in each of its formats."""

from collections.abc import Callable, Iterator

from graph_lineage.api.export.tables import Row, as_csv, as_json_array, as_table
from graph_lineage.model.dataset import FieldView
from graph_lineage.model.time import format_instant
from graph_lineage.services.access.matrix import Matrix


def _header(matrix: Matrix) -> list[str]:
    return ["dataset", "field", *matrix.roles, "received_at", "sender", "late"]


def _rows(matrix: Matrix) -> Iterator[Row]:
    for field, cells in matrix.rows():
        yield [field.dataset.name.name, field.name, *(cell.name for cell in cells), *_arrival(matrix, field)]


def _arrival(matrix: Matrix, field: FieldView) -> Row:
    found = matrix.arrivals.get(field.dataset)
    return (format_instant(found.received), found.sender or None, found.late) if found else (None, None, None)


def _table(matrix: Matrix) -> Iterator[str]:
    yield from as_table(_header(matrix), _rows(matrix))
    if not matrix.roles:
        yield "\nNo role holds a grant here.\n"


def _json(matrix: Matrix) -> Iterator[str]:
    yield from as_json_array(
        {"dataset": dataset, "field": field, "visibility": dict(zip(matrix.roles, cells, strict=True))}
        | {"receivedAt": received, "sender": sender, "late": late}
        for dataset, field, *cells, received, sender, late in _rows(matrix)
    )
    yield "\n"


FORMATS: dict[str, Callable[[Matrix], Iterator[str]]] = {
    "table": _table,
    "json": _json,
    "csv": lambda matrix: as_csv(_header(matrix), _rows(matrix)),
}
