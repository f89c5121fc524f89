"""Resolves the lineage of a job event's outputs, which several facets, its SQL and its producer's quirks bear on."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from graph_lineage.model.facts import DatasetFacts, EventFacts, LineageFact
from graph_lineage.model.lineage import Authority, Lineage
from graph_lineage.model.names import DatasetName
from graph_lineage.openlineage import dbt, debezium, duckdb_acl, spark, sql_parser
from graph_lineage.openlineage.column_lineage import read_job_lineage
from graph_lineage.openlineage.inferred import Analyse, with_inputs
from graph_lineage.openlineage.naming import EventNaming
from graph_lineage.openlineage.scripts import add_script
from graph_lineage.sql.limits import MAX_CHARACTERS
from graph_lineage.util.lenient import members, text

_MAY_REPLACE = re.compile(
    r"\b(?:create|overwrite|truncate|del(?:ete)?|drop|alter|(?:sp_)?rename|exchange|replace\s+(?:table|view))\b"
    r"|(?<!insert)(?<!merge)\sinto\b",
    re.IGNORECASE,
)


def resolve_lineage(
    facts: EventFacts, producer: str, job_facets: dict[str, Any], naming: EventNaming, analyse: Analyse | None
) -> None:
    job_type, sql_facet = members(job_facets.get("jobType")), members(job_facets.get("sql"))
    if parsed := sql_parser.is_user(producer, job_type):
        sql_parser.keep_own_columns(facts.outputs)
    if "lineage" in job_facets:
        _add_job_lineage(facts, job_facets["lineage"], naming)
    _apply_quirks(facts, producer, job_type)
    _add_replacements(facts, sql_facet)
    if not analyse or not text(sql_facet.get("query")) or not facts.outputs:
        return
    is_dbt = dbt.is_producer(producer, job_type)
    non_tables = dbt.correct_inputs(facts, sql_facet, naming, analyse) if is_dbt else set()
    add_script(facts, sql_facet, naming, parsed=parsed, non_tables=non_tables, documented=is_dbt)
    if non_tables and not facts.script and (stated := facts.outputs[0].lineage):
        fed = with_inputs(Lineage.decode(stated.document.content), {each.name for each in facts.inputs} - non_tables)
        facts.outputs[0].lineage = LineageFact.of(fed) if fed else None


def _apply_quirks(facts: EventFacts, producer: str, job_type: dict[str, Any]) -> None:
    content = text(members(job_type.get("emissionPattern")).get("eventContentMode"))
    if facts.run and content.upper() == "COMPLETE_SNAPSHOT":
        facts.run.semantics = facts.run.semantics._replace(snapshots=True)
    if duckdb_acl.is_producer(producer):
        duckdb_acl.correct_run(facts)
    elif dbt.is_producer(producer, job_type):
        dbt.correct_run(facts, job_type)
    elif debezium.is_producer(producer, job_type):
        debezium.correct_run(facts)
    elif spark.is_producer(producer):
        spark.correct_run(facts)


def _add_replacements(facts: EventFacts, facet: dict[str, Any]) -> None:
    sql = text(facet.get("query"))
    if not facts.outputs or len(sql) > MAX_CHARACTERS or not _MAY_REPLACE.search(sql):
        return
    # Imported late: sqlglot takes 17 MB, and most processes never get here.
    from graph_lineage.sql.replacements import replacements

    outputs = {each.name: [alias.name for alias in each.aliases] for each in facts.outputs}
    found = replacements(sql, text(facet.get("dialect")) or None, outputs)
    for output in facts.outputs:
        output.replaces = found.get(output.name, output.replaces)


def join_repeated(outputs: list[DatasetFacts]) -> None:
    """An output that is listed twice has the lineage of both entries, and outlives a DROP in one of them."""
    written = {each.name for each in outputs if each.lifecycle != "DROP" and (each.lifecycle or each.lineage)}
    first: dict[tuple[DatasetName, int], DatasetFacts] = {}
    for output in outputs:
        if output.lifecycle == "DROP" and output.name in written:
            output.lifecycle = ""
        if output.lineage:
            earlier = first.setdefault((output.name, output.lineage.authority), output)
            if earlier is not output and earlier.lineage:
                one, other = (Lineage.decode(each.document.content) for each in (earlier.lineage, output.lineage))
                earlier.lineage, output.lineage = LineageFact.of(one.joined(other)), None


def _add_job_lineage(facts: EventFacts, facet: Any, naming: EventNaming) -> None:
    stated = read_job_lineage(facet, facts.job.name, naming) if facts.job else None
    if stated is None:
        return
    reads, targets = stated
    for output in facts.outputs:
        # The facet replaces the assumption that every input feeds every output, for those it leaves out too.
        explicit = targets.get(output.name, Lineage(inputs=(), authority=Authority.EXPLICIT))
        if output.lineage and not explicit.flows and not explicit.targets:
            columns = Lineage.decode(output.lineage.document.content)
            explicit = replace(columns, inputs=columns.inputs or explicit.inputs, authority=Authority.EXPLICIT)
        targets[output.name] = explicit
    sources = [name for lineage in targets.values() for name in lineage.inputs or ()]
    add_lineage(facts, (*reads, *sources), {name: LineageFact.of(lineage) for name, lineage in targets.items()})


def add_lineage(facts: EventFacts, inputs: tuple[DatasetName, ...], outputs: Mapping[DatasetName, LineageFact]) -> None:
    for side, names in ((facts.inputs, inputs), (facts.outputs, outputs)):
        listed = {each.name for each in side}
        side.extend(DatasetFacts(name) for name in dict.fromkeys(names) if name not in listed)
    for output in facts.outputs:
        lineage = outputs.get(output.name)
        if lineage and (output.lineage is None or lineage.authority >= output.lineage.authority):
            output.lineage = lineage
