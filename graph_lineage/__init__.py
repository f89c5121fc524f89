"""Column lineage from OpenLineage events: stored in Neo4j, answered over GraphQL."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = ["Client", "LineageError"]

if TYPE_CHECKING:
    from graph_lineage.client import Client, LineageError
else:

    def __getattr__(name: str) -> object:
        """On first use, so that the server's workers and `graph_lineage.facets` start without an HTTP library."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module("graph_lineage.client"), name)
