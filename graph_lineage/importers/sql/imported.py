"""What a server already holds of a namespace, for reading files as a change to it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from graph_lineage.client import Client
from graph_lineage.client.http import LARGEST_PAGE
from graph_lineage.importers.listing import dataset_names
from graph_lineage.importers.snapshot import Inventory, Json, Subject
from graph_lineage.importers.sql.ddl import Column
from graph_lineage.importers.sql.migrations import is_versioned
from graph_lineage.model.errors import BadInput
from graph_lineage.model.grants import Grant
from graph_lineage.model.names import JobName
from graph_lineage.sql.tables import TableName
from graph_lineage.util.text import printable

IMPORTER = "import-sql"
FILES_FACET = "graphLineage_sqlFiles"

_JOBS = f"""query Jobs($namespace: String!, $after: String) {{
  page: jobs(namespace: $namespace, first: {LARGEST_PAGE}, after: $after) {{ items {{ name }} next }}
}}"""
_FACETS = "query Files($namespace: String!, $name: String!) { job(namespace: $namespace, name: $name) { facets } }"
_TABLE = """query Table($namespace: String!, $name: String!) {
  dataset(namespace: $namespace, name: $name) { dropped fields { name type description } }
}"""
_GRANTS = """query Grants($namespace: String!, $name: String!) {
  dataset(namespace: $namespace, name: $name) {
    dropped grants { role capabilities rowFiltered visibleFields maskedFields }
  }
}"""


class Imported(BaseModel, frozen=True):
    """What an import read, and how. It is a facet of the job that holds the inventory."""

    paths: list[str] = []
    files: dict[str, list[Subject]] = {}
    dependent_files: list[str] = []
    """Those that change or replace a table of another file."""
    dialect: str | None = None
    database: str | None = None
    default_schema: str | None = None
    endings: list[tuple[Subject, list[Json]]] = Field(default=[], exclude=True)
    """From the inventory."""


def earlier_imports(server: Client, namespace: str) -> Iterator[Imported]:
    for page in server.pages(_JOBS, {"namespace": namespace}):
        for name in (item["name"] for item in page["items"] if item["name"].startswith(f"{IMPORTER} ")):
            facets = server.graphql(_FACETS, {"namespace": namespace, "name": name})["job"]["facets"]
            endings = Inventory.read(JobName(namespace, name), facets).endings
            try:
                yield Imported.model_validate(facets.get(FILES_FACET, {}) | {"endings": endings})
            except ValidationError as error:
                raise BadInput(printable(f"the job {name} lists no files that this release can read")) from error


@dataclass
class StoredGraph:
    """The tables that are there before the first statement of a change."""

    server: Client
    namespace: str
    imported_files: Collection[str] = ()
    missed: set[TableName] = field(default_factory=set)
    """The tables and schemas that were asked for in vain."""
    _columns: dict[TableName, list[Column] | None] = field(default_factory=dict)

    def has_run(self, file: str) -> bool:
        """A migration runs once, so what it did to other tools' tables is in the graph already."""
        return file in self.imported_files and is_versioned(file)

    @cached_property
    def tables(self) -> list[TableName]:
        return [tuple(name.split(".")) for name in dataset_names(self.server, self.namespace, dropped=False)]

    @cached_property
    def roles(self) -> list[str]:
        return [each["name"] for each in self.server.graphql("{ roles { name } }")["roles"]]

    def columns(self, table: TableName) -> list[Column] | None:
        if table not in self._columns:
            dataset = self._dataset(_TABLE, table)
            self._columns[table] = dataset and [
                Column(each["name"], each["type"] or "", each["description"] or "") for each in dataset["fields"]
            ]
            if not dataset:
                self.missed.add(table)
        return self._columns[table]

    def grants(self, table: TableName) -> dict[str, Grant]:
        return {
            it["role"]: Grant(
                it["role"], tuple(it["capabilities"]), it["rowFiltered"], it["visibleFields"], it["maskedFields"]
            )
            for it in (self._dataset(_GRANTS, table) or {}).get("grants", ())
        }

    def longer_name(self) -> tuple[TableName, TableName] | None:
        """A missed name, with a stored one that has a database or a schema in front of it."""
        missed = {name for name in self.missed if len(name) < 3}
        names = (name for table in (self.tables if missed else ()) for name in (table, table[:-1]))
        ends = ((name[at:], name) for name in names for at in range(1, len(name)))
        return next((pair for pair in ends if pair[0] in missed), None)

    def _dataset(self, query: str, table: TableName) -> Any:
        dataset = self.server.graphql(query, {"namespace": self.namespace, "name": ".".join(table)})["dataset"]
        return None if not dataset or dataset["dropped"] else dataset
