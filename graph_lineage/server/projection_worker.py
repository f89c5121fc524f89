"""The child behind a `ProjectionProcess`."""

from collections.abc import Collection
from contextlib import ExitStack

from graph_lineage.journal.opening import open_existing, open_shared
from graph_lineage.server.opening import open_engine, open_projection
from graph_lineage.settings import Settings
from graph_lineage.util.runtime import tune_interpreter
from graph_lineage.workers.main_loop import serve


class _Worker:
    def __init__(self, settings: Settings) -> None:
        self._opened = ExitStack()
        journal = open_shared(settings.journal, serving=True) if settings.journal else open_existing(settings.data_dir)
        self._engine = open_engine(settings)
        opening = open_projection(settings, journal, self._engine)
        self._projection = self._opened.enter_context(opening)
        self.prepare, self.retry = self._projection.prepare, self._projection.retry

    def with_bookmarks(self, method: str, *arguments: object) -> tuple[object, Collection[str]]:
        return getattr(self, method)(*arguments), self._engine.bookmarks()

    def find_position(self) -> tuple[int, str | None]:
        self._projection.find_position()
        return self._projection.position, self._projection.problem

    def advance(self) -> tuple[int, int, str | None]:
        return self._projection.advance(), self._projection.position, self._projection.problem


if __name__ == "__main__":
    # While the next batch is translated, each statement that is sent would otherwise wait 5 ms for the GIL.
    tune_interpreter()
    serve(_Worker)
