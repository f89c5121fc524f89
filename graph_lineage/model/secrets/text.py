"""Finds the secrets of any text, through the layers of escapes that JSON and URLs put around them."""

import re
from collections.abc import Iterator
from functools import partial

from graph_lineage.model.secrets.logins import login_spans
from graph_lineage.model.secrets.settings import setting_spans
from graph_lineage.model.secrets.spans import Span, behind_escapes
from graph_lineage.model.secrets.words import WORD, has_hint

_MOST_LAYERS = 5

_ESCAPE = re.compile(r"\\[\\\"'nrt/]|\\u00[2-7][0-9A-Fa-f]|&(?:quot|apos|amp);")
_PERCENT = re.compile(r"%[2-7][0-9A-Fa-f]")
_SIGN_IN_SQL = re.compile(
    rf"{WORD}(?![a-z0-9_])|account\.key\.|private key|identified|crypt\w{{0,16}}\s*+\(|pragma"
    r"|(?:sql|s3|remote|mongodb)\(|://|%40|jdbc:|@(?:tcp|unix)\(|\.eyj|sqlplus"
    r"|connect \S{1,128}/|redis-cli|\s-[pu]|--user"
)
# Strict enough that "Update failed" and "create connection host=db" are not taken for SQL.
_STATEMENT = re.compile(
    r"\b(?:select\s|insert\s++(?:into|overwrite)\s|update\s++\S{1,256}+\s++set\s|merge\s++into\s|delete\s++from\s"
    r"|with\s++\S{1,256}+\s++as\s*+\(|attach\s++'|copy\s++(?:into\s++)?\S{1,256}+\s++(?:from|to)\s++['@]"
    r"|set\s++[\w.@]{1,256}+(?:\s++(?:=|to\s|for\s)|=)|declare\s++@|execute\s++immediate\s|pragma\s|do\s++\$"
    r"|(?:create|alter)\s++(?:or\s++replace|table|view|user|role|login|secret|stage|external|database)\s)",
    re.IGNORECASE,
)
_PRELUDE = re.compile(r"(?>[\s(]|--\s[^\n]*+\n|/\*(?>[^*]|\*(?!/))*+\*/)*+")


def text_spans(text: str, layers: int = _MOST_LAYERS) -> Iterator[Span]:
    """A text may be SQL, or quote some, as an error does."""
    if not has_hint(text):
        return
    statement = _STATEMENT.search(text) if layers else None
    if statement and _PRELUDE.fullmatch(text, 0, statement.start()) and _is_surely_sql(statement):
        yield from sql_spans(text, "", layers)
        return
    yield from _pattern_spans(text, layers)
    if statement:
        quoted = sql_spans(text[statement.start() :], "", layers)
        yield from (span.moved(statement.start())._replace(quote="") for span in quoted)


def _is_surely_sql(statement: re.Match[str]) -> bool:
    """`set` is a shell's command too, and `select` a word of prose."""
    start = statement[0].lower()
    return not start.startswith("set") and (not start.startswith("select") or "from" in statement.string.lower())


def sql_spans(sql: str, dialect: str, layers: int = _MOST_LAYERS) -> Iterator[Span]:
    if not has_hint(sql) or not _SIGN_IN_SQL.search(sql.lower()):
        return
    # Imported late: sqlglot takes 17 MB, and most processes never get here.
    from graph_lineage.model.secrets.sql import Script
    from graph_lineage.model.secrets.sql_tokens import tokenize

    if layers and (tokens := tokenize(sql, dialect)) is not None:
        inner = partial(text_spans, layers=layers - 1)
        yield from Script(sql, tokens, inner, partial(sql_spans, dialect=dialect, layers=layers - 1)).spans()
    else:
        yield from _pattern_spans(sql, layers)


def _pattern_spans(text: str, layers: int) -> Iterator[Span]:
    yield from login_spans(text)
    yield from setting_spans(text)
    inner = partial(_pattern_spans, layers=layers - 1)
    if layers and _ESCAPE.search(text):
        yield from behind_escapes(text, _ESCAPE, inner)
    elif layers and _PERCENT.search(text):
        yield from behind_escapes(text, _PERCENT, inner)
