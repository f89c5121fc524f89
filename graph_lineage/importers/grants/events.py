"""Grants as a snapshot: for each dataset, a DatasetEvent that has role tags and says nothing else."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from graph_lineage.client import Client
from graph_lineage.importers.grants.grants import Access, Grants
from graph_lineage.importers.listing import require_current
from graph_lineage.importers.role_tags import role_tags, role_tags_facet
from graph_lineage.importers.snapshot import Json, Snapshot, Subject
from graph_lineage.model.grants import EVERY_FIELD
from graph_lineage.model.names import DatasetName, JobName
from graph_lineage.model.systems import folded_key, system_key

IMPORTER = "import-grants"

_DATASETS = """query Governed($namespace: String!, $after: String) {
  page: datasets(namespace: $namespace, first: 200, after: $after) {
    items { name dropped aliases { name } grants { role } } next
  }
}"""


class Known(NamedTuple):
    """A name of a dataset that the graph has."""

    name: str
    has_grants: bool
    dropped: bool


def known_datasets(server: Client, namespace: str) -> list[Known]:
    known = [
        Known(each["name"], bool(item["grants"]), item["dropped"])
        for page in server.pages(_DATASETS, {"namespace": namespace})
        for item in page["items"]
        for each in (item, *item["aliases"])
    ]
    require_current(server)
    return known


def snapshot_of(grants: Grants, role_prefix: str, name: str | None, known: list[Known] | None) -> Snapshot:
    """`known` is None without a server."""
    namespace = grants.namespace
    datasets, notes = _by_graph_names(grants.effective(), namespace, known or [])
    if grants.skipped:
        notes.append(f"Rows left out: {', '.join(f'{count:,} {why}' for why, count in grants.skipped.most_common())}.")
    in_graph = {system_key(DatasetName(namespace, each.name)): each for each in known or ()}
    stored = {dataset: in_graph.get(system_key(DatasetName(namespace, dataset))) for dataset in datasets}
    if known is not None and (new := sorted(dataset for dataset, each in stored.items() if not each)):
        notes.append(
            f"Not yet in the graph: {new[0]}{f' and {len(new) - 1:,} more' * (len(new) > 1)}."
            " If other tools have sent them, check --namespace and --database."
        )

    def event(dataset: str, roles: Mapping[str, Access]) -> Json:
        tags = role_tags_facet(_tags(roles, role_prefix), role_prefix)
        return {"dataset": {"namespace": namespace, "name": dataset, "facets": {"tags": tags}}}

    def ending(gone: Subject) -> list[Json]:
        """A dropped dataset has no grants, and any event would bring it back."""
        found = in_graph.get(system_key(DatasetName(namespace, gone.name)))
        return [] if found and found.dropped else [event(gone.name, {})]

    # An `information_schema` knows one database, so its export says nothing about the others.
    name = name or (min(grants.catalogs) if len(grants.catalogs) == 1 else "")
    # A DROP ends a table's grants, also where the table was then made again.
    lost = [it for it, each in stored.items() if each and (each.dropped or (datasets[it] and not each.has_grants))]
    return Snapshot(
        IMPORTER,
        JobName(namespace, f"{IMPORTER} {name}".strip()),
        [event(dataset, datasets[dataset]) for dataset in sorted(datasets)],
        ending,
        notes,
        lost=[Subject("dataset", namespace, dataset) for dataset in lost],
    )


def _by_graph_names(
    datasets: Mapping[str, Mapping[str, Access]], namespace: str, known: list[Known]
) -> tuple[dict[str, dict[str, Access]], list[str]]:
    """Spellings of one dataset must be one event, or the last would revoke what the others grant."""
    spellings: dict[DatasetName, set[str]] = {}
    for each in known:
        spellings.setdefault(folded_key(DatasetName(namespace, each.name)), set()).add(each.name)
    first: dict[DatasetName, str] = {}
    merged: dict[str, dict[str, Access]] = {}
    respelled = []
    for written in sorted(datasets):
        name, alike = written, spellings.get(folded_key(DatasetName(namespace, written)), set())
        keys = {system_key(DatasetName(namespace, each)) for each in alike}
        if len(keys) == 1 and system_key(DatasetName(namespace, written)) not in keys and alike.isdisjoint(datasets):
            name = min(alike)
            respelled.append(f"{written} is taken for {name}, which the graph has")
        roles = merged.setdefault(first.setdefault(system_key(DatasetName(namespace, name)), name), {})
        for role, access in datasets[written].items():
            roles.setdefault(role, Access()).add(access)
    more = f", and so are {len(respelled) - 1:,} more in another letter case" * (len(respelled) > 1)
    return merged, [f"{each}{more}." for each in respelled[:1]]


def _tags(roles: Mapping[str, Access], role_prefix: str) -> Iterator[Json]:
    for role, access in sorted(roles.items()):
        visible = [EVERY_FIELD] if EVERY_FIELD in access.readable else sorted(access.readable)
        yield from role_tags(role_prefix + role, sorted(access.privileges), visible)
