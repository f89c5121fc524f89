"""Logs on standard error, one line each, carrying the instance's label and no credentials."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import Any

from graph_lineage.model.secrets import redact_text

_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


class _JsonLines(logging.Formatter):
    def __init__(self, instance: str) -> None:
        super().__init__()
        self._instance = instance

    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(self._entry(record), default=str)

    def _entry(self, record: logging.LogRecord) -> dict[str, Any]:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "instance": self._instance,
            "logger": record.name,
            "message": record.getMessage(),
        }
        details = {name: value for name, value in vars(record).items() if name not in _BUILT_IN | entry.keys()}
        if exception := self.formatException(record.exc_info) if record.exc_info else record.exc_text:
            details["exception"] = exception
        return {name: redact_text(it) if isinstance(it, str) else it for name, it in (entry | details).items()}


class _TextLines(_JsonLines):
    def format(self, record: logging.LogRecord) -> str:
        entry = self._entry(record)
        del entry["logger"]
        exception = entry.pop("exception", "")
        head = [entry.pop("time"), entry.pop("level").upper(), f"[{entry.pop('instance')}]", entry.pop("message")]
        line = " ".join([*head, *(f"{name}={value}" for name, value in entry.items())])
        return "\n    ".join(map(_escaped, [line, *exception.splitlines()]))


def _escaped(text: str) -> str:
    """A name in a message can neither start a line of its own nor steer the terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def configure_logs(instance: str, log_format: str = "auto", level: str = "info") -> None:
    """`auto` is text on a terminal and JSON anywhere else."""
    as_text = log_format == "text" or (log_format == "auto" and sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter((_TextLines if as_text else _JsonLines)(instance))
    # Libraries stay at warnings: the Neo4j driver's debug output holds every parameter of every query.
    ours = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(handlers=[handler], level=max(ours, logging.WARNING), force=True)
    logging.getLogger("graph_lineage").setLevel(ours)
    logging.captureWarnings(True)
