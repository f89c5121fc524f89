"""Splits SQL with sqlglot's tokenizer, in the way of quoting that fits it. No command's text is skipped."""

# sqlglot is configured by class attributes.
# ruff: noqa: RUF012

import re
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import TokenType
from sqlglot.tokens import Tokenizer


class Kind(Enum):
    CODE = auto()
    STRING = auto()
    DOUBLE_QUOTED = auto()
    """A name in standard SQL, and a string in some dialects."""
    NAME = auto()


class Token(NamedTuple):
    kind: Kind
    text: str
    """In lower case, and without quotes."""
    start: int
    end: int
    content: tuple[int, int]


class _Base(Tokenizer):
    KEYWORDS = dict.fromkeys(("=>", ":=", "==", "!=", "<>", "::"), TokenType.EQ)
    COMMANDS = set()
    STRING_ESCAPES_ALLOWED_IN_RAW_STRINGS = False


class _Standard(_Base):
    SINGLE_TOKENS = Tokenizer.SINGLE_TOKENS | {"$": TokenType.HEREDOC_STRING}
    VAR_SINGLE_TOKENS = {"$"}
    HEREDOC_STRINGS = ["$"]
    HEREDOC_TAG_IS_IDENTIFIER = True
    IDENTIFIERS = ['"', "`"]
    BYTE_STRINGS = [("e'", "'"), ("E'", "'")]
    BYTE_STRING_ESCAPES = ["'", "\\"]
    RAW_STRINGS = [(f"{q}'{ends[0]}", f"{ends[1]}'") for q in "qQ" for ends in ("[]", "{}", "()", "<>", "!!")]


class _Snowflake(_Standard):
    STRING_ESCAPES = ["'", "\\"]
    COMMENTS = [*Tokenizer.COMMENTS, "//"]
    NESTED_COMMENTS = False


class _MySql(_Base):
    QUOTES = ["'", '"']
    STRING_ESCAPES = ["'", '"', "\\"]
    IDENTIFIERS = ["`"]
    COMMENTS = [*Tokenizer.COMMENTS, "#"]
    NESTED_COMMENTS = False


class _BigQuery(_MySql):
    QUOTES = ["'", '"', "'''", '"""']
    RAW_STRINGS = [(r + quote, quote) for r in "rR" for quote in ("'", '"', "'''", '"""')]


class _SqlServer(_Base):
    IDENTIFIERS = ['"', ("[", "]")]


_TOKENIZERS = (_Standard, _MySql, _SqlServer, _Snowflake, _BigQuery)
_DOUBLE_QUOTED_STRINGS = {
    **dict.fromkeys(("mysql", "mariadb", "spark", "sparksql", "databricks", "hive", "hiveql"), _MySql),
    "bigquery": _BigQuery,
}
_BY_DIALECT: dict[str, type[Tokenizer]] = {
    **_DOUBLE_QUOTED_STRINGS,
    **dict.fromkeys(("tsql", "mssql", "sqlserver", "synapse"), _SqlServer),
    **dict.fromkeys(("postgres", "postgresql", "duckdb", "oracle", "trino"), _Standard),
    "snowflake": _Snowflake,
}
# Lineage is not read from larger scripts either.
_MOST_CHARACTERS = 1_000_000
_MOST_PIECES = 300_000
_PIECE = re.compile(r"\w+|\S")
_OPENING = re.compile(
    r"""[qQ]'[\[{(<!]|[A-Za-z]?(?:'{3}(?=.*'{3}$)|"{3}(?=.*"{3}$)|['"])|\$\w*\$(?=.)|`|\[(?=.)""", re.DOTALL
)
_PREFIX = re.compile(r"[bx]|_\w+|u", re.IGNORECASE)
_MISREAD = re.compile(r"#\s|(?<![:/])//")


def tokenize(sql: str, dialect: str) -> list[Token] | None:
    """None if it is too large, or no way of quoting reads it. Without a stated dialect, the best fit is taken."""
    if len(sql) > _MOST_CHARACTERS or next(islice(_PIECE.finditer(sql), _MOST_PIECES, None), None):
        return None
    stated = _BY_DIALECT.get(dialect := dialect.strip().lower())
    best: tuple[int, list[Token]] | None = None
    for tokenizer in dict.fromkeys(filter(None, (stated, *_TOKENIZERS))):
        try:
            tokens = [_token(sql, each.start, each.end + 1) for each in tokenizer().tokenize(sql)]
        except TokenError:
            continue
        if not (misfits := _misfits(sql, tokens, believed=tokenizer is stated)) or not best or misfits < best[0]:
            best = (misfits, tokens)
        if not misfits:
            break
    if best and dialect in _DOUBLE_QUOTED_STRINGS:
        return [each._replace(kind=Kind.STRING) if each.kind is Kind.DOUBLE_QUOTED else each for each in best[1]]
    return best[1] if best else None


def _token(sql: str, start: int, end: int) -> Token:
    raw = sql[start:end]
    if raw[-1:] not in "'\"`]$" or not (opening := _OPENING.match(raw)):
        return Token(Kind.CODE, raw.lower(), start, end, (start, end))
    quote = opening[0].lstrip("nNeErRqQ")
    kind = Kind.NAME if quote in ("`", "[") else Kind.DOUBLE_QUOTED if opening[0] == '"' else Kind.STRING
    content = (start + opening.end(), end - len(quote))
    return Token(kind, sql[slice(*content)].lower(), start, end, content)


def _misfits(sql: str, tokens: list[Token], *, believed: bool) -> int:
    """Signs that an apostrophe was taken for a quote, as in `it's`, or a comment for code."""
    count = 0
    for token in tokens:
        if token.kind is not Kind.CODE:
            count += sql[token.end : token.end + 1].isalnum()
        elif token.text in ("#", "/"):
            count += not believed and _MISREAD.match(sql, token.start) is not None
        else:
            count += sql.startswith("'", token.end) and token.text.isalnum() and not _PREFIX.fullmatch(token.text)
    return count
