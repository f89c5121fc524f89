"""The file of accepted exposures: what `audit --format json` prints, with any notes that people add."""

from pydantic import ValidationError

from graph_lineage.cli.files import display_name, read_records
from graph_lineage.client.exposures import Entry, Key
from graph_lineage.model.errors import BadInput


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
