"""Failures whose message is written for the user. Any other exception is a fault of ours."""

from collections.abc import Sequence

from graph_lineage.model.secrets import redact_text

UNEXPECTED = "unexpected error; the server's log has the details"
_BEHIND = "the graph is behind: some acknowledged events are not in it yet"


class LineageError(Exception):
    """The message is one line that names the cause, and is safe to show."""

    code = "ERROR"

    def __str__(self) -> str:
        # A message may quote what a producer sent.
        return redact_text(super().__str__())


class BadInput(LineageError):
    code = "BAD_INPUT"


class TooLarge(BadInput):
    code = "TOO_LARGE"


class NotFound(LineageError):
    code = "NOT_FOUND"

    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(suggestions)


def noting_staleness(error: Exception) -> Exception:
    """For an error met while the graph was behind: what was not found may only be late. A worker's keeps its code."""
    if not isinstance(error, LineageError) or error.code != NotFound.code or _BEHIND in str(error):
        return error
    return NotFound(f"{error} ({_BEHIND})", getattr(error, "suggestions", ()))


class Unavailable(LineageError):
    """Worth trying again later: the graph is down, the disk is full, or the server is stopping."""

    code = "UNAVAILABLE"


class Overloaded(Unavailable):
    """The request was refused unread or unanswered, because too many others are under way."""


class GraphChanged(Unavailable):
    """Neo4j has no snapshots, so a query's later reads can contradict its earlier ones."""

    def __init__(self, message: str = "the lineage changed while it was being read; try again") -> None:
        super().__init__(message)


class TimedOut(LineageError):
    code = "TIMEOUT"


class NewerFormat(LineageError):
    code = "NEWER_FORMAT"

    def __init__(self, what: str, found: int, supported: int) -> None:
        super().__init__(
            f"{what} has format version {found}, and this release reads up to version {supported}: "
            "upgrade graph-lineage"
        )
