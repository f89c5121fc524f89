"""What a statement does to the tables that there are, and to their columns."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from graph_lineage.importers.sql.names import column_name
from graph_lineage.sql import definitions
from graph_lineage.sql.column_actions import ALTER, NO_COLUMN, ColumnAction, column_actions
from graph_lineage.sql.outline import NAME, NAMES, WORD, Statement
from graph_lineage.sql.tables import TableName


class Column(NamedTuple):
    name: str
    type: str = ""
    description: str = ""


class Alter(NamedTuple):
    """With no old name a column is added, and with no new one it is dropped. What the new one leaves empty stays."""

    table: TableName
    old: str
    new: Column
    cascade: bool = False
    after: str | None = None
    """MySQL's new place for it: the column before, or empty text for the first."""

    @property
    def only_describes(self) -> bool:
        return self.old == self.new.name and not self.new.type


class Drop(NamedTuple):
    table: TableName
    cascade: bool


class DropSchema(NamedTuple):
    schema: TableName


class RenameSchema(NamedTuple):
    schema: TableName
    new: str


class DropRoutine(NamedTuple):
    name: TableName


class Comment(NamedTuple):
    table: TableName
    text: str


class Heading(NamedTuple):
    """What a CREATE says besides its query."""

    is_view: bool = False
    materialized: bool = False
    replaces: bool = False
    columns: tuple[Column, ...] = ()
    like: tuple[TableName, ...] = ()
    parents: tuple[TableName, ...] = ()
    """It has their columns, also those that they get later."""
    description: str = ""


Change = Alter | Drop | DropSchema | RenameSchema | DropRoutine | Comment

_RELATION = r"(?:(?:materialized|foreign|external|dynamic|iceberg) )?(?:table|view) "
_TYPE = (
    r"(?P<type>(?:(?!(?:not|null|default|primary|references|unique|check|constraint|collate|generated|comment|identity"
    rf"|auto_?increment|encode|as|options|using|first|after|distkey|sortkey|character set|masking) ){WORD})*)"
)
_KNOWN_ACTION = (
    r"(?:add|drop|rename|change|alter|modify|set|reset|unset|enable|disable|owner|comment|validate|attach|detach|swap"
    r"|exchange|switch|append|move|replace|inherit|no|not|of|force|cluster|recluster|replica|depends|options|check"
    r"|nocheck|rebuild|reorganize|algorithm|lock|engine|auto_increment|convert|default|character|charset|collate|order"
    r"|partition|partitioned|clustered|skewed|coalesce|analyze|optimize|repair|remove|truncate|discard|import|split"
    r"|merge|shrink|compile|read|parallel|noparallel|compress|nocompress|logging|nologging|suspend|resume|refresh"
    r"|update|delete|materialize|clear|freeze|unfreeze|fetch|recover|touch|archive|unarchive|compact|concatenate"
    r"|execute|write|create|sync|row|in|as|with|\(\)) |\w+ = "
)
OBJECT_KIND = (
    r"(?:table|view|stream|pipe|index|sequence|schema|database|catalog|type|domain|extension"
    r"|role|user|group|login|policy|rule|publication|subscription|statistics|aggregate|operator|cast|collation"
    r"|conversion|language|method|search|server|wrapper|tablespace|transform|synonym|warehouse|stage|format"
    r"|integration|tag|share|secret|monitor|alert|volume"
    r"|location|credential|key|certificate|default|scheme|source|link|directory|profile) "
)
_KNOWN_TARGET = (
    rf"(?:alter|drop) (?:{WORD}{{0,2}}?(?:{OBJECT_KIND}|(?:proc|procedure|function|routine|trigger|task|event|macro"
    r"|package|mapping|object) )|(?:session|system|account|owned|authorization|prepare|algorithm|definer|sql) )"
)


def unknown_word(statement: Statement) -> str:
    """In an ALTER or a DROP, the word that should say what it does, and may be a typing error. Else empty."""
    if statement.verb not in ("alter", "drop"):
        return ""
    if not statement.match(_KNOWN_TARGET):
        return str(statement[1:2])
    items = found["rest"].items() if (found := statement.match(ALTER)) else []
    # After a comma, a word that is no action starts the next column of `ADD a int, b int`.
    actions = [*items[:1], *(item for item in items[1:] if item.words[1:2] == ["column"])]
    return next((str(item[:1]) for item in actions if not item.match(_KNOWN_ACTION)), "")


