"""The role-by-field matrix in each of its formats."""

from collections.abc import Callable, Iterator

from graph_lineage.api.export.tables import Row, as_csv, as_json_array, as_table
from graph_lineage.services.access.matrix import Matrix


def _header(matrix: Matrix) -> list[str]:
    return ["dataset", "field", *matrix.roles]


def _rows(matrix: Matrix) -> Iterator[Row]:
    return ([field.dataset.name.name, field.name, *(cell.name for cell in cells)] for field, cells in matrix.rows())


def _table(matrix: Matrix) -> Iterator[str]:
    yield from as_table(_header(matrix), _rows(matrix))
    if not matrix.roles:
        yield "\nNo role holds a grant here.\n"


def _json(matrix: Matrix) -> Iterator[str]:
    yield from as_json_array(
        {"dataset": dataset, "field": field, "visibility": dict(zip(matrix.roles, cells, strict=True))}
        for dataset, field, *cells in _rows(matrix)
    )
    yield "\n"


FORMATS: dict[str, Callable[[Matrix], Iterator[str]]] = {
    "table": _table,
    "json": _json,
    "csv": lambda matrix: as_csv(_header(matrix), _rows(matrix)),
}
