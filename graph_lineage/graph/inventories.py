"""The servers of a fleet cannot read each other's journals, so before an upgrade each lists its own in Neo4j.

Older releases ignore these nodes, and go on working.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from graph_lineage.graph.engine import Engine
from graph_lineage.graph.meta import Checkpoint

_KEYS_IN_A_PAGE = 2000


def publish(engine: Engine, journal: str, checkpoint: Checkpoint, keys: Iterable[str]) -> None:
    with engine.transaction() as execute:
        execute("upgrade/delete_inventory", journal=journal)
    remaining, number, complete = iter(keys), 0, False
    while not complete:
        page = list(islice(remaining, _KEYS_IN_A_PAGE))
        number, complete = number + 1, len(page) < _KEYS_IN_A_PAGE
        with engine.transaction() as execute:
            digest = checkpoint.digest if complete else None
            execute(
                "upgrade/create_inventory_page", id=f"{journal}/{number}", journal=journal, keys=page, digest=digest
            )


def missing(engine: Engine, checkpoints: Mapping[str, Checkpoint]) -> list[str]:
    """The journals with no complete inventory that reaches their checkpoint."""
    listed = {(journal, digest) for _, journal, digest in engine.read("upgrade/inventories", {})}
    return sorted(journal for journal, held in checkpoints.items() if (journal, held.digest) not in listed)


def keys(engine: Engine) -> Iterator[str]:
    for page, *_ in engine.read("upgrade/inventories", {}):
        for (listed,) in engine.read("upgrade/inventory_page", {"id": page}):
            yield from listed
