"""A message from a queue that is not a valid event has no sender to refuse. The journal keeps it in an envelope."""

import base64
from typing import Any

import orjson

from graph_lineage.ingest.intake import Intake
from graph_lineage.journal.store import NewEvent
from graph_lineage.model.errors import BadInput
from graph_lineage.openlineage.decoding import DEEPEST_NESTING, GZIP_MAGIC, gunzip, parse_json
from graph_lineage.openlineage.retractions import retraction_in

# Events are stored with sorted keys and always have an `eventTime`, which sorts before this one.
_START = b'{"unreadableMessage":'

NO_LIMITS = Intake(2**30, DEEPEST_NESTING)
"""For commands, which do not know the limits that the server has."""


def check_message(message: bytes, intake: Intake) -> NewEvent:
    if message.startswith(GZIP_MAGIC):
        message = gunzip(message, intake.max_event_bytes)
    event = intake.check(parse_json(message))
    if retraction_in(event.body):
        raise BadInput("a retraction needs a key with the admin scope, so it cannot come from a queue")
    return event


def envelope(message: bytes, origin: str) -> NewEvent:
    content = {"origin": origin, "base64": base64.b64encode(message).decode()}
    return NewEvent(_START + orjson.dumps(content) + b"}", b"unreadable")


def is_envelope(body: bytes) -> bool:
    return body.startswith(_START)


def as_received(body: bytes) -> bytes:
    return base64.b64decode(_content(body)["base64"]) if is_envelope(body) else body


def event_in(body: bytes, intake: Intake) -> bytes:
    """A journal entry's event. An envelope is checked again each time, since a limit may have been raised."""
    if not is_envelope(body):
        return body
    try:
        return check_message(as_received(body), intake).body
    except BadInput as error:
        raise BadInput(f"{_content(body)['origin']}: {error}") from None


def _content(body: bytes) -> Any:
    return orjson.loads(body)["unreadableMessage"]
