"""What the server and its SQL worker say to each other."""

from collections.abc import Mapping
from typing import NamedTuple

from graph_lineage.model.lineage import Lineage
from graph_lineage.model.names import DatasetName

Schemas = Mapping[DatasetName, tuple[str, ...]]
"""Each dataset's top-level column names in order, or none when the event does not give them."""


class Question(NamedTuple):
    sql: str
    dialect: str | None
    inputs: Schemas
    outputs: Schemas


class Answer(NamedTuple):
    lineage: Mapping[DatasetName, Lineage]
    problem: str = ""
