"""The results of data quality tests, in the specification's facet and in that of Great Expectations."""

from typing import Any

from graph_lineage.model.reports import Assertion
from graph_lineage.model.secrets import redact_text
from graph_lineage.util.lenient import members, objects, text

FACETS = frozenset({"dataQualityAssertions", "greatExpectations_assertions"})


def read_assertions(facet: Any) -> tuple[Assertion, ...]:
    """An entry with no name or no result is left out: it is neither a success nor a failure."""
    found = []
    for entry in objects(members(facet).get("assertions")):
        kind = _first(entry, "assertion", "expectationType")
        name, success = _first(entry, "name") or kind, _success(entry.get("success"))
        if name and success is not None:
            column, severity = _first(entry, "column", "columnId"), _first(entry, "severity").lower()
            values = (_first(entry, "expected"), _first(entry, "actual"))
            found.append(Assertion(name, kind, column, success, severity, *values))
    return tuple(found)


def _first(entry: dict[str, Any], *keys: str) -> str:
    return redact_text(next(filter(None, (text(entry.get(key)) for key in keys)), ""))


def _success(value: Any) -> bool | None:
    return value if isinstance(value, bool) else {"true": True, "false": False}.get(text(value).lower())
