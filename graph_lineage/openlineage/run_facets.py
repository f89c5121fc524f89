"""The standard facets of a run that the graph shows as properties."""

from typing import Any

from graph_lineage.model.errors import BadInput
from graph_lineage.model.runs import Detail
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.time import parse_instant
from graph_lineage.util.lenient import is_deleted, members, text

_LONGEST_ERROR = 4000
_LONGEST_STACK_TRACE = 16_000


def read_error(facet: Any) -> dict[str, Any]:
    error = {} if is_deleted(facet) else members(facet)
    return {
        Detail.ERROR.value: redact_text(text(error.get("message")))[:_LONGEST_ERROR],
        Detail.STACK_TRACE.value: redact_text(text(error.get("stackTrace")))[:_LONGEST_STACK_TRACE],
    }


def read_nominal_time(facet: Any) -> list[int | None]:
    times = {} if is_deleted(facet) else members(facet)
    return [_instant(text(times.get(key))) for key in ("nominalStartTime", "nominalEndTime")]


def _instant(stated: str) -> int | None:
    try:
        return parse_instant(stated) if stated else None
    except BadInput:  # The facet is kept as it came.
        return None
