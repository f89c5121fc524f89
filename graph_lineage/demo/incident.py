"""Why the board's revenue has been too low for three nights, and the row counts and tests that show it.

A release of the shop made `discount_cents` text. Since then the snapshot skips the order lines that it cannot read.
"""

from dataclasses import replace
from zlib import crc32

from graph_lineage.demo import marts, sources, staging
from graph_lineage.demo.tables import Table
from graph_lineage.demo.wire import Json, facet

BEGAN = 2
"""The age of the first night with too few rows."""

order_items = replace(
    sources.order_items,
    columns=tuple(
        it._replace(type="VARCHAR") if it.name == "discount_cents" else it for it in sources.order_items.columns
    ),
)

_SHORT = {sources.RAW["order_items"].name, staging.order_items.name, marts.order_lines.name}
_ROWS = {
    "customers": 18_400,
    "orders": 96_000,
    "order_items": 212_000,
    "order_lines": 212_000,
    "products": 64,
    "subscriptions": 7_300,
    "refunds": 1_150,
    "visits": 15_800,
    "daily_revenue": 730,
    "product_margin": 64,
    "customer_value": 18_400,
    "churn_risk": 7_300,
    "board_kpis": 24,
}
_TESTS = {
    marts.orders.name: (("unique", "order_id", False), ("not_null", "net_amount", True)),
    marts.customers.name: (("unique", "customer_id", False),),
    marts.board_kpis.name: (("net_revenue_near_forecast", "net_revenue", True),),
}
"""Each with its column, and whether the incident breaks it."""


def output_facets(table: Table, age: int) -> Json:
    """What the run of so many nights ago said of the table that it wrote."""
    kind = table.name.rpartition(".")[2]
    rows = _ROWS[kind] * (1 - age / 400 + crc32(f"{age}{kind}".encode()) % 100 / 50_000)
    rows = round(rows / 5 if age <= BEGAN and table.name in _SHORT else rows)
    facets = {"outputStatistics": facet(rowCount=rows, size=rows * 14 * len(table.columns))}
    if tests := _TESTS.get(table.name):
        results = [
            {"assertion": name, "column": column, "success": not (breaks and age <= BEGAN)}
            for name, column, breaks in tests
        ]
        facets["dataQualityAssertions"] = facet(assertions=results)
    return facets
