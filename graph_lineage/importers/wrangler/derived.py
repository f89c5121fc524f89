"""Values that the directive table's labels use beside the arguments. An empty list leaves a name out."""

from collections.abc import Callable, Mapping

from graph_lineage.model.errors import BadInput

Values = Mapping[str, list[str]]


def _is_true(values: Values, name: str) -> bool:
    return "".join(values[name]).lower() == "true"


def _onto_itself(values: Values) -> bool:
    return values["c"][0].casefold() == values["d"][0].casefold()


def _has_header(values: Values) -> bool:
    # The delimiter is optional too, so the flag can stand in its place.
    return _is_true(values, "header") or ("delimiter" in values and _is_true(values, "delimiter"))


def _hides_digits(values: Values) -> bool:
    return bool(values["mask"][0].strip("#- "))


def _positions(values: Values) -> list[str]:
    if not values["widths"] or not all(width.isdigit() for width in values["widths"]):
        raise BadInput("parse-as-fixed-length needs widths like 2,4,5")
    return [str(position) for position in range(1, len(values["widths"]) + 1)]


DERIVED: dict[str, Callable[[Values], list[str]]] = {
    "unforced": lambda values: [] if _is_true(values, "force") or _onto_itself(values) else values["d"],
    "hidden": lambda values: values["c"] if _hides_digits(values) else [],
    "shown": lambda values: [] if _hides_digits(values) else values["c"],
    "dates": lambda values: [name for name in values["a"] + values["b"] if name.lower() != "now"],
    "encoding": lambda values: [values["method"][0].lower()],
    "catalog_name": lambda values: [values["catalog"][0].lower().replace("-", "_")],
    "positions": _positions,
    "headed": lambda values: [""] if _has_header(values) else [],
    "headerless": lambda values: [] if _has_header(values) else values["c"],
    "lettered": lambda values: [] if _has_header(values) else [""],
}
