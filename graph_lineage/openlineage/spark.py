"""Quirks of OpenLineage's Spark listener."""

from typing import Any

from graph_lineage.model.facts import EventFacts, Replacement
from graph_lineage.model.lineage import Flow, Transformation
from graph_lineage.util.lenient import members, text

_COMMANDS_THAT_APPEND = ("_table_as_select_command", "save_into_data_source_command")


def is_producer(producer: str) -> bool:
    return "/integration/spark" in producer


def correct_run(event: EventFacts) -> None:
    """`saveAsTable`, and `save` to Delta or JDBC, say CREATE when they append. An overwrite has its own word."""
    if event.job and any(command in event.job.name.name for command in _COMMANDS_THAT_APPEND):
        for output in event.outputs:
            if output.lifecycle == "CREATE":
                output.replaces = Replacement.NONE


def corrected_keys(facet: Any, keys: list[Flow]) -> list[Flow]:
    """Over JDBC, it calls the keys of a whole write DIRECT, which would make each a copy in every column written."""
    if not is_producer(text(members(facet).get("_producer"))):
        return keys
    return [
        key._replace(
            transformations=tuple(step for step in key.transformations if step.type != "DIRECT")
            or (Transformation("INDIRECT"),)
        )
        for key in keys
    ]
