"""The habits of dbt, which reports through dbt-ol."""

from typing import Any

from graph_lineage.model.facts import EventFacts
from graph_lineage.util.lenient import text

_BUILDS = frozenset({"MODEL", "SEED", "SNAPSHOT", ""})
"""Older versions send no job type."""


def is_producer(producer: str, job_type: dict[str, Any]) -> bool:
    return "/integration/dbt" in producer or text(job_type.get("integration")).upper() == "DBT"


def mend_run(event: EventFacts, job_type: dict[str, Any]) -> None:
    """The command is part of a job's name: `dbt build` adds `.build.run` to the name that `dbt run` gives."""
    if event.run and text(job_type.get("jobType")).upper() in _BUILDS:
        event.run.habits = event.run.habits._replace(writer="dbt")
