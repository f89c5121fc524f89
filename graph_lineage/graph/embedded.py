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


def require_installed() -> None:
    try:
        import ladybug  # noqa: F401
    except ImportError as error:
        raise LineageError(
            f"the embedded engine cannot be loaded ({error}). Use Neo4j with --neo4j (`graph-lineage neo4j` runs one), "
            "or the Docker image, or `pip install ladybug`, which has wheels for macOS 15, glibc 2.27 and later"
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
