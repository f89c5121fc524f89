"""A catalog as events: a DatasetEvent for each relation, and a JobEvent for each view, partition and child table."""

from collections.abc import Iterator
from urllib.parse import quote

from graph_lineage.importers.names import name_part
from graph_lineage.importers.postgres.access import Access, RoleAccess
from graph_lineage.importers.postgres.catalog import Catalog, Definition, Function, Kind, Relation
from graph_lineage.importers.role_tags import role_tags, role_tags_facet
from graph_lineage.importers.snapshot import Json, Snapshot, Subject, drop_event
from graph_lineage.model.grants import EVERY_FIELD
from graph_lineage.model.names import JobName
from graph_lineage.model.secrets import redact_sql, redact_text

IMPORTER = "import-postgres"
FACET = "graphLineage_postgres"

_TYPES = {
    Kind.TABLE: {"datasetType": "TABLE"},
    Kind.PARTITIONED: {"datasetType": "TABLE", "subType": "PARTITIONED"},
    Kind.FOREIGN: {"datasetType": "TABLE", "subType": "EXTERNAL"},
    Kind.VIEW: {"datasetType": "VIEW"},
    Kind.MATERIALIZED: {"datasetType": "VIEW", "subType": "MATERIALIZED"},
}
_IDENTITY = [{"type": "DIRECT", "subtype": "IDENTITY"}]


def snapshot_of(catalog: Catalog, namespace: str, role_prefix: str) -> Snapshot:
    scope = JobName(namespace, f"{IMPORTER} {catalog.database}")
    return Snapshot(IMPORTER, scope, list(_Events(catalog, namespace, role_prefix)), _ending)


def _ending(gone: Subject) -> list[Json]:
    """A job is named after its relation, and listing that with no input ends the job's lineage."""
    named = {"namespace": gone.namespace, "name": gone.name}
    return [drop_event(gone) if gone.kind == "dataset" else {"job": named, "outputs": [named]}]


class _Events:
    def __init__(self, catalog: Catalog, namespace: str, role_prefix: str) -> None:
        self._catalog, self._namespace, self._role_prefix = catalog, namespace, role_prefix
        self._access = Access(catalog)

    def __iter__(self) -> Iterator[Json]:
        """Jobs come last, since their SQL is read with the schemas of earlier events."""
        imported = (each for each in self._catalog.relations.values() if each.is_imported)
        relations = sorted(imported, key=lambda each: (each.schema.name, each.name))
        yield self._source()
        yield from map(self._dataset, relations)
        called = {function for each in relations if each.definition for function in each.definition.functions}
        for function in sorted(called):
            # As a view without lineage, it is a blind spot of every audit: nothing says which tables it reads.
            kind = {"datasetType": {"datasetType": "VIEW", "subType": "FUNCTION"}}
            yield {"dataset": self._function(function) | {"facets": kind}}
        for relation in relations:
            if relation.definition:
                yield self._view_job(relation, relation.definition)
            elif relation.parents:
                yield self._child_job(relation)

    def _named(self, schema: str, name: str) -> Json:
        parts = (self._catalog.database, schema, name)
        return {"namespace": self._namespace, "name": ".".join(map(name_part, parts))}

    def _relation(self, relation: Relation) -> Json:
        return self._named(relation.schema.name, relation.name)

    def _function(self, function: Function) -> Json:
        return self._named(function.schema, f"{function.name}()")

    def _source(self) -> Json:
        database = self._catalog.database
        facets = {
            "dataSource": {"name": database, "uri": f"{self._namespace}/{quote(database, safe='')}"},
            "datasetType": {"datasetType": "SOURCE", "subType": "POSTGRES"},
        }
        return {"dataset": {"namespace": self._namespace, "name": database, "facets": facets}}

    def _dataset(self, relation: Relation) -> Json:
        fields = [{"name": it.name, "type": it.type} | _description(it.comment) for it in relation.columns]
        tags = [tag for each in self._access.to(relation) for tag in self._tags(each)]
        facets: Json = {
            "schema": {"fields": fields},
            "datasetType": _TYPES[relation.kind] | ({"subType": "PARTITION"} if relation.is_partition else {}),
            "tags": role_tags_facet(tags, self._role_prefix),
            FACET: {"oid": relation.oid, "owner": self._catalog.roles[relation.owner].name},
        }
        if relation.comment:
            facets["documentation"] = _description(relation.comment)
        return {"dataset": self._relation(relation) | {"facets": facets}}

    def _tags(self, access: RoleAccess) -> Iterator[Json]:
        listed = (f'"{column}"' if column == EVERY_FIELD else column for column in access.columns or ())
        visible = [EVERY_FIELD] if access.columns is None else listed
        return role_tags(self._role_prefix + access.role, access.privileges, visible, row_filtered=access.row_filtered)

    def _job(self, relation: Relation, **facets: Json) -> Json:
        """With the OID, a relation that was dropped and made again counts as changed. Its DROP may have been sent."""
        return self._relation(relation) | {"facets": {FACET: {"oid": relation.oid}, **facets}}

    def _view_job(self, view: Relation, definition: Definition) -> Json:
        sources = (self._catalog.relations[oid] for oid in {read.relation for read in definition.reads})
        inputs = [*map(self._relation, sources), *map(self._function, definition.functions)]
        return {
            "job": self._job(view, sql={"query": redact_sql(definition.sql, "postgres"), "dialect": "postgres"}),
            "inputs": sorted(inputs, key=lambda each: each["name"]),
            "outputs": [self._relation(view)],
        }

    def _child_job(self, child: Relation) -> Json:
        """A parent shows its children's rows. Rows that are written to a partitioned table also land in them."""
        parents = [self._catalog.relations[oid] for oid in child.parents]
        copies = [(child, parent) for parent in parents] + [(it, child) for it in parents if child.is_partition]
        return {
            "job": self._job(child),
            "inputs": list({source.oid: self._relation(source) for source, _ in copies}.values()),
            "outputs": [self._copy(source, target) for source, target in copies],
        }

    def _copy(self, source: Relation, target: Relation) -> Json:
        named = self._relation(source)
        fields = {
            column.name: {"inputFields": [named | {"field": column.name, "transformations": _IDENTITY}]}
            for column in target.columns
        }
        return self._relation(target) | {"facets": {"columnLineage": {"fields": fields}}}


def _description(comment: str | None) -> Json:
    return {"description": redact_text(comment)} if comment else {}
