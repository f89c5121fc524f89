import json

from graph_lineage.journal.store import NewEvent
from tests.support import events as ol


def wide_run(number, prefix="column", sender=""):
    """Runs with one prefix are stored as differences from the first."""
    columns = {f"{prefix}_{ol.run_id(prefix, it)}": f"raw.{ol.run_id(it, prefix)}" for it in range(80)}
    return NewEvent(json.dumps(ol.write("load", "orders", columns, at=number)).encode(), b"load", sender)


def flipped(content, bit):
    changed = bytearray(content)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)
