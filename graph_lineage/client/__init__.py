"""The Python client of a running server. The command line is built on it. docs/python.md says what is public."""

from graph_lineage.client.client import Client
from graph_lineage.client.http import DEFAULT_URL, LARGEST_PAGE, Delivery, Json, Rejected
from graph_lineage.client.rows import IncompleteAnswer
from graph_lineage.model.errors import BadInput, LineageError, NotFound, TimedOut, Unavailable

__all__ = [
    "DEFAULT_URL",
    "LARGEST_PAGE",
    "BadInput",
    "Client",
    "Delivery",
    "IncompleteAnswer",
    "Json",
    "LineageError",
    "NotFound",
    "Rejected",
    "TimedOut",
    "Unavailable",
]
