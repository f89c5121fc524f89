"""What GraphQL must answer after the first `count` events of each hard shape: `CHECKS[name](query, count)`.

`query` takes a GraphQL query and its variables, and returns the data. A check raises BenchError on a wrong answer.
"""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from bench import shapes
from bench.client import BenchError
from bench.events import hour_of

Query = Callable[..., Any]

_EDGES = """query ($field: FieldRef!, $at: DateTime, $window: Window) {
  fieldLineage(field: $field, depth: 1, at: $at, window: $window) {
    edges { source { name dataset { name } } job { name } }
  }
}"""
_NAMES = """query ($namespace: String!, $name: String!) {
  dataset(namespace: $namespace, name: $name) { id name aliases { name } }
}"""
_GRANTS = """query ($namespace: String!, $name: String!) {
  dataset(namespace: $namespace, name: $name) { updatedAt grantHistory { role maskedFields since until } }
}"""
_VISIBILITY = """query ($namespace: String!, $at: DateTime) {
  field(namespace: $namespace, dataset: "mart.contacts", field: "email") { visibility(roles: ["analyst"], at: $at) }
}"""
_TAGS = """query ($namespace: String!, $at: DateTime) {
  dataset(namespace: $namespace, name: "mart.invoices") { tags(at: $at) { key value } }
}"""
_RUN = "query ($id: String!) { run(id: $id) { state inputs { name } } }"


def _one_off_jobs(query: Query, count: int) -> None:
    for number in _some(count):
        edges = _edges(query, "mart.payments", window={"start": hour_of(number), "end": _just_after(number)})
        _expect(f"the jobs of hour {number}", [edge["job"]["name"] for edge in edges], [shapes.one_off_job(number)])


def _dated_inputs(query: Query, count: int) -> None:
    for number in _some(count):
        sources = _sources(query, "mart.orders", at=_just_after(number))
        _expect(f"the source after run {number}", sources, [f"{shapes.dated_table(number)}.amount"])


def _partitions(query: Query, count: int) -> None:
    table = query(_NAMES, namespace=shapes.warehouse(), name="mart.clicks")["dataset"]
    for number in _some(count):
        found = query(_NAMES, namespace=shapes.bucket(), name=shapes.partition(number))["dataset"]
        _expect(f"the dataset of partition {number}", found and found["id"], table["id"])
    _expect("the table's source", _sources(query, "mart.clicks"), ["staging.clicks.amount"])


def _definition(name: str, roles: Sequence[str], query: Query, count: int) -> None:
    view = query(_GRANTS, namespace=shapes.warehouse(), name=f"portal.{name}")["dataset"]
    grants = [
        (grant["role"], grant["maskedFields"], datetime.fromisoformat(grant["since"]), grant["until"])
        for grant in view["grantHistory"]
    ]
    _expect("the grants", sorted(grants), [(role, ["email"], hour_of(0), None) for role in sorted(roles)])
    _expect("the last update", datetime.fromisoformat(view["updatedAt"]), hour_of(count - 1))
    _expect("the view's source", _sources(query, f"portal.{name}"), [f"staging.{name}.amount"])


def _alternating_roles(query: Query, count: int) -> None:
    for number in _some(count):
        field = query(_VISIBILITY, namespace=shapes.warehouse(), at=_just_after(number))["field"]
        _expect(f"the visibility after run {number}", field["visibility"], "VISIBLE" if number % 2 else "MASKED")


def _changing_tag(query: Query, count: int) -> None:
    for number in _some(count):
        tags = query(_TAGS, namespace=shapes.warehouse(), at=_just_after(number))["dataset"]["tags"]
        _expect(f"the tags after run {number}", tags, [{"key": "batch_id", "value": str(number)}])


def _stream(query: Query, count: int) -> None:
    run = query(_RUN, id=shapes.stream_run_id())["run"]
    files = [shapes.stream_file(number) for number in range(count)]
    _expect("the run's state", run["state"], "RUNNING")
    _expect("the run's inputs", sorted(dataset["name"] for dataset in run["inputs"]), files)
    _expect("whether the last file is a source", f"{files[-1]}.amount" in _sources(query, "mart.shipments"), True)


def _alias_chain(query: Query, count: int) -> None:
    dataset = query(_NAMES, namespace=shapes.warehouse(), name=shapes.alias(0))["dataset"]
    names = {each["name"] for each in (dataset, *dataset["aliases"])}
    _expect("the names", sorted(names), sorted(shapes.alias(number) for number in range(count + 1)))


CHECKS: dict[str, Callable[[Query, int], None]] = {
    "one_off_jobs": _one_off_jobs,
    "dated_inputs": _dated_inputs,
    "partitions": _partitions,
    "unchanged_definition": partial(_definition, "customers", shapes.ROLES),
    "alternating_roles": _alternating_roles,
    "changing_tag": _changing_tag,
    "stream": _stream,
    "alias_chain": _alias_chain,
    "wide_definition": partial(_definition, "profiles", shapes.MANY_ROLES),
}


def _some(count: int) -> list[int]:
    """The first event, one in the middle, and the last two."""
    return sorted({0, count // 2, max(count - 2, 0), count - 1})


def _just_after(number: int) -> datetime:
    return hour_of(number) + timedelta(minutes=1)


def _edges(query: Query, table: str, **when: Any) -> list[Any]:
    field = {"namespace": shapes.warehouse(), "dataset": table, "field": "amount"}
    return query(_EDGES, field=field, **when)["fieldLineage"]["edges"]


def _sources(query: Query, table: str, **when: Any) -> list[str]:
    fields = [edge["source"] for edge in _edges(query, table, **when)]
    return sorted({f"{field['dataset']['name']}.{field['name']}" for field in fields})


def _expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise BenchError(f"wrong answer for {what}: {found!s:.200} instead of {expected!s:.200}")
