"""The Python client of a running server. The command line is built on it."""

from graph_lineage.client.http import DEFAULT_URL, LARGEST_PAGE, Client, Delivery, Json, Rejected

__all__ = ["DEFAULT_URL", "LARGEST_PAGE", "Client", "Delivery", "Json", "Rejected"]
