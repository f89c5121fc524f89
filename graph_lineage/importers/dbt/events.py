"""A project as a snapshot: a JobEvent for each model, and a DatasetEvent for each relation and exposure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from graph_lineage.importers.dbt import facets
from graph_lineage.importers.dbt.artifacts import Catalog, Node
from graph_lineage.importers.dbt.columns import Columns
from graph_lineage.importers.dbt.facets import DELETED
from graph_lineage.importers.dbt.notes import notes_on
from graph_lineage.importers.dbt.project import Project, Relation, job_name
from graph_lineage.importers.dbt.queries import dialect_of, query_of
from graph_lineage.importers.dbt.tags import labels
from graph_lineage.importers.snapshot import Json, Snapshot, Subject, drop_event
from graph_lineage.model.facts import PARTIAL_SCHEMA_FACET, WRITER_FACET
from graph_lineage.model.names import JobName

IMPORTER = "import-dbt"
_WRITER = {WRITER_FACET: {"name": "dbt"}}
"""That of dbt-ol's runs, so that a run and an import replace each other's edges and neither doubles them."""


@dataclass(frozen=True)
class Options:
    namespace: str
    job_namespace: str
    role_prefix: str | None
    """None leaves the grants out."""


def snapshot_of(
    project: Project, relations: Sequence[Relation], columns: Mapping[str, Columns], catalog: Catalog, options: Options
) -> Snapshot:
    writer = _Events(project, columns, catalog, options)
    pairs = [pair for relation in relations for pair in writer.of_relation(relation)]
    exposures = [writer.of_exposure(each) for _, each in sorted(project.manifest.exposures.items())]
    return Snapshot(
        IMPORTER,
        JobName(options.namespace, f"{IMPORTER}.{project.manifest.metadata.project_name}"),
        [event for event, _ in pairs] + exposures,
        lambda gone: [drop_event(gone)],
        notes_on(project.manifest, relations, columns),
        own_endings={Subject.of(event): [ending] for event, ending in pairs if ending},
    )


@dataclass(frozen=True)
class _Events:
    project: Project
    columns: Mapping[str, Columns]
    catalog: Catalog
    options: Options

    def of_relation(self, relation: Relation) -> Iterator[tuple[Json, Json | None]]:
        """Each event with the one that ends it, where that is not a DROP."""
        manifest, columns = self.project.manifest, self.columns[relation.name]
        stated = facets.relation_facets(relation, columns, manifest, self.catalog, self.options.role_prefix)
        # A source's table is still there when the project stops naming it.
        withdrawn = {"tags": facets.tags_facet(()), "dbt_node": DELETED, "dbt_tests": DELETED}
        ending = None if relation.is_built else self._definition(relation.name, withdrawn)
        yield self._definition(relation.name, stated), ending
        if relation.has_job:
            job = {"namespace": self.options.job_namespace, "name": job_name(relation.node)}
            inputs = [self._with_columns(name, is_input=True) for name in relation.parents]
            output = self._with_columns(relation.name, is_input=False)
            ended = [self._dataset(relation.name, {"columnLineage": DELETED})]
            yield (
                {"job": job | {"facets": self._job_facets(relation.node)}, "inputs": inputs, "outputs": [output]},
                {"job": job | {"facets": _WRITER}, "outputs": ended},
            )

    def of_exposure(self, exposure: Node) -> Json:
        inputs = [
            {"namespace": self.options.namespace, "name": name, "type": "DATASET"}
            for name in self.project.parents(exposure)
        ]
        stated = facets.exposure_facets(exposure, self.project.manifest)
        stated["lineage"] = {"inputs": inputs} if inputs else DELETED
        return self._definition(exposure.unique_id, stated)

    def _definition(self, name: str, stated: Json) -> Json:
        """Each project is a producer of its own, or one that reads another's model would revoke that model's grants."""
        producer = f"urn:graph-lineage:{IMPORTER}:{quote(self.project.manifest.metadata.project_name)}"
        return {"producer": producer, "dataset": self._dataset(name, stated)}

    def _dataset(self, name: str, stated: Json) -> Json:
        return {"namespace": self.options.namespace, "name": name, "facets": stated}

    def _with_columns(self, name: str, *, is_input: bool) -> Json:
        """The job's event changes with these columns, so that its `*` is read again."""
        columns = self.columns[name]
        if columns.complete:
            return self._dataset(name, {"schema": facets.schema_facet(columns, described=not is_input)})
        # An input's schema only adds to what the graph knows, while an output's would replace it.
        documented = {"schema": facets.schema_facet(columns)} if is_input and columns.listed else {}
        return self._dataset(name, documented | {PARTIAL_SCHEMA_FACET: {"partial": True}})

    def _job_facets(self, node: Node) -> Json:
        query, adapter = query_of(node), self.project.manifest.metadata.adapter_type
        return _WRITER | {
            "jobType": {"processingType": "BATCH", "integration": "DBT", "jobType": node.resource_type.upper()},
            "sql": {"query": query, "dialect": dialect_of(adapter)} if query else DELETED,
            "dbt_node": facets.node_facet(node),
            "tags": facets.tags_facet(labels(node)) if labels(node) else DELETED,
        }
