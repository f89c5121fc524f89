"""The figures of a run, saved after each part so that an interrupted run loses only the part it was in."""

import json
import os
import platform
from pathlib import Path

import psutil

from bench.plan import Figures


class Results:
    def __init__(self, path: Path | None = None) -> None:
        """Starts from the figures already in `path`. A part that runs again replaces its own."""
        saved = json.loads(path.read_text()) if path and path.exists() else {}
        self.figures: dict[str, Figures] = saved.get("figures", {})
        self.failures: dict[str, str] = saved.get("failures", {})
        self.commands: list[str] = saved.get("commands", [])
        self.machine: str = saved.get("machine") or _machine()
        self._path = path

    def record(self, system: str, part: str, figures: Figures, failure: str | None) -> None:
        kept = self.figures.get(system, {})
        if failure:  # An earlier run's figures must not stand in for those that this one could not take.
            kept = {name: value for name, value in kept.items() if not name.startswith(f"{part}.")}
        self.figures[system] = kept | figures
        self.failures.pop(f"{system}, {part}", None)
        if failure:
            self.failures[f"{system}, {part}"] = failure
        if self._path:
            saved = {name: getattr(self, name) for name in ("machine", "commands", "figures", "failures")}
            self._path.write_text(json.dumps(saved, indent=1) + "\n")


def _machine() -> str:
    memory = psutil.virtual_memory().total / 2**30
    system = f"{platform.system()} {platform.machine()}"
    return f"{os.cpu_count()} cores, {memory:.0f} GiB of memory, {system}, Python {platform.python_version()}"
