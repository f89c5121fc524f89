"""What a server already holds of a namespace, for reading files as a change to it."""

from collections.abc import Iterator
from functools import cache

from pydantic import BaseModel, Field, ValidationError

from graph_lineage.client import Client
from graph_lineage.client.http import LARGEST_PAGE
from graph_lineage.importers.snapshot import Inventory, Json, Subject
from graph_lineage.importers.sql.catalog import Stored
from graph_lineage.importers.sql.ddl import Column
from graph_lineage.model.errors import BadInput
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


def stored_tables(server: Client, namespace: str) -> Stored:
    @cache
    def columns(table: TableName) -> list[Column] | None:
        dataset = server.graphql(_TABLE, {"namespace": namespace, "name": ".".join(table)})["dataset"]
        if not dataset or dataset["dropped"]:
            return None
        return [Column(each["name"], each["type"] or "", each["description"] or "") for each in dataset["fields"]]

    return columns