def heading(statement: Statement) -> Heading:
    if not (head := statement.match(definitions.CREATE)):
        return Heading(is_view=statement.verb == "create")  # A stream stands for its table.
    kind, parts = head["kind"].words, head["rest"].match(rf"(?:on cluster {WORD})?(?P<columns>\(\) )?") or {}
    body, rest = parts["columns"].inside(), parts["rest"]
    partitions = (group.inside() for group in rest.find_all(r"partitioned by (\(\) )"))
    items = [*body.items(), *(item for group in partitions for item in group.items() if item.match(r"[\w`]+ \w+ "))]
    parents = [*rest.find_all(rf"partition of ({NAME})")]
    parents += [item for group in rest.find_all(r"inherits (\(\) )") for item in group.inside().items()]
    return Heading(
        "view" in kind,
        "materialized" in kind,
        "replace" in kind or "alter" in kind or statement.verb != "create",
        tuple(_column(item) for item in items if not item.match(NO_COLUMN)),
        tuple(name.table() for item in items for name in item.find_all(rf"^like ({NAME})")),
        tuple(name.table() for name in parents),
        _comment(rest),
    )


def _column(definition: Statement) -> Column:
    kind = (definition[1:].match(_TYPE) or {})["type"]
    spelled = re.sub(r"^\[(\w+)\]", r"\1", " ".join(str(kind).split()))
    return Column(column_name(definition.tokens[0], definition), spelled, _comment(definition))


def _comment(statement: Statement) -> str:
    return next((text.tokens[0].text for text in statement.find_all(r"comment (?:= )?(' )")), "")


def changes(statement: Statement) -> Iterator[Change]:
    cascade = "cascade" in statement.words
    if found := statement.match(rf"drop (?:temporary )?{_RELATION}(?:if exists )?(?P<names>{NAMES})"):
        yield from (Drop(name.table(), cascade) for name in found["names"].items())
    elif found := statement.match(rf"drop schema (?:if exists )?(?P<names>{NAMES})"):
        yield from (DropSchema(name.table()) for name in found["names"].items())
    elif found := statement.match(rf"alter schema (?:if exists )?(?P<old>{NAME})rename to (?P<new>{NAME})"):
        yield RenameSchema(found["old"].table(), found["new"].table()[-1])
    elif found := statement.match(rf"drop (?:proc(?:edure)?|function|trigger|task) (?:if exists )?(?P<name>{NAME})"):
        yield DropRoutine(found["name"].table())
    elif found := statement.match(rf"comment on (?:(?P<column>column )|{_RELATION})(?P<name>{NAME})is (?P<text>' )"):
        name, text = found["name"].table(), found["text"].tokens[0].text
        if not found["column"]:
            yield Comment(name, text)
        elif len(name) > 1:
            yield Alter(name[:-1], name[-1], Column(name[-1], description=text))
    elif found := statement.match(ALTER):
        yield from _column_changes(found["table"].table(), found["rest"])
    else:  # SQL Server renames a column with a procedure.
        yield from (Alter(it.table, it.old, Column(it.new)) for it in definitions.column_changes(statement))


def _column_changes(table: TableName, actions: Statement) -> Iterator[Alter]:
    for action in column_actions(actions):
        if change := _column_change(action):
            place = action.column[2:].match(rf"{WORD}*?(?:first |after (?P<column>{WORD}))$")
            after = "".join(token.text for token in place["column"].tokens) if place else None
            yield Alter(table, *change, action.cascade, after)


def _column_change(action: ColumnAction) -> tuple[str, Column] | None:
    verb, item, _ = action
    name = column_name(item.tokens[0], item)
    if verb == "add":
        return "", _column(item)
    if verb == "drop":
        return name, Column("")
    if verb in ("rename", "change"):
        return (name, _column(action.renamed)) if action.renamed else None
    typed = item[1:].match(rf"(?:(?:set data )?type |(?!(?:set|drop|add|reset|restart|unset) )){_TYPE}")
    return (name, Column(name, str(typed["type"]), _comment(item))) if typed else None


def altered(columns: list[Column], change: Alter) -> list[Column]:
    """Doing it twice is the same as doing it once."""
    new, wanted = change.new, change.old or change.new.name
    at = _position(columns, wanted)
    if at is None and change.old:
        return columns
    if at is None:
        at = len(columns)
    else:
        old = columns[at]
        new = Column(
            old.name if new.name == wanted else new.name, new.type or old.type, new.description or old.description
        )
    others = [*columns[:at], *columns[at + 1 :]]
    if change.after is not None:
        before = _position(others, change.after)
        at = 0 if before is None else before + 1
    return [*others[:at], new, *others[at:]] if new.name else others


def has_column(columns: list[Column], name: str) -> bool:
    return _position(columns, name) is not None


def _position(columns: list[Column], name: str) -> int | None:
    """The exact spelling first, since two columns may differ in letter case alone."""
    exact = (at for at, each in enumerate(columns) if each.name == name)
    folded = (at for at, each in enumerate(columns) if each.name.casefold() == name.casefold())
    return next(chain(exact, folded), None)
