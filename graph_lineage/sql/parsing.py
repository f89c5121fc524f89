"""Turns a script into syntax trees, in the first dialect that can read it."""

from collections.abc import Iterable
from itertools import accumulate, groupby
from typing import NamedTuple

from sqlglot import Dialect, exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import TokenType

from graph_lineage.sql import reasons
from graph_lineage.sql.keywords import note_dialect
from graph_lineage.sql.limits import MAX_NESTING, MAX_SYNTAX_NODES, MAX_TOKENS, OverLimit
from graph_lineage.sql.steps import Step, Unread

_NESTING = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
_UNREAD = {
    **dict.fromkeys(("call", "exec", "execute"), reasons.PROCEDURE),
    **dict.fromkeys(("copy", "load", "loaddata"), reasons.LOAD),
    **dict.fromkeys(("begin", "create", "declare", "do", "replace"), reasons.UNSUPPORTED),
}
_UNIT_FIRST = frozenset({"date_add", "date_diff", "dateadd", "datediff", "timeadd", "timestampadd", "timestampdiff"})
_UNITS = frozenset({"year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "dd", "mm"})


class Parsed(NamedTuple):
    steps: list[Step]
    problem: str = ""


def parse(sql: str, dialects: Iterable[str]) -> Parsed:
    """A statement that no dialect reads is left out, and does not cost the others."""
    attempts = []
    for dialect in dialects:
        attempts.append(_parse(sql.lstrip("\ufeff"), Dialect.get_or_raise(dialect)))
        if not attempts[-1].problem:
            return attempts[-1]
    return max(attempts, key=lambda attempt: sum(isinstance(step, exp.Expr) for step in attempt.steps))


def _parse(sql: str, dialect: Dialect) -> Parsed:
    try:
        tokens = dialect.tokenize(sql)
    except SqlglotError:
        return Parsed([Unread(reasons.NOT_CLOSED)], reasons.NOT_CLOSED)
    if len(tokens) > MAX_TOKENS:
        raise OverLimit(f"it has more than {MAX_TOKENS:,} tokens")
    if max(accumulate(_NESTING.get(token.token_type, 0) for token in tokens), default=0) > MAX_NESTING:
        raise OverLimit(f"its parentheses nest more than {MAX_NESTING} deep")
    statements: list[Step] = []
    problem = ""
    for is_separator, statement in groupby(tokens, lambda token: token.token_type is TokenType.SEMICOLON):
        if is_separator:
            continue
        try:
            trees = dialect.parser(max_nodes=MAX_SYNTAX_NODES).parse(list(statement), sql)
        except ParseError as error:
            if "Maximum number of AST nodes" in str(error):
                raise OverLimit(f"a statement has more than {MAX_SYNTAX_NODES:,} syntax nodes") from None
            # The parser's own message quotes the text, which may hold values that do not belong in a log.
            statements.append(Unread(reasons.SYNTAX))
            place = error.errors[0] if error.errors else {}
            problem = problem or f"syntax not understood at line {place.get('line')}, column {place.get('col')}"
        else:
            for tree in trees:
                if tree and _takes_a_unit_for_a_column(tree):
                    problem = problem or "a date function has its arguments in another dialect's order"
                    statements.append(Unread(reasons.SYNTAX))
                elif isinstance(tree, exp.Command | exp.Execute | exp.Copy | exp.LoadData):
                    if reason := _UNREAD.get(tree.name.lower() if isinstance(tree, exp.Command) else tree.key):
                        statements.append(Unread(reason))
                elif tree:
                    statements.append(_fold_table_names(tree, dialect))
    return Parsed(statements, problem)


def _takes_a_unit_for_a_column(tree: exp.Expr) -> bool:
    """`DATEDIFF(minute, a, b)` parses in every dialect, but in some as the difference of `minute` and `a`."""
    for call in tree.find_all(exp.DateDiff, exp.DateAdd, exp.TimestampDiff, exp.Anonymous):
        if isinstance(call, exp.Anonymous):
            first = call.expressions[0] if call.name.lower() in _UNIT_FIRST and len(call.expressions) == 3 else None
        else:
            first = call.this if call.args.get("unit") and call.text("unit").lower() not in _UNITS else None
        if isinstance(first, exp.Column) and not first.table and first.name.lower() in _UNITS:
            return True
    return False


def _fold_table_names(tree: exp.Expr, dialect: Dialect) -> exp.Expr:
    """Gives unquoted table names the letter case in which the database stores them."""
    note_dialect(tree, dialect)
    for table in tree.find_all(exp.Table):
        for part in table.parts:
            if isinstance(part, exp.Identifier) and not part.quoted:
                dialect.normalize_identifier(part)
    return tree
