"""What to measure, and at what size."""

from dataclasses import dataclass

from bench.events import History
from bench.warehouse import Warehouse

PARTS = (
    "floor",
    "ingest",
    "recorded",
    "trace",
    "hub",
    "blind",
    "disk",
    "shapes",
    "queries",
    "usual",
    "catalogue",
    "forward",
    "large",
)

Figures = dict[str, float]
"""One system's measurements by name. Times are in seconds, sizes in bytes, rates in events a second."""


@dataclass(frozen=True)
class Sizes:
    seed: int = 1
    history: int = 100
    compared_width: int = 2
    new_datasets: int = 880
    recorded_hours: int = 20
    passes: int = 5
    repeats: int = 5_000
    datasets: int = 5_000
    runs: int = 100_000
    large_datasets: int = 50_000
    large_runs: int = 1_000_000
    probe_runs: int = 2_000
    shape_percent: int = 100
    shape_samples: int = 60
    load_seconds: int = 3_600
    warm_up_seconds: int = 180
    settle_seconds: int = 8

    def compared(self) -> History:
        """The history that Marquez is also given: one domain, without the wide tables that would slow it most."""
        warehouse = Warehouse("compared", self.seed, self.compared_width, wide_share=0)
        warehouse.grow(1)
        return History(warehouse)


SIZE_HELP = {
    "seed": "Seed of every warehouse.",
    "history": "Runs of each job in the warehouse compared with Marquez.",
    "compared_width": "Tables in each of that warehouse's 11 layers.",
    "new_datasets": "Datasets sent as lineage never seen before. The first third warms the system up.",
    "recorded_hours": "Hours of the recorded Spark, dbt and Airflow events in one load; an hour has 95 events.",
    "passes": "Warm passes over the start fields of a trace.",
    "repeats": "Identical runs stored to find the bytes that one takes.",
    "datasets": "Datasets at the usual size.",
    "runs": "Runs at the usual size. Each job has one at least, and the rest add no field.",
    "large_datasets": "Datasets at the large size.",
    "large_runs": "Runs at the large size, likewise.",
    "probe_runs": "Runs sent to time ingest at each of the two sizes.",
    "shape_percent": "Size of the hard shapes, as a percentage of the full one.",
    "shape_samples": "Events timed for each hard shape at each of its two sizes.",
    "warm_up_seconds": "How long Neo4j takes another warehouse's events before anything is timed.",
    "settle_seconds": "How long to wait for idle cores before each timed part.",
    "load_seconds": "Stop loading a size after this long. The table states what was loaded.",
}

PRESETS = {
    "full": Sizes(),
    "quick": Sizes(
        history=10,
        new_datasets=110,
        recorded_hours=2,
        passes=2,
        repeats=500,
        datasets=500,
        runs=2_000,
        large_datasets=1_500,
        large_runs=6_000,
        probe_runs=250,
        shape_percent=5,
        shape_samples=10,
        warm_up_seconds=5,
    ),
}
