"""The actions of an ALTER TABLE that concern a column, apart from those on its keys, indexes and partitions."""

from collections.abc import Iterator
from typing import NamedTuple

from graph_lineage.sql.outline import NAME, WORD, Statement

ALTER = (
    rf"alter (?:\w+ )?(?:table|view) (?:if exists )?(?:only )?(?P<table>{NAME})(?:on cluster {WORD})?"
    r"(?:with (?:no)?check )?"
)
NO_COLUMN = (
    r"(?:constraint|primary key|foreign key|period for|watermark for|projection|like|supplemental log) "
    r"|(?:primary|foreign|unique|fulltext|spatial|clustering) (?:key|index|clustered|nonclustered) "
    rf"|(?:unique|check|exclude|partition) (?:\(\)|using) |unique {WORD}\(\) |default {WORD}+?for "
    rf"|(?:key|index) (?!(?:n?var)?char|decimal|numeric|number|string){WORD}?(?:\(\)|clustered|nonclustered) "
)
"""What a list of columns may hold besides."""
_ACTION = r"(?P<verb>add|drop|rename|change|alter|modify) (?P<column>columns? )?(?:if (?:not )?exists )?"
_AFTER_A_COLUMN = r"$|(?:to|cascade|restrict|type|set|drop) "
_OTHER_OBJECT = (
    rf"{NO_COLUMN}|(?:to|as|all) |row (?:access|level|filter|deletion) |search optimization |storage lifecycle "
    rf"|(?:index|check|partition) (?!{_AFTER_A_COLUMN})"
)
_OTHER_ACTION = rf"{NO_COLUMN}|(?:set|owner|enable|disable|engine|algorithm|lock|validate|comment) |\w+ = "


class ColumnAction(NamedTuple):
    verb: str
    column: Statement
    """Its name, and all that is said of it."""
    cascade: bool

    @property
    def renamed(self) -> Statement:
        """The same from its new name on. Empty unless it gets one."""
        if self.verb not in ("rename", "change"):
            return self.column[:0]
        return self.column[1 + (self.column.words[1:2] == ["to"]) :]


def column_actions(actions: Statement) -> list[ColumnAction]:
    """Of what follows the table's name. In one statement, columns are dropped first."""
    return sorted(_in_order_written(actions), key=lambda each: each.verb != "drop")


def _in_order_written(actions: Statement) -> Iterator[ColumnAction]:
    """`ADD a int, b int` goes on with the verb before."""
    verb = ""
    for item in actions.items():
        if found := item.match(_ACTION):
            verb, item = found["verb"].verb, found["rest"]
            if not found["column"] and _is_other_object(verb, item):
                verb = ""
        elif item.match(_OTHER_ACTION):
            verb = ""
        for each in item.inside().items() if verb else ():
            if not each.match(NO_COLUMN):
                yield ColumnAction(verb, each, verb == "drop" and "cascade" in item.words)


def _is_other_object(verb: str, item: Statement) -> bool:
    """`ADD key text` adds a column, and `DROP KEY k` drops an index."""
    return bool(item.match(_OTHER_OBJECT) or (verb != "add" and item.match(f"key (?!{_AFTER_A_COLUMN})")))
