"""A script's statements, with those that it holds in strings: quoted bodies, and dynamic SQL whose text is constant."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sqlglot import Dialect
from sqlglot.errors import SqlglotError

from graph_lineage.model import reasons
from graph_lineage.sql.blocks import Blocks, Routine, without_delimiters
from graph_lineage.sql.limits import MAX_CHARACTERS, MAX_QUOTING, MAX_TOKENS, OverLimit
from graph_lineage.sql.outline import NAME, QUERY_START, WORD, Statement
from graph_lineage.sql.steps import Unread
from graph_lineage.sql.variables import assignments, variable_name
from graph_lineage.sql.verbs import WRITE_NO_VALUE

_RUN = r"exec(?:ute)? (?:@ \w+ = )?"
_TEXT = rf"(?P<text>{WORD}+?)(?:(?:,|using|at|language) .*|(?P<into>into ).*)?$"
_DYNAMIC = (
    rf"(?:{_RUN}immediate |{_RUN}(?:\w+ (?:\. )+)*sp_executesql (?:@ st\w+ = )?|do (?:language \w+ )?"
    rf"|{_RUN}(?=(?:'|\(\)|format \(\)) )){_TEXT}"
)
_CALL = (
    rf"(?:call |perform |{_RUN}(?:task )?|select (?={NAME}\(\) $)|(?!{QUERY_START})(?={NAME}(?:\(\) )?$))"
    rf"(?P<name>{NAME})"
)
_RUNS = r"(?:execute|call|insert|update|merge|delete|create) (?!\(\) |$)"
_WRITES_NOTHING = re.compile(
    r"(?:.*\.)?(?:dbms_(?:output|stats|lock|application_info)\.\w+|raise_application_error|pg_\w+|set_config|setval|now"
    r"|system\$(?:log\w*|wait|set_return_value)|sp_(?:updatestats|\w+extendedproperty|recompile|\w+applock|rename)"
    r"|system\.(?:expire_snapshots|rewrite_\w+|remove_orphan_files|sync_partition_metadata)|count|version|current_\w+)"
)
_NAMED_BY_TEXT = re.compile(r"\b(?:identifier|table)\s*\(\s*(?:'([\w.\"$]+)'|[$:]?(\w+))\s*\)", re.IGNORECASE)
_TABLE_NAME = re.compile(r'[\w.$"]{1,255}')


def statements(sql: str, dialect: Dialect) -> Iterator[Statement | Unread]:
    """Raises SqlglotError if the text has no tokens in this dialect."""
    return _Calls().within(Statement.of(without_delimiters(sql.lstrip("\ufeff")), dialect), 0)


def _is_in_another_language(head: Statement) -> bool:
    return any(each.tokens[0].text.lower() not in ("sql", "plpgsql") for each in head.find_all(rf"language ({WORD})"))


class _Calls:
    def __init__(self) -> None:
        self._defined: set[str] = set()
        self._constants: dict[str, str | None] = {}
        """Each variable's text, where that is known."""
        self._characters_left = 2 * MAX_CHARACTERS
        self._words_left = MAX_TOKENS
        """Of outlines. They bound the work here, which the server also does outside the worker."""

    def within(self, script: Statement, depth: int) -> Iterator[Statement | Unread]:
        for item in Blocks(script):
            if isinstance(item, Routine):
                yield from self._routine(item, depth)
            elif item:
                self._words_left -= item.outline.count(" ")
                if self._words_left < 0:
                    raise OverLimit(f"it has more than {MAX_TOKENS:,} tokens")
                yield from self._statement(self._with_names(item), depth)

    def _spend(self, characters: int) -> None:
        self._characters_left -= characters
        if self._characters_left < 0:
            raise OverLimit(f"its strings hold more than {2 * MAX_CHARACTERS:,} characters of SQL")

    def _quoted(self, sql: str | None, place: Statement, depth: int) -> Iterator[Statement | Unread]:
        if sql is None or depth >= MAX_QUOTING:
            yield Unread(reasons.DYNAMIC)
            return
        self._spend(len(sql))
        try:
            script = place.rewritten(sql)
        except SqlglotError:
            yield Unread(reasons.NOT_CLOSED)
        else:
            yield from self.within(script, depth + 1)

    def _routine(self, routine: Routine, depth: int) -> Iterator[Statement | Unread]:
        head = routine.head
        self._defined.add(routine.name)
        if routine.kind == "trigger" and (found := head.match(rf"{WORD}*?on (?P<table>{NAME})")):
            rows = f"SELECT * FROM {found['table']}"
            tsql = f"SELECT * INTO inserted FROM {found['table']}; SELECT * INTO deleted FROM {found['table']}"
            sql = tsql if head.is_in("tsql") else f"DECLARE new RECORD := ({rows}); old RECORD := ({rows})"
            yield from self._quoted(sql, head, depth)
        if not routine.quoted_body:
            return
        if _is_in_another_language(head):
            yield from [Unread(reasons.OTHER_LANGUAGE)] * (routine.kind != "function")
        elif routine.kind != "function" or re.search(r"(?i)\b(?:begin|insert|update|merge)\b", routine.quoted_body):
            yield from self._quoted(routine.quoted_body, head, depth)

    def _statement(self, statement: Statement, depth: int) -> Iterator[Statement | Unread]:
        if (assigned := assignments(statement)) is not None:
            for each in assigned:
                text = None if each.adds else self._constant(each.value)
                for name in each.variables:
                    unsure = statement.conditional and self._constants.get(name, "") != ""
                    self._constants[name] = None if unsure else text
            # Snowflake runs the statement that is assigned to a RESULTSET.
            values = (each.value.inside() for each in assigned)
            run = [value for value in values if value.match(_RUNS) and depth < MAX_QUOTING]
            for value in run:
                yield from self._statement(value, depth + 1)
            if not run:
                yield statement
        elif found := statement.match(rf"prepare (?P<name>{WORD})(?:\(\) )?(?:from|as) "):
            self._defined.add(variable_name(found["name"]))
            quoted = found["rest"].verb in ("'", "@") or len(found["rest"].words) == 1
            yield from self._quoted(self._constant(found["rest"]), statement, depth) if quoted else [found["rest"]]
        elif statement.verb == "do" and _is_in_another_language(statement):
            yield Unread(reasons.OTHER_LANGUAGE)
        elif (found := statement.match(_DYNAMIC) or self._runs_variable(statement)) is not None:
            sql = self._constant(found["text"])
            if sql and (into := statement.match(rf"{WORD}*?(?P<into>into {WORD}+?)(?:using .*)?$")):
                sql = f"{sql} {into['into']}"
            yield from self._quoted(sql, statement, depth)
        elif statement.verb not in WRITE_NO_VALUE and (found := statement.match(_CALL)):
            yield from self._call(statement, ".".join(found["name"].table()).casefold())
        else:
            for target in statement.find_all(r"(?:into|select|,) ((?:[@:] )?\w+ )"):
                self._constants.pop(variable_name(target), None)
            yield statement

    def _call(self, statement: Statement, name: str) -> Iterator[Statement | Unread]:
        if name.endswith("sp_rename"):
            yield statement
        elif name.rpartition(".")[2] not in self._defined and not _WRITES_NOTHING.fullmatch(name):
            yield Unread(reasons.PROCEDURE)

    def _runs_variable(self, statement: Statement) -> dict[str, Statement] | None:
        """PL/pgSQL's `EXECUTE text`, where other systems would name a procedure."""
        found = statement.match(rf"execute {_TEXT}")
        return found if found and variable_name(found["text"]) in self._constants else None

    def _constant(self, expression: Statement) -> str | None:
        """The text of strings and of variables that hold them, joined. An empty expression gives an empty text."""
        pieces: list[str | None] = []
        for token, word in zip(expression.tokens, expression.words, strict=True):
            if word not in ("||", "+", "(", ")", "@", ":", "$", "concat", ","):
                pieces.append(token.text if word == "'" else self._constants.get(word) or None)
        known = [piece for piece in pieces if piece is not None]
        if len(known) < len(pieces):
            return None
        self._spend(sum(map(len, known)))
        return "".join(known)

    def _with_names(self, statement: Statement) -> Statement:
        """With the name in the place of `IDENTIFIER('name')`, or of `IDENTIFIER($variable)` where that is known."""

        def name(found: re.Match[str]) -> str:
            text = found[1] or self._constants.get(found[2].casefold()) or ""
            return text if _TABLE_NAME.fullmatch(text) else found[0]

        if not statement.is_in("snowflake", "spark") or not _NAMED_BY_TEXT.search(text := str(statement)):
            return statement
        return replace(statement.rewritten(_NAMED_BY_TEXT.sub(name, text)), declares=statement.declares)
