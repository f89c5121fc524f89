"""A retraction travels as a DatasetEvent, like a note. Its dataset is only there to make it a valid one."""

import re
from collections.abc import Iterable
from typing import Any

import orjson

from graph_lineage.model.names import digest_of
from graph_lineage.model.retractions import Retraction
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.time import format_instant, parse_instant
from graph_lineage.util.lenient import members, text

FACET = "graphLineage_retraction"
EVENT_ID = re.compile("[0-9a-f]{32}")

_AS_STORED = orjson.dumps(FACET)


def retraction_event(events: Iterable[str], instant: int, by: str, reason: str) -> dict[str, Any]:
    facet = {"events": sorted(events), "by": by, "reason": reason}
    return {
        "eventTime": format_instant(instant),
        "producer": "graph-lineage",
        "dataset": {"namespace": "graph-lineage", "name": "retractions", "facets": {FACET: facet}},
    }


def retraction_in(body: bytes) -> Retraction | None:
    """`body` is a valid event, as the journal stores it."""
    if _AS_STORED not in body:
        return None
    event = orjson.loads(body)
    facets = members(members(event.get("dataset")).get("facets"))
    if event.get("job") is not None or FACET not in facets:
        return None
    facet = members(facets[FACET])
    listed = facet["events"] if isinstance(facet.get("events"), list) else []
    return Retraction(
        digest_of(body).hex(),
        parse_instant(event["eventTime"]),
        text(facet.get("by")),
        redact_text(text(facet.get("reason"))),
        frozenset(each for each in map(text, listed) if EVENT_ID.fullmatch(each)),
    )
