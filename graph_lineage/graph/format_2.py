"""Lists what a graph of format 2 or 3 holds. Unlike format 1, they note the events that a journal has lost."""

from collections.abc import Iterator

from graph_lineage.graph.engine import Engine
from graph_lineage.graph.format_1 import Item, paged, runs


def items(engine: Engine) -> Iterator[Item]:
    yield from runs(engine)
    for kind in ("job", "dataset"):
        for _, namespace, name in paged(engine, f"upgrade/{kind}_names"):
            yield Item(kind, (namespace, name), [])
