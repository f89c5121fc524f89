"""Readers for facets, where any value may be null or of the wrong type. What cannot be read counts as absent."""

from typing import Any

import orjson


def members(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return orjson.dumps(value).decode() if isinstance(value, bool | int | float) else ""


def flag(value: Any) -> bool:
    return value is True or (isinstance(value, str) and value.lower() == "true")


def is_deleted(facet: Any) -> bool:
    return isinstance(facet, dict) and flag(facet.get("_deleted"))


def is_empty(facet: Any) -> bool:
    """Whether a facet holds nothing but its envelope and empty values."""
    if not isinstance(facet, dict):
        return facet is None
    return all(name[:1] == "_" or value is None or value == [] or value == {} for name, value in facet.items())


def reports_failures(extraction_error: Any) -> bool:
    """Whether this `extractionError` facet says that the producer could not extract some of the run's lineage."""
    facet = members(extraction_error)
    return not is_deleted(facet) and (bool(facet.get("errors")) or text(facet.get("failedTasks")) not in ("", "0"))
