"""The embedded graph's files, and opening them. This module works where Ladybug is not installed."""

import logging
from pathlib import Path

from graph_lineage.graph.engine import Engine
from graph_lineage.model.errors import LineageError

_log = logging.getLogger(__name__)

FILE_NAME = "graph.lbdb"


class DamagedGraph(LineageError):
    code = "DAMAGED_GRAPH"


def delete_files(folder: Path) -> None:
    for path in folder.glob(FILE_NAME + "*"):
        path.unlink()


def require_installed(remedy: str = "Use Neo4j with --neo4j (`graph-lineage neo4j` runs one)") -> None:
    try:
        import ladybug  # noqa: F401
    except ImportError as error:
        raise LineageError(
            f"the embedded engine cannot be loaded ({error}). {remedy}, or use the Docker image, or "
            "`pip install ladybug`, which has wheels from macOS 15 and glibc 2.27 on"
        ) from error


def open_embedded(folder: Path, *, wipe: bool = False) -> Engine:
    """A graph is deleted only if it is damaged or unwanted, and only once a new one is known to work."""
    require_installed()
    from graph_lineage.graph.ladybug_engine import LadybugEngine, try_new_graph

    damage = None
    if not wipe:
        try:
            return LadybugEngine(folder)
        except DamagedGraph as error:
            damage = error
    try_new_graph(folder)
    if damage:
        _log.warning("%s; it is being rebuilt from the journal", damage)
    delete_files(folder)
    return LadybugEngine(folder)
