"""The quirks of Debezium, whose one run copies each of many tables to a topic of its own, or back."""

import re
from typing import Any

from graph_lineage.model.facts import DatasetFacts, EventFacts
from graph_lineage.util.lenient import text

_NOT_IN_TOPICS = re.compile(r"[^a-z0-9._-]")


def is_producer(producer: str, job_type: dict[str, Any]) -> bool:
    return "debezium" in producer.lower() or text(job_type.get("integration")).upper() == "DEBEZIUM"


def correct_run(event: EventFacts) -> None:
    """Each table and each topic comes in an event of its own, so a pair is known by its names alone.

    A source connector copies `[database.]schema.table` to the topic `prefix.schema.table`. A sink connector copies the
    topic `a.b.c` to the table `[database.][schema.]a_b_c`.
    """
    for dataset in event.inputs:
        dataset.pairing = "_".join(_parts(dataset)) if _is_topic(dataset) else ".".join(_parts(dataset)[-2:])
    for dataset in event.outputs:
        dataset.pairing = ".".join(_parts(dataset)[-2:]) if _is_topic(dataset) else _parts(dataset)[-1]


def _is_topic(dataset: DatasetFacts) -> bool:
    scheme, separator, _ = dataset.name.namespace.lower().partition("://")
    return scheme == "kafka" or not separator


def _parts(dataset: DatasetFacts) -> list[str]:
    return _NOT_IN_TOPICS.sub("_", dataset.name.name.lower()).split(".")
