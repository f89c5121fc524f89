"""The quirks of dbt, which reports through dbt-ol."""

from collections import defaultdict
from typing import Any

from graph_lineage.model.facts import DatasetFacts, EventFacts
from graph_lineage.model.names import DatasetName
from graph_lineage.openlineage.inferred import Analyse, ask
from graph_lineage.openlineage.naming import EventNaming
from graph_lineage.openlineage.scripts import script_of
from graph_lineage.openlineage.sql_parser import is_named, unquoted
from graph_lineage.util.lenient import text

_BUILDS = frozenset({"MODEL", "SEED", "SNAPSHOT", ""})
"""Older versions send no job type."""


def is_producer(producer: str, job_type: dict[str, Any]) -> bool:
    """`import-dbt` gives the same job type, and has none of these quirks."""
    if producer.startswith("urn:graph-lineage:import-dbt"):
        return False
    return "/integration/dbt" in producer or text(job_type.get("integration")).upper() == "DBT"


def correct_run(event: EventFacts, job_type: dict[str, Any]) -> None:
    """The command is part of a job's name: `dbt build` adds `.build.run` to the name that `dbt run` gives."""
    if event.run and text(job_type.get("jobType")).upper() in _BUILDS:
        event.run.semantics = event.run.semantics._replace(writer="dbt")


def correct_inputs(
    event: EventFacts, sql_facet: dict[str, Any], naming: EventNaming, analyse: Analyse
) -> set[DatasetName]:
    """A model's inputs are its parents in the project, and two kinds of parent are no table.

    An ephemeral model is a CTE, and a source is sent under its name even where its `identifier` names the table.
    Adds the tables that the SQL reads in their place, and returns the inputs that are left without a table.
    """
    sql = unquoted(text(sql_facet.get("query")))
    unread = [each for each in event.inputs if not is_named(each.name, sql)]
    if not sql or not unread or len(event.outputs) != 1:
        return set()
    found = ask(analyse, script_of(event, sql_facet, naming)).lineage.get(event.outputs[0].name)
    read = {naming.dataset(*name) for name in found.inputs or ()} if found else set()
    unlisted = read.difference(each.name for each in (*event.inputs, *event.outputs))
    non_tables, sources = set(), defaultdict(list)
    for parent in unread if read else ():
        schema, table = _split(parent.name)
        if parent.name not in read and f"__dbt__cte__{table}" in sql:
            non_tables.add(parent.name)
        elif parent.name not in read and "dbt_model" not in parent.facets:
            sources[schema].append(parent)
    for schema, parents in sources.items():
        tables = [name for name in unlisted if _split(name)[0] == schema]
        if len(tables) == len(parents) == 1:
            # No alias: the source's name may also be a table's, or stand for another table tomorrow.
            parents[0].name, parents[0].aliases = tables[0], ()
            unlisted.remove(tables[0])
        elif len(tables) >= len(parents):
            non_tables.update(parent.name for parent in parents)
    event.inputs.extend(map(DatasetFacts, sorted(unlisted)))
    return non_tables


def _split(dataset: DatasetName) -> tuple[str, str]:
    schema, _, table = unquoted(dataset.name).rpartition(".")
    return schema, table
