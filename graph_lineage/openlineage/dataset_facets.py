"""The facets that describe a dataset itself: schema, tags, symlinks, lifecycle and source."""

from collections.abc import Iterator
from typing import Any

import orjson

from graph_lineage.model.documents import Document
from graph_lineage.model.facts import Alias, SchemaFact, SourceFact, TagsFact, Usage
from graph_lineage.model.fields import collisions_among
from graph_lineage.model.grants import EVERY_FIELD, encode_grants
from graph_lineage.model.names import DatasetName, identity
from graph_lineage.model.partitions import split_path
from graph_lineage.model.schema import Column, Schema
from graph_lineage.model.secrets import may_hold_secret, redact_json, redact_text
from graph_lineage.model.tags import Tag, encode_tags
from graph_lineage.openlineage import assertions
from graph_lineage.openlineage.naming import EventNaming
from graph_lineage.util.lenient import is_deleted, is_empty, members, objects, text

_ARRAY_ELEMENT = "_element"
_IMPORTERS = "urn:graph-lineage:import-"
_STATISTICS = ("dataQuality", "dataQualityMetrics", "inputStatistics", "outputStatistics")
MEASUREMENTS = assertions.FACETS.union(_STATISTICS)
"""These are about one run even among a dataset's own `facets`, where dbt and older producers put them."""
_MOST_PATH_CHARACTERS = 16_000_000
"""Each child repeats its parents' names, so a small facet can spell out far more than its own size."""


def read_schema(facet: Any) -> SchemaFact | None:
    columns: dict[str, Column] = {}
    characters = 0
    for column in () if is_deleted(facet) else _columns(members(facet).get("fields"), "", ""):
        columns.setdefault(column.path, column)
        characters += len(column.path)
        if characters > _MOST_PATH_CHARACTERS:
            return None
    if not columns and not is_deleted(facet):
        return None
    schema = Schema(tuple(columns.values()))
    return SchemaFact(
        Document.of(schema.encode()), schema.columns, schema.top_level, collisions_among(list(columns)), schema.flat
    )


def _columns(fields: Any, parent: str, stem: str) -> Iterator[Column]:
    entries = objects(fields)
    if all(type(entry.get("ordinal_position")) is int for entry in entries):
        entries.sort(key=lambda entry: entry["ordinal_position"])
    for entry in entries:
        name, kind = text(entry.get("name")), text(entry.get("type"))
        if name == _ARRAY_ELEMENT and parent:
            yield from _columns(entry.get("fields"), parent, stem if stem.endswith("[]") else stem + "[]")
        elif name:
            path = f"{stem}.{name}" if stem else name
            yield Column(path, redact_text(kind), redact_text(text(entry.get("description"))), parent)
            if entry.get("fields"):
                is_array = kind.lower().startswith(("array", "list")) or kind.endswith("]")
                yield from _columns(entry["fields"], path, path + "[]" if is_array else path)


def listed_tags(facet: Any) -> tuple[Tag, ...]:
    shown = redact_json(facet) if may_hold_secret(orjson.dumps(facet)) else facet
    entries = () if is_deleted(facet) else objects(members(shown).get("tags"))
    return tuple(
        Tag(key, text(entry.get("value")), text(entry.get("source")), text(entry.get("field")))
        for entry in entries
        if (key := text(entry.get("key")))
    )


def read_tags(facet: Any, producer: str, role_prefix: str, *, snapshot: bool) -> TagsFact:
    tags = listed_tags(facet)
    plain = [tag for tag in tags if not tag.key.startswith(role_prefix)]
    of_roles = [tag for tag in tags if tag.key.startswith(role_prefix)]
    on_fields = (tag for tag in tags if not (tag.field == EVERY_FIELD and tag.key.startswith(role_prefix)))
    return TagsFact(
        Document.of(encode_tags(plain)) if plain else None,
        Document.of(encode_grants(of_roles, role_prefix)) if of_roles else None,
        tuple(dict.fromkeys(tag.field for tag in on_fields if tag.field)),
        identity(redact_text(producer))[:16],
        snapshot,
        is_deleted(facet),
        producer.startswith(_IMPORTERS) and members(facet).get("tags") == [],
    )


def read_usage(facets: dict[str, Any]) -> Usage | None:
    """From a dataset's input or output facets."""
    stated = (members(facets[name]) for name in _STATISTICS if name in facets and not is_deleted(facets[name]))
    figures = {key: value for facet in stated for key, value in facet.items() if value is not None}
    subset = members(facets.get("subset"))
    condition = members(subset.get("inputCondition") or subset.get("outputCondition"))
    partitions = [
        text(each.get("identifier"))
        or "/".join(f"{key}={text(it)}" for key, it in members(each.get("dimensions")).items())
        for each in objects(condition.get("partitions"))
    ]
    # Spark lists the folders that it wrote, which may be the table's own.
    if isinstance(locations := subset.get("outputCondition") and condition.get("locations"), list):
        folders = [split_path(text(each))[1] for each in locations]
        partitions += folders if all(folders) else ()
    size = figures.get("size", figures.get("bytes"))
    usage = Usage(_count(figures.get("rowCount")), _count(size), redact_text(", ".join(filter(None, partitions))))
    return None if usage == Usage() else usage


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**63 else None


def read_symlinks(facet: Any, own: DatasetName, naming: EventNaming) -> tuple[Alias, ...]:
    aliases = []
    for entry in () if is_deleted(facet) else objects(members(facet).get("identifiers")):
        name = naming.reference(entry)
        is_location = text(entry.get("type")).upper() == "LOCATION"
        if name and name != own and not _is_folder_above(name, own, is_location=is_location):
            aliases.append(Alias(name, preferred=not is_location))
    return tuple(aliases)


def _is_folder_above(link: DatasetName, own: DatasetName, *, is_location: bool) -> bool:
    """Some catalogues give the warehouse's or the database's folder as the location of every table in it."""
    folder = link.name.rstrip("/")
    if link.namespace == own.namespace and own.name.startswith(folder + "/"):
        return is_location
    last = folder.rpartition("/")[2].lower()
    table = own.name.rstrip("/").rpartition("/")[2].rpartition(".")[2].lower()
    return is_location and last != table and (not last or last == "warehouse" or last.endswith(".db"))


def read_lifecycle(facet: Any, partition: str, naming: EventNaming) -> tuple[str, DatasetName | None]:
    if is_deleted(facet):
        return "NONE", None
    change = text(members(facet).get("lifecycleStateChange")).upper()
    previous = members(facet.get("previousIdentifier")) if change == "RENAME" else {}
    if partition or naming.partition(text(previous.get("namespace")), text(previous.get("name"))):
        # What happens to a partition does not happen to its table.
        return "OVERWRITE" if partition and change in ("CREATE", "OVERWRITE") else "", None
    return change, naming.reference(previous)


def read_source(name: DatasetName, facets: dict[str, Any]) -> SourceFact | None:
    source = members(facets.get("dataSource") or facets.get("datasource"))
    kind = members(facets.get("datasetType"))
    declared = text(kind.get("datasetType")).upper() == "SOURCE" and is_empty(facets.get("schema"))
    if not declared and (not source or is_deleted(source)):
        return None
    alias, uri = redact_text(text(source.get("name"))), redact_text(text(source.get("uri")))
    if not declared:
        return SourceFact(name.namespace, alias or uri or name.namespace, uri)
    change = text(members(facets.get("lifecycleStateChange")).get("lifecycleStateChange")).upper()
    return SourceFact(
        name.namespace, name.name, uri, redact_text(text(kind.get("subType"))), True, change in ("", "CREATE")
    )
