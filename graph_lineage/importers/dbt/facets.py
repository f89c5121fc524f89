"""What the project says about a relation or an exposure, as facets."""

from collections.abc import Iterable, Iterator, Sequence

from graph_lineage.importers.dbt.artifacts import Catalog, Manifest, Node, Owner
from graph_lineage.importers.dbt.columns import Column, Columns
from graph_lineage.importers.dbt.project import Relation
from graph_lineage.importers.dbt.tags import labels, meta_tags, role_tags
from graph_lineage.importers.snapshot import Json
from graph_lineage.model.tags import Tag
from graph_lineage.util.lenient import members, text

DELETED: Json = {"_deleted": True}
_TYPES = {"view": "VIEW", "materialized_view": "MATERIALIZED_VIEW"}


def schema_facet(columns: Columns, *, described: bool = True) -> Json:
    fields: dict[str, list[Json]] = {}
    parents = {each.parent for each in columns.listed}
    for each in columns.listed:
        field: Json = {"name": each.path[len(each.parent) + 1 :] if each.parent else each.path}
        field |= _stated(type=each.type, description=each.description if described else "")
        fields.setdefault(each.parent, []).append(field)
        if each.path in parents:
            field["fields"] = fields.setdefault(each.path, [])
    return {"fields": fields.get("", [])}


def relation_facets(
    relation: Relation, columns: Columns, manifest: Manifest, catalog: Catalog, role_prefix: str | None
) -> Json:
    """With no `role_prefix`, the grants are left out."""
    nodes, node = relation.nodes, relation.node
    tags = [tag for each in nodes for tag in (*_source_tags(each), *labels(each))] + list(_field_tags(columns.listed))
    if role_prefix and relation.is_built:
        tags += role_tags(node.config.grants, manifest.metadata.adapter_type, role_prefix)
    description = next(filter(None, (each.description for each in nodes)), "")
    owners = [name for each in nodes for name in owners_of(each, manifest)]
    facets = _descriptions(description, owners)
    if not relation.is_built:  # Other tools may have described the table.
        facets = {name: facet for name, facet in facets.items() if facet != DELETED}
    if kind := _type(relation, catalog):
        facets["datasetType"] = {"datasetType": kind}
    if columns.complete:
        facets["schema"] = schema_facet(columns)
    return facets | {
        "tags": tags_facet(tags),
        "dbt_node": node_facet(node),
        "dbt_tests": {"tests": list(map(_test, relation.tests))} if relation.tests else DELETED,
    }


def exposure_facets(exposure: Node, manifest: Manifest) -> Json:
    description = "\n\n".join(filter(None, (exposure.label, exposure.description)))
    details = _stated(label=exposure.label, url=exposure.url, maturity=exposure.maturity)
    return _descriptions(description, owners_of(exposure, manifest)) | {
        "datasetType": {"datasetType": exposure.type.upper() or "DASHBOARD"},
        "tags": tags_facet(labels(exposure)),
        "dbt_node": node_facet(exposure) | details,
    }


def node_facet(node: Node) -> Json:
    """A superset of dbt-ol's job facet of this name."""
    place = _stated(database=node.database, schema=node.schema_name, alias=node.alias)
    built = _stated(original_file_path=node.original_file_path, materialized=node.config.materialized)
    return {"unique_id": node.unique_id, **place, **built}


def tags_facet(tags: Iterable[Tag]) -> Json:
    return {"tags": [{"key": tag.key, "value": tag.value} | _stated(**tag._asdict()) for tag in sorted(set(tags))]}


def owners_of(node: Node, manifest: Manifest) -> list[str]:
    """From `meta.owner`, an exposure's `owner`, and the owner of a model's group."""
    stated = (node.source_meta | node.all_meta).get("owner")
    entries = stated if isinstance(stated, list) else [stated]
    names = [text(each) or text(members(each).get("name")) or text(members(each).get("email")) for each in entries]
    groups = (group.owner for group in manifest.groups.values() if group.name == node.config.group)
    return list(filter(None, names)) + [name for owner in (node.owner, *groups) for name in _names(owner)]


def _names(owner: Owner) -> list[str]:
    return list(filter(None, (owner.name, *owner.email)))


def _descriptions(description: str, owners: Sequence[str]) -> Json:
    return {
        "documentation": {"description": description} if description else DELETED,
        "ownership": {"owners": [{"name": name} for name in dict.fromkeys(owners)]} if owners else DELETED,
    }


def _source_tags(node: Node) -> list[Tag]:
    """A source's `meta` holds for its tables, unless they have their own."""
    return meta_tags({key: value for key, value in node.source_meta.items() if key not in node.all_meta})


def _field_tags(columns: Sequence[Column]) -> Iterator[Tag]:
    """Only of columns that exist: a tag on any other would bring it back as a field."""
    for column in columns:
        for documented in column.documented:
            yield from labels(documented, column.field)


def _type(relation: Relation, catalog: Catalog) -> str:
    if relation.is_built:
        return _TYPES.get(relation.node.config.materialized, "TABLE")
    table = catalog.table(relation.node.unique_id)
    stored = table.metadata.type.lower().replace(" ", "_") if table else ""
    return stored and _TYPES.get(stored, "TABLE")


def _test(test: Node) -> Json:
    details = _stated(test=test.test_metadata.name, column=test.column_name, description=test.description)
    return {"name": test.name, "severity": test.config.severity.lower(), **details}


def _stated(**values: str) -> Json:
    return {name: value for name, value in values.items() if value}
