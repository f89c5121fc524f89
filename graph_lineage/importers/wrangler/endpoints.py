"""Which dataset a source or sink stage reads or writes."""

import re
from collections import defaultdict
from collections.abc import Iterable

from graph_lineage.importers.wrangler.export import Stage
from graph_lineage.model.names import DatasetName
from graph_lineage.model.operations import Endpoint

_TABLES = ("table", "tableName")
_PLACES = ("path", "topic", "name")
_REPORTED = (*_TABLES, *_PLACES, "dataset", "database", "format", "fileRegex")
"""Other properties stay behind, because they hold passwords and keys."""
_CREDENTIALS = re.compile(r"(?<=://)[^/@]*(?:@[^/@]*)*@|(?<=[^?])\?[^?/]*=.*")


def endpoints(stages: Iterable[Stage], namespace: str) -> dict[str, Endpoint]:
    """By the name of the stage."""
    stages = list(stages)
    places: defaultdict[str, set[str]] = defaultdict(set)
    for stage in stages:
        places[stage.properties.get("referenceName", "")].add(_place(stage))
    answer = {}
    for stage in stages:
        reference = stage.properties.get("referenceName", "")
        # People type one reference name for different tables, which would merge them.
        name = reference if reference and len(places[reference] - {""}) <= 1 else _place(stage) or reference
        properties = tuple((key, _property(stage, key)) for key in sorted(_REPORTED) if key in stage.properties)
        answer[stage.name] = Endpoint(DatasetName(namespace, name or stage.name), properties)
    return answer


def _place(stage: Stage) -> str:
    if table := next(filter(None, (_property(stage, key) for key in _TABLES)), ""):
        container = _property(stage, "dataset") or _property(stage, "database")
        return f"{container}.{table}" if container else table
    return next(filter(None, (_property(stage, key) for key in _PLACES)), "")


def _property(stage: Stage, key: str) -> str:
    value = stage.properties.get(key, "")
    return _CREDENTIALS.sub("", value) if "://" in value else value
