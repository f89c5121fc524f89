"""A file's statements, each with what it reads, writes and defines."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError

from graph_lineage.importers.sql import ddl
from graph_lineage.importers.sql.names import Context
from graph_lineage.importers.sql.splitting import ROUTINE, Chunk, split
from graph_lineage.model import reasons
from graph_lineage.sql import definitions, steps
from graph_lineage.sql.calls import statements
from graph_lineage.sql.dialects import dialects_to_try
from graph_lineage.sql.limits import OverLimit
from graph_lineage.sql.outline import NAME, WORD, Statement
from graph_lineage.sql.parsing import is_malformed, parse
from graph_lineage.sql.steps import Step
from graph_lineage.sql.tables import TableName, folded, name_from, table_name
from graph_lineage.sql.targets import behind, changed_table

_CONSTANT_ROWS = rf"(?:insert|replace) (?:ignore )?(?:into )?{NAME}(?:\(\) )?(?:overriding \w+ value )?values "
_NO_LINEAGE = (
    r"refresh |(?:un)?lock |comment |grant |revoke |alter default privileges |create (?:unique )?index "
    r"|(?:create|alter) (?:or replace )?(?:sequence|type|domain|(?:masking |row access )?policy|publication|extension) "
    rf"|alter table (?:only )?{NAME}(?:owner to {WORD}$|add constraint {WORD}(?:primary key|unique) \(\) $)"
    r"|(?:exec(?:ute)? )?(?:sys \. )?sp_rename (?:@ \w+ = )?' , (?:@ \w+ = )?' , "
)
_TRIGGER = (
    rf"create {WORD}{{0,3}}trigger {WORD}+?on (?P<table>{NAME})"
    rf"{WORD}*?execute (?:function|procedure) (?P<function>{NAME})"
)
_KNOWN_OBJECT = rf"create {WORD}{{0,16}}?{ddl.OBJECT_KIND}"
"""The server passes over any other CREATE, and here it may be a table's with a typing error."""
_NO_TARGETS = {("into",), ("of",), ("on",), ("or",), ("set",), ("to",)}
"""Words that follow INSERT or UPDATE where these name an event, as in a rule."""
_NAME_IN_TEXT = r"((?:[\w$#]+|\"[^\"]+\"|`[^`]+`|\[[^\]]+\])(?:\.(?:[\w$]+|\"[^\"]+\"|`[^`]+`|\[[^\]]+\]))*)(?=[\s(])"
_CREATED_IN_TEXT = re.compile(
    rf"(?i)\bcreate\s+(?:(?!temp|volatile)\w+\s+){{0,4}}?(table|view)\s+(?>if\s+not\s+exists\s+)?+{_NAME_IN_TEXT}"
)
_WRITTEN_IN_TEXT = re.compile(rf"(?im)(?:\b(?:insert|merge)\s+into|^\s*update)\s+{_NAME_IN_TEXT}")


class Definition(NamedTuple):
    create: steps.Create
    heading: ddl.Heading


Effect = Definition | steps.Move | ddl.Change


@dataclass(eq=False)
class Command:
    file: str
    line: int
    text: str
    context: Context
    steps: list[Step] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    """On the tables that there are, in order."""
    routine: TableName = ()
    """The procedure, function, trigger or task that it defines."""
    calls: TableName = ()
    trigger: TableName = ()
    """The table for whose rows PostgreSQL is to run the function that it `calls`."""
    grants: bool = False
    unread: str = ""
    """Why nothing of it could be parsed. Its effects are then a guess from its text."""
    unknown_word: str = ""
    """The kind of object or the action of an ALTER or a DROP, if it is none that is known."""

    def reads(self) -> Iterator[TableName]:
        for step in self.steps:
            if isinstance(step, steps.Move):
                yield step.source
            for tree in (part for part in step if isinstance(part, exp.Expr)):
                targets = {id(each) for each in _targets(tree)}
                yield from (table_name(each) for each in tables_in(tree) if id(each) not in targets)

    def uses_column(self, name: str, *, by_star: bool = True) -> bool:
        """Of any of its tables."""
        trees = [part for step in self.steps for part in step if isinstance(part, exp.Expr)]
        stars = (star for tree in trees for star in tree.find_all(exp.Star) if not isinstance(star.parent, exp.Func))
        identifiers = (each for tree in trees for each in tree.find_all(exp.Identifier))
        named = (each.name.casefold() for each in identifiers if isinstance(each.parent, exp.Column | exp.Join))
        return (by_star and any(stars)) or name.casefold() in named

    def writes(self) -> Iterator[TableName]:
        for step in self.steps:
            match step:
                case steps.Change(tree):
                    yield from map(table_name, _targets(tree))
                case steps.Create() if step.query and step.with_data:
                    yield step.table
                case steps.Move(steps.How.APPEND, _, target):
                    yield target
                case steps.Result(_, path) if path:
                    yield path
                case steps.Unread(reason, targets) if reason != reasons.UNSUPPORTED:
                    yield from (name for name in targets or () if folded(name) not in _NO_TARGETS)


def tables_in(tree: exp.Expr) -> Iterator[exp.Table]:
    """Without table functions, and references to a CTE."""
    for table in tree.find_all(exp.Table):
        if isinstance(table.this, exp.Identifier | exp.Dot) and (table.db or not _is_cte(table)):
            yield table


