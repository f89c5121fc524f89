"""The questions about a whole catalogue, and events that give the warehouse tags, failures and gaps."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import Any, NamedTuple
from uuid import NAMESPACE_OID, uuid5

import orjson

from bench.events import PRODUCER, SPEC, History, facet, hour_of
from bench.warehouse import HOPS, Column, Job

_DOMAINS_WITH_PII = 5
_DOMAINS_TO_A_GAP = 10
_PAGE = 100


class Goal(Enum):
    FLAT = auto()
    """Its answer is as large at both sizes, and so should its time be."""
    SECOND = auto()
    """It is about everything, and should take under a second."""
    KEPT = auto()
    """The same, from a materialized view, whose first answer may take several tries."""
    PANEL = auto()
    """The same, on a dashboard."""

    @property
    def may_build_a_view(self) -> bool:
        return self in (Goal.KEPT, Goal.PANEL)


class Estate(NamedTuple):
    """What the generator knows of the part of the warehouse that is loaded."""

    history: History

    @property
    def origins(self) -> list[tuple[Job, Column]]:
        """For each domain, a job of its first layer and a column that the job reads."""
        jobs = (job for job in self.history.runs_of if job.layer == 1 and job.output.name.endswith("_0"))
        return [(job, job.sources["id"][0]) for job in jobs]

    @property
    def tables(self) -> list[str]:
        return sorted({table.name for job in self.history.runs_of for table in (*job.inputs, job.output)})

    @property
    def variables(self) -> dict[str, Any]:
        warehouse = self.history.warehouse
        last = next(job.output for job in warehouse.jobs if job.layer == HOPS)
        hub = next(iter(warehouse.hub_chains.values()))[-1]
        return {
            "namespace": warehouse.namespace,
            "jobs": warehouse.name,
            "table": last.name,
            "words": f"{last.columns[1].name} {last.name}",
            "dataset": {"namespace": warehouse.namespace, "name": last.name},
            "hub": {"namespace": warehouse.namespace, "dataset": hub.name, "field": hub.key.name},
            "window": {"start": hour_of(0), "end": hour_of(24)},
        }


class Question(NamedTuple):
    title: str
    goal: Goal
    query: str
    is_right: Callable[[Any, Estate], bool]
    """Given the answer's one field."""


def _names(items: list[Any]) -> list[str]:
    return [item["name"] for item in items]


def _covers(rows: list[Any], estate: Estate) -> bool:
    (own,) = (row for row in rows if row["namespace"] == estate.history.warehouse.namespace)
    traced = sum(len(job.output.types) for job in estate.history.runs_of)
    return (own["datasets"], own["tracedFields"]) == (len(estate.tables), traced)


def _ranked(rows: list[Any], name: str, count: int) -> bool:
    values = [row[name] for row in rows]
    return len(values) == count and values == sorted(values, reverse=True) and values[-1] > 0


_FIELD = "name dataset { namespace name }"
_HITS = "{ hasMore items { hit { ... on Dataset { name } ... on Field { name } } matches { kind text } } }"
_EXPOSURES = f"items {{ role kind certain restricted {{ {_FIELD} }} exposed {{ {_FIELD} }} }} next"

