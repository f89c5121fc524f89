"""Which tables a script replaces. Its outline is enough to tell, so this needs no parser and no worker."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto

from sqlglot import Dialect
from sqlglot.errors import SqlglotError

from graph_lineage.model.facts import Replacement
from graph_lineage.model.names import DatasetName
from graph_lineage.sql import definitions
from graph_lineage.sql.calls import statements
from graph_lineage.sql.dialects import dialects_to_try
from graph_lineage.sql.limits import OverLimit
from graph_lineage.sql.outline import NAME, NAMES, Statement
from graph_lineage.sql.steps import How
from graph_lineage.sql.tables import DatasetIndex, TableName
from graph_lineage.sql.variables import assignments, selected_into


class _Action(Enum):
    CREATE = auto()
    CREATE_IF_MISSING = auto()
    DROP = auto()
    EMPTY = auto()
    FILL = auto()
    OVERWRITE = auto()
    OVERWRITE_PART = auto()


_REMOVALS = (
    (_Action.DROP, rf"drop (?:\w+ )?(?:table|view) (?:if exists )?(?P<names>{NAMES})"),
    (
        _Action.EMPTY,
        rf"truncate (?>(?:table )?(?:if exists )?(?:only )?(?P<names>{NAMES}))(?!(?:sub)?partitions? |with \(\) )",
    ),
    (_Action.EMPTY, rf"del(?:ete)? (?>from )?+(?P<names>{NAME})(?:(?:as )?\w+ )?(?:where (?:true|1 = 1) )?$"),
)
_FILLED = rf"(?:into (?:table )?|(?:insert|merge|copy) (?!into |overwrite ))({NAME})"
_OVERWRITTEN = rf"(?:insert overwrite|overwrite(?= into)) (?>(?:into )?(?:table )?)({NAME})"
_NAMED_PART = r"(?:\(\) )?partition "
_BY_STRENGTH = (Replacement.CREATE, Replacement.OVERWRITE, Replacement.NONE)


def replacements(
    sql: str, dialect: str | None, outputs: Mapping[DatasetName, Sequence[DatasetName]]
) -> dict[DatasetName, Replacement]:
    """For the outputs, each given with its other names, of which the script says whether it replaces them."""
    index = DatasetIndex(outputs, outputs)
    names = [name for output, others in outputs.items() for name in (*others, output)]
    actions: dict[DatasetName, list[tuple[TableName, _Action]]] = defaultdict(list)
    variables: set[str] = set()
    for statement in _statements(sql, dialects_to_try(sql, dialect, names)):
        if (assigned := assignments(statement)) is not None:
            variables.update(name for each in assigned for name in each.variables)
        elif not selected_into(statement, variables):
            for table, action in _actions(statement):
                # What may not run ends nothing.
                if (action is _Action.FILL or not statement.conditional) and len(matches := index.matches(table)) == 1:
                    actions[matches[0]].append((table, action))
    return {output: found for output, steps in actions.items() if (found := _outcome(steps)) is not None}


def _statements(sql: str, dialects: Iterable[str]) -> list[Statement]:
    for dialect in dialects:
        try:
            return [each for each in statements(sql, Dialect.get_or_raise(dialect)) if isinstance(each, Statement)]
        except SqlglotError:
            continue
        except OverLimit:
            break
    return []


def _actions(statement: Statement) -> Iterator[tuple[TableName, _Action]]:
    if statement.verb in ("explain", "grant", "revoke"):
        return
    if created := statement.match(definitions.CREATE):
        if statement.verb != "cache" and definitions.TEMPORARY.isdisjoint(created["kind"].words):
            yield created["name"].table(), _Action.CREATE_IF_MISSING if created["if_missing"] else _Action.CREATE
        return
    for move in definitions.moves(statement):
        yield move.target, _Action.FILL if move.how is How.APPEND else _Action.CREATE
        if move.how is How.SWAP:
            yield move.source, _Action.CREATE
    for action, pattern in _REMOVALS:
        if found := statement.match(pattern):
            yield from ((name.table(), action) for name in found["names"].items())
    if into := statement.match(definitions.SELECT_INTO):
        yield into["name"].table(), _Action.CREATE
    yield from ((name.table(), _Action.FILL) for name in statement.flattened().find_all(_FILLED))
    yield from ((name.table(), _Action.OVERWRITE_PART) for name in statement.find_all(_OVERWRITTEN + _NAMED_PART))
    yield from ((name.table(), _Action.OVERWRITE) for name in statement.find_all(f"{_OVERWRITTEN}(?!{_NAMED_PART})"))


def _outcome(steps: Sequence[tuple[TableName, _Action]]) -> Replacement | None:
    # Beside `mart.orders`, a bare `orders` may be a scratch table that the event does not list.
    qualified = any(len(table) > 1 for table, _ in steps)
    found: set[Replacement] = set()
    when_filled = None
    for action in (action for table, action in steps if len(table) > 1 or not qualified):
        match action:
            case _Action.CREATE:
                found.add(Replacement.CREATE)
            case _Action.OVERWRITE:
                found.add(Replacement.OVERWRITE)
            case _Action.DROP:
                when_filled = Replacement.CREATE
            case _Action.EMPTY:
                when_filled = when_filled or Replacement.OVERWRITE
            case _Action.FILL | _Action.OVERWRITE_PART if when_filled:
                found.add(when_filled)
            case _Action.CREATE_IF_MISSING if when_filled is Replacement.CREATE:
                found.add(when_filled)
            case _Action.CREATE_IF_MISSING | _Action.OVERWRITE_PART:
                found.add(Replacement.NONE)
    return next((each for each in _BY_STRENGTH if each in found), None)
