"""Quirks of OpenLineage's own SQL parser, from which Airflow and dbt state their column lineage.

- It does not expand `*`.
- It ignores the columns that an INSERT fills, so it names a target after the query's column, or `_0`, `_1`, ...
- It does not say which table a target is in. Airflow puts a script's whole lineage on each of its outputs, and keeps
  only the last of two targets with one name.
- Older versions name a CTE or a subquery as a source table.

Its edges are known by having no transformations.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from graph_lineage.model.facts import DatasetFacts, LineageFact
from graph_lineage.model.lineage import Authority, Lineage
from graph_lineage.model.names import DatasetName
from graph_lineage.model.scripts import Script
from graph_lineage.util.lenient import text

Source = tuple[DatasetName, str]

_PLACEHOLDER = re.compile(r"_\d+")
_STAR = re.compile(r"(?:\bselect|\bdistinct|[,.])\s*\*", re.IGNORECASE)
_NAMES_COLUMNS = re.compile(r"\b(?:insert|create)\b", re.IGNORECASE)
_INSERT = re.compile(r"\binsert\b", re.IGNORECASE)
_QUOTES = re.compile(r'["`\[\]]')
_CTE = re.compile(r"\b(\w+)\s*(?:\([\w\s,]*\)\s*)?\bas\s*(?:(?:not\s+)?materialized\s*)?\(")
_ALIAS = re.compile(r"\)\s*(?:as\s+)?(\w+)")


def is_user(producer: str, job_type: dict[str, Any]) -> bool:
    named = f"{producer} {text(job_type.get('integration'))}".lower()
    return any(word in named for word in ("airflow", "providers-openlineage", "dbt"))


def unquoted(sql: str) -> str:
    return _QUOTES.sub("", sql).lower()


def is_named(dataset: DatasetName, unquoted_sql: str) -> bool:
    """Whether the text has the table's name together with its schema's."""
    name = ".".join(unquoted(dataset.name).split(".")[-2:])
    return name in unquoted_sql and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", unquoted_sql))


def keep_own_columns(outputs: Sequence[DatasetFacts]) -> None:
    """Of lineage that several outputs share, each loses the columns that only the others' schemas have."""
    shared = Counter(each.lineage.document.id for each in outputs if each.lineage)
    anywhere = {name.casefold() for each in outputs for name in columns_of(each)}
    for output in outputs:
        if output.lineage and shared[output.lineage.document.id] > 1 and (own := columns_of(output)):
            foreign = anywhere.difference(map(str.casefold, own))
            if stated := untyped(output.lineage):
                kept = _without(stated, {target for target in stated.targets if target.casefold() in foreign})
                output.lineage = LineageFact.of(kept) if kept.flows else None


def untyped(stated: LineageFact) -> Lineage | None:
    """The lineage, if it looks like that parser's."""
    if stated.authority != Authority.COLUMN_LINEAGE or stated.outline.has_keys:
        return None
    return lineage if is_untyped(lineage := Lineage.decode(stated.document.content)) else None


def is_untyped(stated: Lineage) -> bool:
    is_typed = any(flow.transformations for flow in stated.flows)
    return stated.authority == Authority.COLUMN_LINEAGE and bool(stated.flows) and not is_typed


def may_be_faulty(stated: Lineage, columns: Sequence[str], script: Script) -> bool:
    """Whether it may have one of the parser's faults."""
    sql, sources = script.query, {flow.dataset for flow in stated.flows}
    return has_gaps(stated, columns, sql) or (
        script.parsed and bool(len(script.outputs) > 1 or _NAMES_COLUMNS.search(sql) or _subqueries(sources, sql))
    )


def has_gaps(stated: Lineage, columns: Sequence[str], sql: str) -> bool:
    targets, listed = ({name.casefold() for name in names} for names in (stated.targets, columns))
    if listed and listed <= targets:
        return False
    misnamed = targets - listed if listed else any(map(_PLACEHOLDER.fullmatch, targets))
    return bool(misnamed or _STAR.search(sql))


def _subqueries(sources: Collection[DatasetName], sql: str) -> set[DatasetName]:
    """The sources that have the name of a CTE or a subquery. dbt's users often name a CTE after the table it reads."""
    sql = unquoted(sql)
    unnamed = [each for each in sources if "." not in each.name or not is_named(each, sql)]
    names = {*_CTE.findall(sql), *_ALIAS.findall(sql)} if unnamed else ()
    return {each for each in unnamed if unquoted(each.name).rpartition(".")[2] in names}


def without_faults(stated: Lineage, output: DatasetName, inferred: Mapping[DatasetName, Lineage], sql: str) -> Lineage:
    """Takes out the targets that the SQL shows to have one of the parser's faults. Any other difference stays."""
    claimed = _sources_by_target(stated)
    found = {name: _sources_by_target(lineage) for name, lineage in inferred.items()}
    own = {target.casefold(): sources for target, sources in found[output].items()}
    real = {flow.dataset for lineage in inferred.values() for flow in lineage.flows}
    subqueries = _subqueries({flow.dataset for flow in stated.flows} - real, sql) if own else set()
    may_be_misplaced, several_inserts = len(inferred) > 1 or _NAMES_COLUMNS.search(sql), len(_INSERT.findall(sql)) > 1
    fed_by: dict[Source, list[set[Source]]] = defaultdict(list)
    for sources in (sources for targets in found.values() for sources in targets.values()):
        for source in sources:
            fed_by[source].append(sources)

    def is_faulty(target: str, sources: set[Source]) -> bool:
        true = own.get(target.casefold(), set())
        if any(dataset in subqueries for dataset, _ in sources):
            return True
        if sources <= true:
            return several_inserts and sources != true
        return bool(may_be_misplaced) and any(sources <= others for others in fed_by[min(sources)])

    return _without(stated, {target for target, sources in claimed.items() if is_faulty(target, sources)})


def filled(stated: Lineage, inferred: Lineage, columns: Sequence[str]) -> Lineage:
    """Adds the columns that were left out. What was stated of a column that exists stays exactly as it is."""
    named = {target.casefold() for target in stated.targets}
    added = [
        flow._replace(inferred=True) for flow in inferred.flows if flow.target and flow.target.casefold() not in named
    ]
    real = {name.casefold() for name in (*columns, *inferred.targets)}
    found = _sources_by_target(Lineage(tuple(added))).values()
    moved = {
        target
        for target, sources in _sources_by_target(stated).items()
        if target.casefold() not in real and any(sources <= others for others in found)
    }
    kept = _without(stated, moved)
    return replace(kept, flows=(*kept.flows, *added))


def _without(lineage: Lineage, targets: set[str]) -> Lineage:
    flows = tuple(flow for flow in lineage.flows if flow.target not in targets)
    return replace(lineage, flows=flows, targets=tuple(each for each in lineage.targets if each not in targets))


def columns_of(dataset: DatasetFacts) -> tuple[str, ...]:
    return dataset.schema.top_level if dataset.schema else ()


def _sources_by_target(lineage: Lineage) -> dict[str, set[Source]]:
    sources = defaultdict(set)
    for flow in lineage.flows:
        if flow.target:
            sources[flow.target].add((flow.dataset, flow.field.casefold()))
    return sources
