"""Quirks of OpenLineage's Spark listener."""

from typing import Any

from graph_lineage.model.lineage import Flow, Transformation
from graph_lineage.util.lenient import members, text


def mended_keys(facet: Any, keys: list[Flow]) -> list[Flow]:
    """Over JDBC, it calls the keys of a whole write DIRECT, which would make each a copy in every column written."""
    if "/integration/spark" not in text(members(facet).get("_producer")):
        return keys
    return [
        key._replace(
            transformations=tuple(step for step in key.transformations if step.type != "DIRECT")
            or (Transformation("INDIRECT"),)
        )
        for key in keys
    ]
