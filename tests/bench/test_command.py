"""The whole benchmark at a toy size. It checks answers and shape, never a time."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOY = "--history 5 --passes 1 --new-datasets 1 --repeats 20 --datasets 120 --runs 200 --large-datasets 180"
TOY += " --large-runs 3000 --probe-runs 20 --settle-seconds 1 --shape-percent 1 --shape-samples 2"


def bench(*arguments):
    command = [sys.executable, "-m", "bench", *TOY.split(), *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.slow
def test_ingest_and_disk_are_measured_and_published(tmp_path):
    page = tmp_path / "performance.md"
    page.write_bytes((ROOT / "docs" / "performance.md").read_bytes())

    done = bench("--only", "floor,ingest,disk", "--engine", "embedded", "--publish", "--page", page)

    assert done.returncode == 0, done.stderr
    assert done.stdout.strip() in page.read_text()
    for shown in ("Ingest of lineage never seen before", "batch route", "0 new edges", "The floor"):
        assert shown in done.stdout


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_every_part_runs_on_both_engines(tmp_path):
    done = bench("--results", tmp_path / "results.json", "--neo4j-memory", "512m")

    assert done.returncode == 0, done.stderr
    figures = json.loads((tmp_path / "results.json").read_text())["figures"]
    assert figures["embedded"].keys() < figures["neo4j"].keys()
    assert figures["neo4j"]["large.runs"] >= 3000  # The questions at the usual size send runs too.
    rows = [line.split("|") for line in done.stdout.splitlines() if line.startswith("|")]
    assert len(rows) > 20
    assert done.stdout.count("| A chain of aliases | 1 → 10 |") == 2
    for work in ("| `lineageCoverage` |", "| A dataset's last ten runs |"):
        assert done.stdout.count(work) == 2
    assert "The bare Cypher statement" in done.stdout


def test_a_wrong_flag_stops_it_before_any_work():
    assert "speed is not among floor" in bench("--only", "speed").stderr
    assert "expected an address like" in bench("--marquez-url", "marquez").stderr
