"""The rules for people's own tags and properties on a field."""

from datetime import UTC, datetime

import orjson

from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.errors import BadInput, TooLarge
from graph_lineage.model.time import FOREVER, to_instant

LONGEST_NAME = 256
LARGEST_ANNOTATION = 64 * 1024


def annotation_time(*views: DatasetView, refused: str = "none") -> int:
    """The latest note or decision wins, so a new one must be later than the rest whatever the clocks said then."""
    instant = max(to_instant(datetime.now(UTC)), *(view.annotated_at + 1 for view in views))
    if instant >= FOREVER:
        raise BadInput(f"a note on this dataset is dated at the last possible time, so {refused} can follow it")
    return instant


def check_annotation(added: list[str], removed: list[str], properties: object, role_prefix: str) -> dict[str, object]:
    if not isinstance(properties, dict | None):
        raise BadInput("properties must be an object")
    noted = properties or {}
    if not all(name.strip() and len(name) <= LONGEST_NAME for name in (*added, *removed, *noted)):
        raise BadInput(f"the name of a tag or a property must have from 1 to {LONGEST_NAME} characters")
    if both := set(added) & set(removed):
        raise BadInput(f"the tag {min(both)!r} is both added and removed")
    if any(tag.startswith(role_prefix) for tag in added):
        raise BadInput(f"tags that start with {role_prefix} are grants, which only producers state")
    try:
        size = len(orjson.dumps([added, removed, noted]))
    except orjson.JSONEncodeError as error:
        raise BadInput(f"the properties cannot be stored: {error}") from error
    if size > LARGEST_ANNOTATION:
        raise TooLarge(f"one annotation may hold at most {LARGEST_ANNOTATION // 1024} kB")
    return noted
