"""The recorded events of real producers, sent again as hourly runs. They are read in place, from the corpus."""

import os
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from hashlib import blake2b
from pathlib import Path
from typing import Any
from uuid import UUID

import orjson

from bench.events import Run, hour_of

CORPUS_VARIABLE = "GRAPH_LINEAGE_TEST_CORPUS"
_FILES = ("compat-airflow.ndjson", "compat-dbt-*.ndjson", "compat-spark-*.ndjson")
_OF_ONE_RUN = re.compile(
    r"(?P<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
    r"|(?P<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)"
    r"|(?P<epoch>(?<![\d.])1\d{12,15}(?!\d))"  # Spark's application ids and BigQuery's query ids hold one.
)


def find_recordings() -> list[Path]:
    """None without the corpus."""
    folder = Path(os.environ.get(CORPUS_VARIABLE) or Path(__file__).parents[2] / "shared" / "corpus") / "open"
    return [file for pattern in _FILES for file in sorted(folder.glob(pattern))]


class Recording:
    """One DAG run, dbt command or Spark application."""

    def __init__(self, file: Path) -> None:
        self._name = file.name
        self._lines = file.read_bytes().splitlines()
        first = min(datetime.fromisoformat(orjson.loads(line)["eventTime"]) for line in self._lines)
        self._hour = first.replace(minute=0, second=0, microsecond=0)

    def at_hour(self, hour: int) -> Run:
        """With new times, ids and row counts. Jobs and datasets keep their names. The id is that of its last run."""
        shift = hour_of(hour) - self._hour
        events = [orjson.loads(line) for line in self._lines]
        for event in events:
            occasion = orjson.dumps({key: event[key] for key in ("eventTime", "run")}).decode()
            event |= orjson.loads(_OF_ONE_RUN.sub(lambda found: self._renewed(found, hour, shift), occasion))
            for statistics in _statistics(event):
                statistics |= {key: statistics[key] + hour for key in ("rowCount", "size") if statistics.get(key)}
        return Run(events[-1]["run"]["runId"], tuple(map(orjson.dumps, events)))

    def _renewed(self, found: re.Match[str], hour: int, shift: timedelta) -> str:
        if found["uuid"]:
            digest = blake2b(f"{self._name}/{found[0]}/{hour}".encode(), digest_size=16).digest()
            return str(UUID(bytes=digest, version=4))
        if found["time"]:
            return (datetime.fromisoformat(found[0]) + shift).isoformat()
        return str(int(found[0]) + hour)


def _statistics(event: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for output in event.get("outputs") or ():
        if statistics := (output.get("outputFacets") or {}).get("outputStatistics"):
            yield statistics
