"""The settings by which events are read into a graph. Servers that share it must have the same."""

import logging
from collections.abc import Mapping

import msgspec

from graph_lineage.graph import meta
from graph_lineage.graph.engine import Engine, Rows
from graph_lineage.model.errors import Unavailable

_log = logging.getLogger(__name__)

Flags = Mapping[str, str]
"""Each value by its flag, as shown to the user."""


class Agreement(msgspec.Struct, frozen=True):
    in_force: Flags = {}
    wanted: Mapping[str, Flags] = {}
    """What each server that has written the graph was last started with, by its journal."""


def joined(agreement: Agreement, journal: str, flags: Flags, *, shared: bool) -> Agreement:
    """What is in force changes once every server wants the same. Servers that share a journal cannot be counted."""
    if not agreement.wanted:
        return Agreement(flags, {journal: flags})
    if _differences(agreement.in_force, flags) and (shared or journal not in agreement.wanted):
        return agreement
    wanted = {**agreement.wanted, journal: flags}
    unanimous = all(each == flags for each in wanted.values())
    return Agreement(flags if unanimous else {**flags, **agreement.in_force}, wanted)


def founded(journal: str, flags: Flags) -> str:
    """As stored, for a graph that `rebuild` has emptied."""
    return msgspec.json.encode(Agreement(flags, {journal: flags})).decode()


def require(engine: Engine, journal: str, flags: Flags, *, shared: bool, writes: bool) -> None:
    """Raises unless these are the graph's settings, or can become them. The embedded graph has only one server."""
    if not engine.remote or not (rows := engine.read("read/agreement", {})):
        return
    before = after = _agreement_in(rows)
    if writes and joined(before, journal, flags, shared=shared) != before and not meta.outdated(engine):
        with engine.transaction() as execute:
            meta.lock(execute)
            before = _agreement_in(execute("read/agreement"))
            after = joined(before, journal, flags, shared=shared)
            execute("write/agreement", agreement=msgspec.json.encode(after).decode())
    if refused := _differences(after.in_force, flags):
        raise Unavailable(
            f"this server is refused by the graph: {refused}. Restart it with the graph's settings, or restart every "
            "server with the new ones and run `rebuild` with them"
        )
    if changed := _differences(before.in_force, flags):
        _log.warning("%s. Run `rebuild`, so that earlier events are read in the new way too", changed)


def _agreement_in(rows: Rows) -> Agreement:
    return msgspec.json.decode(rows[0][0], type=Agreement) if rows and rows[0][0] else Agreement()


def _differences(in_force: Flags, flags: Flags) -> str:
    """A flag that only one side has is no difference."""
    return "; ".join(
        f"{flag} is {value} here, but the graph was written with {in_force[flag]}"
        for flag, value in flags.items()
        if in_force.get(flag, value) != value
    )
