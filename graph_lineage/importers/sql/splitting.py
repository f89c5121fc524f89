"""A file's text into its top-level statements. A block or a procedure is one, with all that it holds."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from sqlglot import Dialect
from sqlglot.errors import SqlglotError

from graph_lineage.sql.blocks import Blocks, without_delimiters
from graph_lineage.sql.boundaries import Boundaries
from graph_lineage.sql.outline import NAME, WORD, Statement

ROUTINE = (
    rf"(?:create|alter|replace) (?:definer = {WORD}{{1,5}}?|(?!table |view )\w+ ){{0,4}}?"
    rf"(?P<kind>proc(?:edure)?|function|trigger|task|event|macro|package) (?:body )?(?:if not exists )?(?P<name>{NAME})"
)
_BEFORE_A_DEFINITION = (
    rf"(?P<first>(?:create|alter|drop|insert) (?!schema |default ){WORD}+?)"
    r"(?<!create or )(?=(?:create (?:or replace )?(?:materialized )?|alter )(?:table|view) )"
)
_DEFINING = ("create", "alter", "replace")
_MOST_UNCLOSED = 20
"""Each has the rest of the file read again. After so many, every semicolon ends a statement."""
_COPIED_ROWS = re.compile(
    r"^COPY [^;]{1,99999}? FROM stdin\b[^;\n]*;[ \t]*\n(?:.*\n)*?\\\.[ \t]*$", re.IGNORECASE | re.MULTILINE
)
_VERSIONED_COMMENT = re.compile(r"/\*!\d{5} ?(.*?)\*/", re.DOTALL)
_PSQL_COMMAND = re.compile(r"^\\(?!(?:c|connect|copy|i|ir|include)\s)[a-z].*$", re.MULTILINE)


class Chunk(NamedTuple):
    line: int
    text: str
    statement: Statement | None
    """None for the rest of a file, from the statement in which a quote or a comment is not closed."""


def split(text: str, dialect: Dialect) -> Iterator[Chunk]:
    text = without_delimiters(_only_sql(text, dialect))
    script = _tokenized_part(text, dialect)
    bounds = Boundaries(script)
    for start, end in pairwise([*_starts(script), len(script.tokens)]):
        while end > start and (script.words[end - 1] == ";" or bounds.ends_batch(end - 1)):
            end -= 1
        for statement in _apart(script[start:end]):
            first = statement.tokens[0]
            yield Chunk(first.line - first.text.count("\n"), str(statement), statement)
    if rest := text[len(script.source) :].lstrip():
        yield Chunk(text.count("\n", 0, len(text) - len(rest)) + 1, rest, None)


def _apart(statement: Statement) -> Iterator[Statement]:
    """Where the semicolon before a CREATE is missing."""
    is_plain = ";" not in statement.words and not statement.match(ROUTINE)
    while is_plain and (found := statement.match(_BEFORE_A_DEFINITION)):
        yield found["first"]
        statement = found["rest"]
    if statement:
        yield statement


def _only_sql(text: str, dialect: Dialect) -> str:
    """Without the rows and client commands of a dump. Every line keeps its number."""
    text = _COPIED_ROWS.sub(lambda found: "\n" * found[0].count("\n"), text)
    text = _PSQL_COMMAND.sub("", text)
    # mysqldump writes its views and triggers in comments that MySQL runs.
    return _VERSIONED_COMMENT.sub(r" \1 ", text) if dialect == "mysql" else text


def _tokenized_part(text: str, dialect: Dialect) -> Statement:
    with suppress(SqlglotError):
        return Statement.of(text, dialect)
    tokenizer = dialect.tokenizer()
    with suppress(SqlglotError):
        tokenizer.tokenize(text)
    end = max((token.end + 1 for token in tokenizer.tokens if token.token_type.name == "SEMICOLON"), default=0)
    with suppress(SqlglotError):
        return Statement.of(text[:end], dialect)
    return Statement.of("", dialect)


def _starts(script: Statement) -> Iterator[int]:
    bounds, in_routine = Boundaries(script), False
    for start in _outside_blocks(script):
        # A routine's body follows its head. In T-SQL it goes on to the end of the batch.
        ended = ";" in (bounds.word(start - 1), bounds.word(start)) and not script.is_in("tsql")
        in_routine &= not (ended or bounds.ends_batch(start))
        if not in_routine:
            yield start
            in_routine = script.words[start] in _DEFINING and bool(script[start : start + 16].match(ROUTINE))


def _outside_blocks(script: Statement) -> Iterator[int]:
    """A block that is never closed ends at the next CREATE, so that it does not hide the rest of the file."""
    bounds, first = Boundaries(script), 0
    for _ in range(_MOST_UNCLOSED):
        blocks = Blocks(script[first:])
        deque(blocks, maxlen=0)
        yield from (first + start for start in blocks.starts)
        later = range(first + blocks.starts[-1] + 1, len(script.words)) if blocks.in_block else ()
        creates = (at for at in later if script.words[at] == "create" and bounds.word(at - 1) in (";", "/", "go"))
        if not (first := next(creates, 0)):
            return
    yield from (at for at in range(first, len(script.words)) if at == first or bounds.word(at - 1) == ";")