QUESTIONS = {
    "coverage": Question(
        "`lineageCoverage`",
        Goal.PANEL,
        "{ lineageCoverage { namespace datasets derivedDatasets tracedDatasets derivedFields tracedFields } }",
        _covers,
    ),
    "gaps": Question(
        "`gaps`",
        Goal.PANEL,
        # Without the text, a run that is being written at that moment could count too.
        'query ($namespace: String) { gaps(namespace: $namespace, text: "loaders", first: 10) '
        "{ totalCount items { job { name } producer dataset { name } fieldsBehind message } } }",
        lambda page, estate: page["totalCount"] == len(estate.origins[::_DOMAINS_TO_A_GAP]),
    ),
    "depended_on": Question(
        "`mostDependedOn`",
        Goal.PANEL,
        f"{{ mostDependedOn(first: 10) {{ field {{ {_FIELD} }} dependentFields dependentDatasets }} }}",
        lambda rows, _: _ranked(rows, "dependentFields", 10),
    ),
    "exposures_by_role": Question(
        "`exposuresByRole`",
        Goal.PANEL,
        "{ exposuresByRole { role exposures downstream sameOrigin noGrant restrictedFields } }",
        lambda rows, _: _ranked(rows[:2], "exposures", 2),
    ),
    "failures": Question(
        "`failuresByJob`",
        Goal.PANEL,
        "query ($window: Window) { failuresByJob(window: $window, first: 20) "
        "{ job { namespace name latestRun { state } } runs failed aborted lastFailureAt } }",
        lambda rows, estate: _ranked(rows, "failed", min(20, len(estate.origins))),
    ),
    "failed_runs": Question(
        "`runs(state: FAIL)`",
        Goal.PANEL,
        "{ runs(state: FAIL, first: 10) { items { job { name } startedAt error } } }",
        lambda page, estate: len(page["items"]) == min(10, len(estate.origins)),
    ),
    "exposures": Question(
        "A page of `exposures`",
        Goal.SECOND,
        f"{{ exposures(first: 20) {{ {_EXPOSURES} }} }}",
        lambda page, _: len(page["items"]) == 20,
    ),
    "tagged_everywhere": Question(
        "A page of `taggedFields`, of a tag in every domain",
        Goal.KEPT,
        f'{{ taggedFields(key: "internal") {{ items {{ {_FIELD} }} next totalCount }} }}',
        lambda page, estate: page["totalCount"] > len(estate.origins),
    ),
    "total": Question(
        "The `totalCount` of `datasets`",
        Goal.SECOND,
        "query ($namespace: String) { datasets(namespace: $namespace, first: 0) { totalCount } }",
        lambda page, estate: page["totalCount"] == len(estate.tables),
    ),
    "datasets": Question(
        "A page of `datasets`",
        Goal.FLAT,
        "query ($namespace: String) { datasets(namespace: $namespace) { items { name type updatedAt } next } }",
        lambda page, estate: _names(page["items"]) == estate.tables[:_PAGE],
    ),
    "jobs": Question(
        "A page of `jobs`",
        Goal.FLAT,
        "query ($jobs: String) { jobs(namespace: $jobs) { items { name latestRun { state } } next } }",
        lambda page, estate: _names(page["items"]) == sorted(job.name for job in estate.history.runs_of)[:_PAGE],
    ),
    "runs": Question(
        "A page of `runs`",
        Goal.FLAT,
        "{ runs { items { id state startedAt job { name } } next } }",
        lambda page, _: len(page["items"]) == _PAGE,
    ),
    "tagged": Question(
        f"A page of `taggedFields`, of a tag in {_DOMAINS_WITH_PII} domains",
        Goal.FLAT,
        f'{{ taggedFields(key: "pii") {{ items {{ {_FIELD} }} next totalCount }} }}',
        lambda page, estate: page["totalCount"] > len(estate.origins[:_DOMAINS_WITH_PII]),
    ),
    "search_name": Question(
        "A search for a table's name",
        Goal.FLAT,
        f"query ($table: String!) {{ searchResults(text: $table) {_HITS} }}",
        lambda found, estate: found["items"][0]["hit"]["name"] == estate.variables["table"],
    ),
    "search_words": Question(
        "A search for a column and its table",
        Goal.FLAT,
        f"query ($words: String!) {{ searchResults(text: $words) {_HITS} }}",
        lambda found, estate: found["items"][0]["hit"]["name"] == estate.variables["words"].split()[0],
    ),
    "search_common": Question(
        "A search for a column that a fifth of the tables have",
        Goal.FLAT,
        f'{{ searchResults(text: "invoice_amount") {_HITS} }}',
        lambda found, _: found["items"][0]["hit"]["name"] == "invoice_amount",
    ),
    "small_trace": Question(
        "A forward trace from the busiest hub, `limit: 10`",
        Goal.FLAT,
        "query ($hub: FieldRef!) { fieldLineage(field: $hub, direction: FORWARD, indirect: true, limit: 10) "
        f"{{ nodes {{ field {{ {_FIELD} }} }} edges {{ sourceId targetId }} truncated }} }}",
        lambda trace, _: (len(trace["nodes"]), trace["truncated"]) == (10, "LIMIT"),
    ),
    "root_causes": Question(
        "`rootCauses` of a table ten hops deep",
        Goal.FLAT,
        "query ($dataset: DatasetRef!, $window: Window!) { rootCauses(dataset: $dataset, window: $window) "
        "{ depth reason change { kind time dataset { name } } } }",
        lambda causes, _: any(cause["change"]["kind"] == "RUN_FAILED" for cause in causes),
    ),
}


def side_events(estate: Estate) -> Iterator[bytes]:
    """In each domain a tagged origin and a failed load of it. In some, a load without column lineage."""
    namespace = estate.history.warehouse.namespace
    for number, (_, column) in enumerate(estate.origins):
        table = {"namespace": namespace, "name": column.table}
        keys = ["internal", "pii"] if number < _DOMAINS_WITH_PII else ["internal"]
        tags = facet("TagsDatasetFacet", tags=[{"key": key, "value": "true", "field": column.name} for key in keys])
        yield _event("DatasetEvent", -1, dataset=table | {"facets": {"tags": tags}})
        for hour, state in [(0, "COMPLETE")] * (number % _DOMAINS_TO_A_GAP == 0) + [(1, "FAIL")]:
            yield _event(
                "RunEvent",
                hour,
                eventType=state,
                run={"runId": uuid5(NAMESPACE_OID, f"{column.table} {state}")},
                job={"namespace": "loaders", "name": f"load_{column.table}"},
                inputs=[{"namespace": "s3://landing", "name": column.table}],
                outputs=[table],
            )


def new_view(estate: Estate, number: int) -> bytes:
    """The definition of a view over one of the warehouse's columns, each time in another domain."""
    jobs = list(estate.history.runs_of)
    column = jobs[number * 997 % len(jobs)].output.columns[1]
    source = {"namespace": estate.history.warehouse.namespace, "name": column.table, "field": column.name}
    lineage = facet("ColumnLineageDatasetFacet", fields={"value": {"inputFields": [source]}})
    view = {"namespace": "reports", "name": f"view_{number}", "facets": {"columnLineage": lineage}}
    return _event("DatasetEvent", 0, dataset=view)


def _event(kind: str, hour: int, **content: Any) -> bytes:
    schema_url = f"{SPEC}/2-0-2/OpenLineage.json#/$defs/{kind}"
    return orjson.dumps({"eventTime": hour_of(hour), **content, "producer": PRODUCER, "schemaURL": schema_url})
