"""Why SQL was not read, or not whole. None quotes the script, which may hold secrets and differ from run to run."""

from collections.abc import Iterable

NOT_CLOSED = "a quote or a comment is not closed"
SYNTAX = "a statement's syntax is not understood"
UNSUPPORTED = "a statement of a kind that is not supported may write the table"
PROCEDURE = "it calls a procedure whose body is not in the script"
OTHER_LANGUAGE = "it has a procedure that is not written in SQL"
DYNAMIC = "it runs SQL that is put together at run time"
TEMPLATE = "it has a template that was not filled in"
SQL_IN_A_STRING = "it calls a function that runs SQL, or reads a table, given as a string"
REFRESH = "it refreshes a view whose query is not in the script"
LOAD = "it loads files, whose columns it does not name"
STAR = "a * stands for columns that no schema lists"
POSITION = "it inserts by position into a table with no schema, so the target columns are unsure"
COUNT = "it inserts by position, and the number of columns does not fit the table's schema"
UNNAMED = "a column that it writes has no name"
AMBIGUOUS_TABLE = "a table's name fits several datasets"
UNKNOWN_TABLE = "it reads a table that the event does not list"
UNLISTED_WRITE = "it copies columns into a table that the event does not list as an output"
RENAMED_COLUMN = "it renames a column, whose lineage stays under the old name"
NOT_WRITTEN = "no statement writes this output"

UNSEEN_CODE = (PROCEDURE, OTHER_LANGUAGE, DYNAMIC, TEMPLATE, SQL_IN_A_STRING)
"""More ran than the text shows."""
HIDING_A_TABLE = (*UNSEEN_CODE, UNKNOWN_TABLE, AMBIGUOUS_TABLE, UNLISTED_WRITE)
"""With one of these, the SQL may use a table to which no edge leads."""

_MOST = 3


def sentences(reasons: Iterable[str]) -> str:
    """A few, each once. Those that an audit looks for are the last to be left out."""
    distinct = list(dict.fromkeys(reasons))
    kept = sorted(distinct, key=lambda reason: reason not in (*HIDING_A_TABLE, RENAMED_COLUMN))[:_MOST]
    return " ".join(f"{reason[0].upper()}{reason[1:]}." for reason in distinct if reason in kept)


def among(unread: str, reasons: Iterable[str]) -> list[str]:
    """Those of the reasons that these sentences give."""
    return [reason for reason in reasons if sentences([reason]) in unread]
