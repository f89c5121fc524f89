"""Which statements make up each job, and which tables the job reads and writes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from graph_lineage.importers.sql import ddl
from graph_lineage.importers.sql.catalog import Catalog, Table
from graph_lineage.importers.sql.commands import Command, Definition, read_commands
from graph_lineage.importers.sql.migrations import is_versioned
from graph_lineage.importers.sql.names import Context, quoted
from graph_lineage.model import reasons
from graph_lineage.sql import steps
from graph_lineage.sql.limits import OverLimit
from graph_lineage.sql.parsing import parse
from graph_lineage.sql.tables import TableName

_NOT_TABLES = {"dual", "sysdummy1", "inserted", "deleted"}


@dataclass(eq=False)
class Job:
    name: str
    commands: Sequence[Command]
    view: Table | None = None
    inputs: list[TableName] = field(default_factory=list)
    outputs: list[TableName] = field(default_factory=list)
    problems: list[tuple[Command, str]] = field(default_factory=list)
    writes_unknown: bool = False
    """A statement that was not read may write tables that are not among the outputs."""

    @property
    def sql(self) -> str:
        """With a USE wherever the server could not tell otherwise which of its tables a name means."""
        tables = {*self.inputs, *self.outputs}
        ambiguous = len({name[-1].casefold() for name in tables}) < len(tables)
        pieces, context = [], None
        for command in self.commands:
            pieces.append(command.context.use_statement() * (ambiguous and command.context != context) + command.text)
            context = command.context
        return ";\n".join(pieces)


def find_jobs(catalog: Catalog, files: Sequence[Sequence[Command]]) -> Iterator[Job]:
    """A view and a routine are named after themselves, so that any file can replace them. The rest is the file's."""
    for table in catalog.tables.values():
        if table.is_view and _is_view(table.command):
            yield _with_tables(Job(".".join(table.name), [table.command], table), catalog)
    triggers: defaultdict[TableName, set[TableName]] = defaultdict(set)
    for each in (command for file in files for command in file if command.trigger):
        triggers[each.context.candidates(each.calls)[0]].add(catalog.full_name(each.trigger, each.context))
    for name, commands in catalog.routines.values():
        rows = _trigger_rows(commands[0], [table for table in triggers[name] if not catalog.is_gone(table)])
        yield _with_tables(Job(f"{'.'.join(name)}()", [*rows, *commands]), catalog)
    for file in files:
        if script := _script([each for each in file if not each.routine and not _is_view(each)], catalog):
            path = script[0].file
            yield _with_tables(Job(path, _after_renames(script, catalog) if is_versioned(path) else script), catalog)


def _after_renames(script: Sequence[Command], catalog: Catalog) -> list[Command]:
    """A migration ran once, so its lineage goes with the tables that later ones rename."""
    effects = (effect for command in script for effect in command.effects)
    moved = {effect.source for effect in effects if isinstance(effect, steps.Move)}
    written = {name: command for command in script for name in command.writes()}
    named = {name: command for command in script for name in command.reads()} | written
    before: list[Command] = []
    after: list[Command] = []
    for name, command in named.items():
        context = command.context
        if name not in moved and (table := catalog.renamed(catalog.full_name(name, context))):
            old, new = quoted(name, context.dialect), quoted(table.name, context.dialect)
            if name in written:
                after += read_commands(command.file, f"ALTER TABLE {old} RENAME TO {new}", context)
            else:
                before += read_commands(command.file, f"CREATE TEMPORARY TABLE {old} AS SELECT * FROM {new}", context)
    return [*before, *script, *after]


def _trigger_rows(function: Command, tables: Sequence[TableName]) -> list[Command]:
    """Says what NEW and OLD are in a trigger's function, if it serves one table."""
    if len(tables) != 1:
        return []
    rows = f"RECORD := (SELECT * FROM {quoted(tables[0], function.context.dialect)})"
    text = f"DO $rows$ DECLARE new {rows}; old {rows}; BEGIN END $rows$"
    return [replace(each, line=function.line) for each in read_commands(function.file, text, function.context)]


def _is_view(command: Command) -> bool:
    """One that stands alone. In a block, it is part of its file's script."""
    match command.effects:
        case [Definition(create, heading)] if heading.is_view and not create.temporary:
            return not any(isinstance(step, steps.Assign) for step in command.steps)
    return False


