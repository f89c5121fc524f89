"""Which tables a script replaces. Tokens are enough to tell, so this needs no parser and no worker."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto

from sqlglot import Dialect
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from graph_lineage.model.facts import Replacement
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.dialects import dialects_to_try
from graph_lineage.sql.tables import DatasetIndex, TableName


class _Action(Enum):
    CREATE = auto()
    CREATE_IF_MISSING = auto()
    DROP = auto()
    EMPTY = auto()
    FILL = auto()
    OVERWRITE = auto()
    OVERWRITE_PART = auto()


# The patterns match a script's outline: its tokens in lower case, each followed by one space.
_PART = r"(?:# ){0,2}[\w`][^ ]* (?:- \w+ )*"
_NAME = rf"{_PART}(?:(?:\. ){{1,2}}{_PART})*"
_NAMES = rf"(?P<names>{_NAME}(?:, {_NAME})*)"
_ONE = rf"(?P<names>(?>{_NAME}))"
_START = r"(?:^|(?<=; ))(?:begin (?:transaction |tran )?)?"
_KINDS = (
    r"(?:(?:external|transient|unlogged|materialized|secure|dynamic|iceberg|recursive|force|multiset|set) )*"
    r"(?:table|view) "
)
_PATTERNS = [
    (action, re.compile(pattern))
    for action, pattern in (
        (_Action.CREATE, rf"{_START}(?:create (?:or (?:replace|alter) )?|replace ){_KINDS}(?!if not exists ){_ONE}"),
        (_Action.CREATE, rf"{_START}alter table (?:if exists )?(?P<old>{_NAME})rename to {_ONE}"),
        (_Action.CREATE_IF_MISSING, rf"{_START}create {_KINDS}if not exists {_ONE}"),
        (_Action.DROP, rf"{_START}drop {_KINDS}(?:if exists )?{_NAMES}"),
        (
            _Action.EMPTY,
            rf"{_START}truncate (?>(?:table )?(?:if exists )?(?:only )?{_NAMES})(?!(?:with \( )?(?:sub)?partitions? )",
        ),
        (_Action.EMPTY, rf"{_START}delete (?:from )?{_ONE}(?:(?:as )?\w+ )?(?:where (?:true|1 = 1) )?(?=; |insert )"),
        (_Action.FILL, rf"(?<![^ ])(?:into (?:table )?|(?:insert|merge|copy) (?!into |overwrite )){_ONE}"),
        (_Action.OVERWRITE, rf"(?<![^ ])(?:insert overwrite|overwrite(?= into)) (?>(?:into )?(?:table )?){_ONE}"),
    )
]
_NAMED_PART = re.compile(r"(?:\( [^()]*\) )?partition ")
_BY_STRENGTH = (Replacement.CREATE, Replacement.OVERWRITE, Replacement.NONE)


def replacements(
    sql: str, dialect: str | None, outputs: Mapping[DatasetName, Sequence[DatasetName]]
) -> dict[DatasetName, Replacement]:
    """For the outputs, each given with its other names, of which the script says whether it replaces them."""
    owners = [name for output, others in outputs.items() for name in (*others, output)]
    index = DatasetIndex(outputs, outputs)
    actions: dict[DatasetName, list[tuple[TableName, _Action]]] = defaultdict(list)
    for _, table, action in sorted(_actions(_outline(sql, dialects_to_try(dialect, owners))), key=lambda it: it[0]):
        if len(matches := index.matches(table)) == 1:
            actions[matches.pop()].append((table, action))
    return {output: found for output, steps in actions.items() if (found := _outcome(steps)) is not None}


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


def _actions(outline: str) -> Iterator[tuple[int, TableName, _Action]]:
    for action, pattern in _PATTERNS:
        for match in pattern.finditer(outline):
            partly = action is _Action.OVERWRITE and _NAMED_PART.match(outline, match.end())
            for table in map(_table, match["names"].split(" , ")):
                # RENAME TO keeps the table in its schema.
                schema = _table(match["old"])[: -len(table)] if "old" in pattern.groupindex else ()
                yield match.start(), (*schema, *table), _Action.OVERWRITE_PART if partly else action


def _table(name: str) -> TableName:
    return tuple(name.replace(" ", "").replace("`", "").replace("\0", " ").split("."))


def _outline(sql: str, dialects: Iterable[str]) -> str:
    for dialect in dialects:
        try:
            return "".join(f"{_word(token)} " for token in Dialect.get_or_raise(dialect).tokenize(sql.lstrip("\ufeff")))
        except SqlglotError:
            continue
    return ""


def _word(token: Token) -> str:
    if token.token_type is TokenType.IDENTIFIER:
        return "`" + token.text.lower().replace(" ", "\0") + "`"
    return "'" if "STRING" in token.token_type.name else token.text.lower()
