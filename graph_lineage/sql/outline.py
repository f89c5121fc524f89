"""A statement as tokens, and as an outline of them that regular expressions can match.

The outline of `INSERT INTO "T" (a) SELECT 'x'` is ``insert into ` () select ' ``: each token in lower case and followed
by a space, with a mark in place of a quoted name, a string, and whatever is in parentheses.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate

from sqlglot import Dialect, Tokenizer, exp
from sqlglot.tokenizer_core import Token, TokenType

from graph_lineage.sql.tables import TableName, name_from

WORD = r"(?:[^ ]+ )"
_PART = r"(?:[#@] ){0,2}[\w`#][^ ]* (?:- (?:\d+\. )?\w+ )*"
NAME = rf"(?>{_PART}(?:(?:\. ){{1,2}}{_PART})*)"
NAMES = rf"{NAME}(?:, {NAME})*"
QUERY_START = r"(?:select|sel|with|from|values|table|pivot|unpivot|\(\)) "

_DRIVER_PARAMETER = re.compile(r"(?<![\w)])%(?:\(\w+\))?s\b")


@cache
def _tokenizer(dialect: type[Dialect]) -> type[Tokenizer]:
    """sqlglot's own turns all that follows a word such as BEGIN or EXECUTE into one string."""
    return type("Tokenizer", (dialect.tokenizer_class,), {"COMMANDS": set()})


def _word(token: Token) -> str:
    if token.token_type is TokenType.IDENTIFIER:
        return "`"
    return "'" if token.token_type.name.endswith("STRING") else " ".join(token.text.lower().split())


@dataclass(frozen=True)
class Statement:
    """Or a part of one, or a whole script."""

    source: str
    dialect: Dialect
    tokens: list[Token]
    words: list[str]
    conditional: bool = False
    """In a branch, a loop or a handler, so that it may not run."""
    declares: bool = False
    """A parameter, or an item of a DECLARE section."""

    @classmethod
    def of(cls, sql: str, dialect: Dialect) -> "Statement":
        tokens: list[Token] = []
        for token in _tokenizer(type(dialect))(dialect=dialect).tokenize(sql):
            if token.token_type is TokenType.HINT or (tokens and token.end <= tokens[-1].end):
                continue
            if token.text == "%" and (found := _DRIVER_PARAMETER.match(sql, token.start)):
                tokens.append(Token(TokenType.NULL, "NULL", token.line, token.col, token.start, found.end() - 1))
            else:
                tokens.append(token)
        return cls(sql, dialect, tokens, list(map(_word, tokens)))

    def __bool__(self) -> bool:
        return bool(self.tokens)

    def __str__(self) -> str:
        return self.source[self.tokens[0].start : self.tokens[-1].end + 1] if self else ""

    def __getitem__(self, part: slice) -> "Statement":
        return replace(self, tokens=self.tokens[part], words=self.words[part])

    def rewritten(self, sql: str) -> "Statement":
        return replace(Statement.of(sql, self.dialect), conditional=self.conditional)

    def is_in(self, *dialects: str) -> bool:
        return any(kind.__name__.lower() in dialects for kind in type(self.dialect).__mro__)

    @property
    def verb(self) -> str:
        return self.words[0].partition(" ")[0] if self else ""

    @cached_property
    def _top_level(self) -> list[int]:
        """The positions of the tokens that are in no parentheses, and of the outermost opening ones."""
        depths = accumulate(((word == "(") - (word == ")") for word in self.words), initial=0)
        return [at for at, depth in zip(range(len(self.words)), depths, strict=False) if depth <= 0]

    @cached_property
    def _marks(self) -> list[str]:
        return ["() " if self.words[at] == "(" else f"{self.words[at]} " for at in self._top_level]

    @cached_property
    def outline(self) -> str:
        return "".join(self._marks)

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate(map(len, self._marks), initial=0))

    def match(self, pattern: str) -> "dict[str, Statement] | None":
        """If the outline starts with the pattern: its named groups, and as `rest` what follows."""
        found = re.match(f"(?:{pattern})(?P<rest>.*)", self.outline)
        return {group: self._between(*found.span(group)) for group in found.groupdict()} if found else None

    def find_all(self, pattern: str) -> "Iterator[Statement]":
        """The pattern's one group, wherever it matches."""
        return (self._between(*found.span(1)) for found in re.finditer(rf"(?<![^ ]){pattern}", self.outline))

    def _between(self, start: int, end: int) -> "Statement":
        first, last = (bisect_left(self._offsets, offset) for offset in (start, end))
        top, size = self._top_level, len(self.tokens)
        return self[top[first] if first < len(top) else size : top[last] if last < len(top) else size]

    def inside(self) -> "Statement":
        """Without the parentheses, if they are around all of it."""
        return self[1:-1] if self.outline == "() " else self

    def flattened(self) -> "Statement":
        """With what is in its parentheses in its outline too."""
        return replace(self, words=["," if word in ("(", ")") else word for word in self.words])

    def items(self) -> "list[Statement]":
        """Split at its commas, but for those of a type such as `MAP<INT, INT>`."""
        cuts, angles = [-1], 0
        for at in self._top_level:
            if self.words[at] == "<" and (angles or self.words[at - 1] in ("array", "map", "struct")):
                angles += 1
            elif self.words[at] == ">" and angles:
                angles -= 1
            elif self.words[at] == "," and not angles:
                cuts.append(at)
        parts = (self[start + 1 : end] for start, end in zip(cuts, [*cuts[1:], len(self.tokens)], strict=True))
        return list(filter(None, parts))

    def table(self) -> TableName:
        """These tokens as a table's name, in the letter case in which the database stores it."""
        return name_from("".join(map(self._stored_case, self.tokens)))

    def _stored_case(self, token: Token) -> str:
        if _word(token) in ("`", "'"):
            return token.text
        name = exp.Identifier(this=token.text, quoted=False)
        exp.Table(this=name, db=name.copy())  # BigQuery keeps the case of tables only.
        return self.dialect.normalize_identifier(name).name