def _script(commands: Sequence[Command], catalog: Catalog) -> list[Command]:
    """The statements that move data, and the DDL of the tables that they fill."""

    def moves_data(command: Command) -> bool:
        if command.calls and command.context.key(command.context.candidates(command.calls)[0]) in catalog.routines:
            return False
        return any(command.writes()) or any(isinstance(step, steps.Unread) for step in command.steps)

    moving = set(filter(moves_data, commands))
    filled = {name[-1].casefold() for command in moving for name in command.writes()}

    def helps(command: Command) -> bool:
        named = (name for effect in command.effects for name in _tables_of(effect))
        return any(name[-1].casefold() in filled for name in named) or any(
            isinstance(step, steps.Assign)
            or (isinstance(step, steps.Create) and step.temporary)
            or (isinstance(step, steps.Touch) and step.empties and step.tables[0][-1].casefold() in filled)
            for step in command.steps
        )

    return [each for each in commands if each in moving or helps(each)] if moving else []


def _tables_of(effect: object) -> list[TableName]:
    match effect:
        case Definition(create):
            return [create.table]
        case steps.Move(_, source, target):
            return [source, target]
        case ddl.Drop(table):
            return [table]
        case ddl.Alter(table, old, new) if old != new.name:
            return [table]
    return []


def _with_tables(job: Job, catalog: Catalog) -> Job:
    temporary: set[str] = set()
    inputs: dict[TableName, None] = {}
    outputs: dict[TableName, None] = {}
    scratch: set[TableName] = set()
    """Filled, and then dropped or renamed. The server follows columns through these."""

    def stored(names: Iterable[TableName], context: Context) -> list[TableName]:
        kept = (it for it in names if it[-1] and it[0][:1] not in ("#", "@") and it[-1].lower() not in _NOT_TABLES)
        return [catalog.full_name(it, context) for it in kept if context.key(it) not in temporary]

    for command in _as_one_script(job):
        context = command.context
        defined = [effect.create for effect in command.effects if isinstance(effect, Definition)]
        created = {context.key(create.table) for create in defined if create.temporary}
        temporary |= created if command.routine or len(command.steps) > 1 else set()
        inputs |= dict.fromkeys(stored(command.reads(), context))
        temporary |= created
        outputs |= dict.fromkeys(stored(command.writes(), context))
        for effect in command.effects:
            if isinstance(effect, steps.Move) and effect.how is not steps.How.APPEND:
                source, target = (catalog.full_name(name, context) for name in (effect.source, effect.target))
                outputs |= dict.fromkeys([target] * (source in outputs) + [source] * (target in outputs))
            elif isinstance(effect, ddl.Drop) and command.routine:
                scratch.update(stored([effect.table], context))
            elif isinstance(effect, Definition):
                scratch.difference_update(stored([effect.create.table], context))
        if doubts := [step for step in command.steps if isinstance(step, steps.Unread)]:
            job.problems.append((command, doubts[0].reason))
            job.writes_unknown |= any(not it.targets or it.reason == reasons.UNSUPPORTED for it in doubts)
            if any(step.reason != reasons.LOAD for step in doubts):
                inputs |= dict.fromkeys(name for name in _mentioned(command, catalog) if name not in outputs)
    scratch.update(filter(catalog.is_gone, outputs))
    job.outputs = [job.view.name] if job.view else [name for name in outputs if name not in scratch]
    job.inputs = [name for name in inputs if name not in scratch]
    return job


def _as_one_script(job: Job) -> Iterator[Command]:
    """Dynamic SQL whose text an earlier statement has set can be read only with that statement."""
    for at, command in enumerate(job.commands):
        if steps.Unread(reasons.DYNAMIC) in command.steps and not command.routine:
            settings = (each for each in job.commands[:at] if any(isinstance(it, steps.Assign) for it in each.steps))
            try:
                together = parse(";\n".join(each.text for each in (*settings, command)), [command.context.dialect])
            except OverLimit:
                pass
            else:
                command.steps = together.steps
        yield command


def _mentioned(command: Command, catalog: Catalog) -> Iterator[TableName]:
    """The tables that a statement which was not read seems to name."""
    text = re.sub(r"""["`\[\]]|(?<=\w)'\w+""", "", command.text)
    for found in re.finditer(r"(?i)(\b(?:from|join)\s+)?([\w$]+(?:\.[\w$]+)*)", text):
        spellings = (tuple(each.split(".")) for each in (found[2], found[2].lower()))
        if table := next(filter(None, (catalog.find(each, command.context) for each in spellings)), None):
            yield table.name
        elif found[1] and "." in found[2]:
            yield command.context.candidates(tuple(found[2].split(".")))[0]
