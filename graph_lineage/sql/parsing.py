"""Turns a script into steps, in the first dialect that can read it."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError

from graph_lineage.model import reasons
from graph_lineage.sql import definitions, variables
from graph_lineage.sql.calls import statements
from graph_lineage.sql.limits import MAX_NESTING, MAX_TOKENS, OverLimit
from graph_lineage.sql.outline import NAME, NAMES, QUERY_START, WORD, Statement
from graph_lineage.sql.returning import CHANGES, in_turn, returned
from graph_lineage.sql.rewrites import halves, rewritten
from graph_lineage.sql.steps import Assign, Change, Create, Result, Step, Touch, Unread
from graph_lineage.sql.tables import TableName, table_node
from graph_lineage.sql.transfers import transfer
from graph_lineage.sql.trees import NotUnderstood, tree_of
from graph_lineage.sql.unseen import starts_with_template
from graph_lineage.sql.verbs import WRITE_NO_VALUE

_DATA = rf"(?:insert|update(?! statistics )|upd|merge|delete|del) |{QUERY_START}"
_MAY_NAME_A_WRITE = ("grant", "revoke", "deny", "explain", "audit", "describe")
_HIDDEN_WRITE = rf"{WORD}+?(?:(?:insert|merge) (?:into|overwrite) |update {NAME}set |select {WORD}+?into )"
# Statements with no semicolon between them, where the first is read from its outline and would hide the second.
_RUN_TOGETHER = (
    rf"(?:create (?:\w+ )?table|declare|set|alter table) {WORD}*?"
    rf"(?:insert (?:into )?{NAME}(?:\(\) )?(?:select|values) |update {NAME}set |merge into )"
)
_TARGET = rf"(?:(?:into|overwrite|insert|merge|(?<!for )update|table|view|if not exists) )+({NAME})"
_OUTPUT = (
    rf"(?P<before>(?:with|insert|update|delete|merge) {WORD}+?)output (?P<items>{WORD}+?)"
    rf"(?:into (?P<table>{NAME})(?P<columns>\(\) )?)?(?=(?:output|select|values|default|from|where) |$)"
)
_RETURNING_INTO = rf"(?P<before>(?:insert|update|delete) {WORD}+?)returning (?P<items>{WORD}+?)(?:bulk collect )?into "


class Parsed(NamedTuple):
    steps: list[Step]
    problem: str = ""


def parse(sql: str, dialects: Iterable[str]) -> Parsed:
    """A statement that no dialect reads does not cost the others."""
    attempts = []
    for dialect in dialects:
        attempts.append(_Reader().read(sql, Dialect.get_or_raise(dialect)))
        if not attempts[-1].problem:
            return attempts[-1]
    return max(attempts, key=_understood)


def is_malformed(statement: Statement) -> bool:
    """In a way that reading it from its outline would not notice."""
    return statement.words.count("(") != statement.words.count(")") or bool(statement.match(_RUN_TOGETHER))


def _understood(attempt: Parsed) -> tuple[int, bool]:
    count = sum(isinstance(step, Change | Create | Result) for step in attempt.steps)
    return count, attempt.problem != reasons.NOT_CLOSED


class _Reader:
    def __init__(self) -> None:
        self._variables: set[str] = set()
        self._tokens = 0

    def read(self, sql: str, dialect: Dialect) -> Parsed:
        try:
            script = statements(sql, dialect)
        except SqlglotError:
            return Parsed([Unread(reasons.NOT_CLOSED)], reasons.NOT_CLOSED)
        steps: list[Step] = []
        problem = ""
        for statement in script:
            if isinstance(statement, Unread):
                steps.append(statement)
                continue
            self._check_size(statement)
            if starts_with_template(statement):
                steps.append(Unread(reasons.TEMPLATE))
            try:
                steps += list(self._steps(statement))
            except (NotUnderstood, SqlglotError):
                # The parser's own message quotes the text, which may hold values that do not belong in a log.
                problem = problem or f"syntax not understood in the statement at line {statement.tokens[0].line}"
                steps.append(Unread(reasons.SYNTAX, self._possible_targets(statement)))
        return Parsed(steps, problem)

    def _check_size(self, statement: Statement) -> None:
        self._tokens += len(statement.tokens)
        if self._tokens > MAX_TOKENS:
            raise OverLimit(f"it has more than {MAX_TOKENS:,} tokens")
        if max(accumulate((word == "(") - (word == ")") for word in statement.words), default=0) > MAX_NESTING:
            raise OverLimit(f"its parentheses nest more than {MAX_NESTING} deep")

    def _steps(self, statement: Statement) -> Iterator[Step]:
        if is_malformed(statement):
            raise NotUnderstood
        if created := definitions.creation(statement, tree_of) or transfer(statement, tree_of):
            yield from created
        elif moved := definitions.moves(statement):
            yield from moved
        elif use := definitions.use(statement):
            yield use
        elif (assigned := self._assignments(statement)) is not None:
            for each in assigned:
                yield self._assign(each, statement)
        elif rewritten(statement).match(_DATA):
            for half in halves(statement):
                yield from self._data(rewritten(half))
        elif found := statement.match(
            rf"refresh (?:materialized view|dynamic table) (?:concurrently )?(?P<name>{NAME})"
        ):
            yield Unread(reasons.REFRESH, (found["name"].table(),))
        else:
            yield from self._other(statement)

    def _assignments(self, statement: Statement) -> list[variables.Assignment] | None:
        into = variables.selected_into(statement, self._variables)
        return [into] if into and not statement.declares else variables.assignments(statement)

    def _assign(self, assignment: variables.Assignment, statement: Statement) -> Assign:
        sql = variables.query_of(assignment, self._variables)
        self._variables.update(assignment.variables)
        query = tree_of(statement.rewritten(sql)) if sql else None
        return Assign(assignment.variables, query, assignment.bare, assignment.adds or statement.conditional)

    def _data(self, statement: Statement) -> Iterator[Step]:
        if found := statement.match(rf"insert (?:into )?(?P<table>{NAME}){WORD}*?exec(?:ute)? "):
            yield Unread(reasons.PROCEDURE, (found["table"].table(),))
        elif found := statement.match(rf"(?P<before>(?:insert|merge) {WORD}+?)values (?P<record>\w+ )(?:\(\) )?$"):
            record = table_node(variables.variable_table(found["record"].verb)).sql(statement.dialect)
            yield Change(tree_of(statement.rewritten(f"{found['before']} SELECT * FROM {record}")))
        elif statement.is_in("tsql") and (found := statement.match(_OUTPUT)):
            change = statement.rewritten(f"{found['before']} {found['rest']}")
            steps = list(self._data(rewritten(change)))
            if found["table"] and isinstance(last := steps[-1], Change):
                sql = f"INSERT INTO {found['table']} {found['columns']} SELECT {found['items']}"
                insert = tree_of(statement.rewritten(sql))
                insert.set("expression", returned(last.statement, insert.expression.expressions))
                steps.insert(0 if isinstance(last.statement, exp.Delete) else len(steps), Change(insert))
            yield from steps
        elif found := statement.match(_RETURNING_INTO):
            change_tree, select = tree_of(found["before"]), tree_of(statement.rewritten(f"SELECT {found['items']}"))
            names = tuple(map(variables.variable_name, found["rest"].items()))
            yield Change(change_tree, statement.conditional)
            yield Assign(names, returned(change_tree, select.expressions), bare=False, keeps=statement.conditional)
        else:
            yield from (self._of_tree(tree, statement.conditional) for tree in in_turn(tree_of(statement)))

    def _of_tree(self, tree: exp.Expr, conditional: bool) -> Step:
        if any(isinstance(table.this, exp.DynamicIdentifier) for table in tree.find_all(exp.Table)):
            return Unread(reasons.DYNAMIC)
        if isinstance(tree, (*CHANGES, exp.MultitableInserts)) or tree.find(exp.Into):
            return Change(tree, conditional)
        if names := variables.assigned_in(tree):
            self._variables.update(names)
            return Assign(names, tree, bare=False, keeps=conditional)
        return Result(tree)

    def _other(self, statement: Statement) -> Iterator[Step]:
        if statement.verb not in _MAY_NAME_A_WRITE and statement.match(_HIDDEN_WRITE):
            raise NotUnderstood
        if statement.verb not in WRITE_NO_VALUE and not statement.match("update statistics "):
            yield Unread(reasons.UNSUPPORTED, _all_names(statement.flattened()))
        elif statement.match(rf"(?:create|alter) {WORD}*?as {QUERY_START}|create {WORD}{{0,3}}?(?:table|view) "):
            yield Unread(reasons.UNSUPPORTED, _all_names(statement))
        elif found := statement.match(
            rf"(?:truncate (?:table )?|drop table )(?:if exists )?(?P<names>{NAMES})(?!.*(?:partition|with) )"
        ):
            yield Touch(tuple(name.table() for name in found["names"].items()), empties=not statement.conditional)
        else:
            yield from definitions.column_changes(statement)
            names = _all_names(statement)
            yield Touch((*names, *(name[:-1] for name in names if len(name) > 1 and "column" in statement.words)))

    def _possible_targets(self, statement: Statement) -> tuple[TableName, ...]:
        """Of a statement that could not be parsed."""
        assigned = [name for each in self._assignments(statement) or () for name in each.variables]
        flat = statement.flattened()
        named = [name.table() for name in flat.find_all(_TARGET)]
        if statement.verb in ("update", "with") and "set" in statement.words:
            named += _all_names(flat)  # The target may be an alias of any of its tables.
        return (*map(variables.variable_table, assigned), *named)


def _all_names(statement: Statement) -> tuple[TableName, ...]:
    return tuple(name.table() for name in statement.find_all(f"({NAME})"))
