"""The file of accepted exposures: what `audit --format json` prints, with any notes that people add."""

from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from graph_lineage.cli.files import display_name, read_records
from graph_lineage.model.errors import BadInput


class Key(NamedTuple):
    role: str
    restricted: tuple[str, str, str]
    exposed: tuple[str, str, str]


class _Field(BaseModel):
    namespace: str
    dataset: str
    field: str


class Entry(BaseModel):
    role: str
    restricted: _Field
    exposed: _Field

    @property
    def key(self) -> Key:
        places = ((it.namespace, it.dataset, it.field) for it in (self.restricted, self.exposed))
        return Key(self.role, *places)


def read_accepted(path: str) -> dict[Key, int]:
    """Each accepted exposure, with its line."""
    accepted = {}
    for line, body, problem in read_records(path):
        where = f"{display_name(path)}:{line}"
        if problem:
            raise BadInput(f"{where}: {problem}; it should hold what `audit --format json` prints")
        try:
            accepted[Entry.model_validate_json(body).key] = line
        except ValidationError as error:
            first = error.errors()[0]
            part = ".".join(map(str, first["loc"])) or "an exposure"
            raise BadInput(f"{where}: {part}: {first['msg'].lower()}") from error
    return accepted
