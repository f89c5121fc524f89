"""The parts of manifest.json and catalog.json that the importer uses."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import from_json

from graph_lineage.model.errors import BadInput
from graph_lineage.util.lenient import members, text
from graph_lineage.util.text import printable

_VERSIONS = {"manifest": (11, 12, 20), "catalog": (1,)}
"""dbt 1.7 writes manifest v11, and later releases v12. The Fusion engine has numbered the same format v20."""

Words = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
"""Wherever dbt takes a list of words, it takes a single one too."""


class _Part(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given


Part = TypeVar("Part", bound=_Part)


class Labels(_Part):
    tags: Words = []
    meta: dict[str, Any] = {}


class Documented(Labels):
    name: str
    description: str = ""
    config: Labels = Labels()

    @property
    def all_tags(self) -> list[str]:
        """Releases differ in whether they keep these under `config`."""
        return sorted({*self.tags, *self.config.tags})

    @property
    def all_meta(self) -> dict[str, Any]:
        return self.meta | self.config.meta


class DocumentedColumn(Documented):
    data_type: str = ""


class Contract(_Part):
    enforced: bool = False


class Config(Labels):
    materialized: str = ""
    group: str = ""
    contract: Contract = Contract()
    grants: dict[str, Any] = {}
    pre_hooks: list[Any] = Field([], alias="pre-hook")
    post_hooks: list[Any] = Field([], alias="post-hook")
    # Of a test.
    severity: str = "error"
    # Of a seed.
    delimiter: str = ","
    column_types: dict[str, Any] = {}
    # Of a snapshot.
    unique_key: Words = []
    updated_at: str = ""
    hard_deletes: str = ""
    snapshot_meta_column_names: dict[str, str | None] = {}


class Owner(_Part):
    name: str = ""
    email: Words = []


class Dependencies(_Part):
    nodes: list[str] = []


class Checksum(_Part):
    name: str = ""
    checksum: str = ""


class GenericTest(_Part):
    name: str = ""


class Node(Documented):
    """A model, seed, snapshot, source, test or exposure."""

    unique_id: str
    resource_type: str
    config: Config = Config()
    package_name: str = ""
    original_file_path: str = ""
    depends_on: Dependencies = Dependencies()
    database: str = ""
    schema_name: str = Field("", alias="schema")
    alias: str = ""
    columns: dict[str, DocumentedColumn] = {}
    language: str = "sql"
    compiled_code: str = ""
    # Of a source.
    identifier: str = ""
    source_meta: dict[str, Any] = {}
    # Of a seed.
    root_path: str = ""
    checksum: Checksum = Checksum()
    # Of a test.
    attached_node: str = ""
    column_name: str = ""
    test_metadata: GenericTest = GenericTest()
    # Of an exposure.
    type: str = ""
    label: str = ""
    url: str = ""
    maturity: str = ""
    owner: Owner = Owner()


class SemanticNode(_Part):
    depends_on: Dependencies = Dependencies()


class Group(_Part):
    name: str
    owner: Owner = Owner()


class Metadata(_Part):
    project_name: str
    adapter_type: str = ""


class Manifest(_Part):
    metadata: Metadata
    nodes: dict[str, Node]
    sources: dict[str, Node] = {}
    exposures: dict[str, Node] = {}
    metrics: dict[str, SemanticNode] = {}
    semantic_models: dict[str, SemanticNode] = {}
    groups: dict[str, Group] = {}


class CatalogColumn(_Part):
    name: str
    type: str = ""
    index: int = 0
    comment: str = ""


class CatalogMetadata(_Part):
    type: str = ""


class CatalogTable(_Part):
    metadata: CatalogMetadata = CatalogMetadata()
    columns: dict[str, CatalogColumn] = {}


class Catalog(_Part):
    nodes: dict[str, CatalogTable] = {}
    sources: dict[str, CatalogTable] = {}

    def table(self, unique_id: str) -> CatalogTable | None:
        return self.nodes.get(unique_id) or self.sources.get(unique_id)


def read_manifest(content: str, file: str) -> Manifest:
    return _read(Manifest, content, file)


def read_catalog(content: str, file: str) -> Catalog:
    return _read(Catalog, content, file)


def _read(artifact: type[Part], content: str, file: str) -> Part:
    kind = artifact.__name__.lower()
    try:
        document = from_json(content)  # It takes the `Infinity` that dbt writes for a `.inf` in YAML.
    except ValueError as error:
        raise BadInput(f"{file} is not JSON: {error}") from error
    _check_version(members(members(document).get("metadata")), kind, file)
    try:
        return artifact.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = " > ".join(map(str, first["loc"]))
        raise BadInput(printable(f"{file} is not a valid dbt {kind}: at {place}: {first['msg']}")) from error


def _check_version(metadata: dict[str, Any], kind: str, file: str) -> None:
    found = re.search(r"/dbt/([\w-]{1,40})/v(\d{1,9})\b", text(metadata.get("dbt_schema_version")))
    if not found:
        raise BadInput(f"{file} is not a dbt {kind}: it states no metadata.dbt_schema_version")
    if found[1] != kind:
        raise BadInput(f"{file} is not a dbt {kind}: it is a {found[1]} file")
    if int(found[2]) not in _VERSIONS[kind]:
        release = text(metadata.get("dbt_version"))[:40] or "of an unknown version"
        known = ", ".join(f"v{each}" for each in _VERSIONS[kind])
        problem = f"{file} is a {kind} v{found[2]}, from dbt {release}"
        raise BadInput(printable(f"{problem}. This release reads {known}, from dbt 1.7 and later"))