def _is_cte(table: exp.Table) -> bool:
    """A CTE is not in reach of its own query or of those before it, unless it is recursive."""
    inside: list[exp.Expr] = [table]
    while parent := inside[-1].parent:
        inside.append(parent)
        for cte in getattr(clause := parent.args.get("with_"), "expressions", ()):
            own = any(cte is each for each in inside)
            recursive = clause and (clause.args.get("recursive") or (own and isinstance(cte.this, exp.Union)))
            if cte.alias.casefold() == table.name.casefold() and (not own or recursive):
                return True
            if own and not recursive:
                break
    return False


def _targets(tree: exp.Expr) -> Iterator[exp.Table]:
    for change in tree.find_all(exp.Insert, exp.Into, exp.Update, exp.Merge, exp.Delete):
        if not isinstance(change.parent, exp.When) and change.this:
            if isinstance(change, exp.Insert | exp.Into):
                target = change.this.this if isinstance(change.this, exp.Schema) else change.this
            else:
                target, _ = behind(changed_table(change), "", change)
            if isinstance(target, exp.Table):
                yield target


def read_commands(file: str, text: str, context: Context) -> Iterator[Command]:
    logging.getLogger("sqlglot").disabled = True  # Its warnings quote the SQL.
    for chunk in split(text, Dialect.get_or_raise(context.dialect)):
        if chunk.statement and (changed := context.after(chunk.statement)):
            context = changed
        elif chunk.statement and (use := definitions.use(chunk.statement)):
            context = context.using(use)
        else:
            yield _command(file, chunk, context)


def _command(file: str, chunk: Chunk, context: Context) -> Command:
    command, statement = Command(file, chunk.line, chunk.text, context), chunk.statement
    if not statement:
        return _guessed(command, reasons.NOT_CLOSED)
    if statement.match(_CONSTANT_ROWS) and "select" not in statement.words:
        return command
    if trigger := statement.match(_TRIGGER):
        command.trigger, command.calls = trigger["table"].table(), trigger["function"].table()
        return command
    if routine := statement.match(ROUTINE):
        command.routine = routine["name"].table()
    elif ";" not in statement.words and is_malformed(statement):
        return _guessed(command, reasons.SYNTAX)
    elif statement.verb == "create" and not statement.match(_KNOWN_OBJECT):
        return _guessed(command, reasons.UNSUPPORTED)
    if call := statement.match(rf"(?:call|exec(?:ute)?|select) (?P<name>{NAME})"):
        command.calls = call["name"].table()
    command.grants = statement.verb in ("grant", "revoke")
    try:
        if not statement.match(_NO_LINEAGE):
            command.steps = parse(chunk.text, dialects_to_try(chunk.text, context.dialect, ())).steps
        command.effects = list(_effects(command, statement))
    except OverLimit as limit:
        return _guessed(command, str(limit))
    except RecursionError:
        return _guessed(command, "it is nested too deeply")
    except (SqlglotError, AssertionError, AttributeError, LookupError):
        return _guessed(command, reasons.SYNTAX)
    return command


def _effects(command: Command, whole: Statement) -> Iterator[Effect]:
    is_plain = whole.verb in ("create", "alter", "drop", "comment") and not command.routine
    parts = [whole] if is_plain else statements(command.text, whole.dialect)
    created = {step.table: step for step in command.steps if isinstance(step, steps.Create)}
    for part in (each for each in parts if isinstance(each, Statement)):
        if head := part.match(definitions.CREATE) or part.match(rf"create (?:or replace )?stream (?P<name>{NAME})"):
            name = head["name"].table()
            if create := created.get(name):
                yield Definition(create, ddl.heading(part))
            else:  # Its query was not understood.
                temporary = not definitions.TEMPORARY.isdisjoint(part.words[:4])
                yield Definition(steps.Create(name, query=exp.Null(), temporary=temporary), ddl.heading(part))
        elif moves := definitions.moves(part):
            yield from moves
        elif not part.declares:
            command.unknown_word = command.unknown_word or ddl.unknown_word(part)
            yield from ddl.changes(part)
    for step in command.steps:
        if isinstance(step, steps.Change) and (into := step.statement.find(exp.Into)):
            temporary = bool(into.args.get("temporary"))
            create = steps.Create(table_name(into.this), query=step.statement, temporary=temporary)
            yield Definition(create, ddl.Heading())


def _guessed(command: Command, reason: str) -> Command:
    """What it seems to create must not count as gone."""

    def name(text: str) -> TableName:
        try:
            return Statement.of(text, Dialect.get_or_raise(command.context.dialect)).table()
        except SqlglotError:
            return name_from(text)

    created = [(name(text), kind.lower() == "view") for kind, text in _CREATED_IN_TEXT.findall(command.text)]
    written = (*(table for table, _ in created), *map(name, _WRITTEN_IN_TEXT.findall(command.text)))
    command.unread, command.steps = reason, [steps.Unread(reason, written or None)]
    command.effects = [Definition(steps.Create(it, query=exp.Null()), ddl.Heading(is_view)) for it, is_view in created]
    return command
