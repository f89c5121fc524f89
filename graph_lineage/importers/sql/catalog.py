"""The tables, views and routines that there are once every statement has run."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from graph_lineage.importers.sql import ddl
from graph_lineage.importers.sql.commands import Command, Definition, Effect
from graph_lineage.importers.sql.imported import StoredGraph
from graph_lineage.importers.sql.migrations import is_versioned
from graph_lineage.importers.sql.names import Context
from graph_lineage.sql.steps import How, Move
from graph_lineage.sql.tables import TableName

Stored = Callable[[TableName], Sequence[ddl.Column] | None]
"""The columns of a table that is there before the first statement, or None if there is no such table."""


@dataclass(eq=False)
class Table:
    name: TableName
    command: Command
    definition: Definition | None
    """None for a table that was there before."""
    stored: Sequence[ddl.Column] = ()
    description: str = ""
    changes: list[ddl.Alter] = field(default_factory=list)
    sources: "dict[TableName, tuple[Table, int]]" = field(default_factory=dict)
    """The tables that it named and that were there then, each with the number of its changes by then."""
    dropped_by: Command | None = None
    cascaded: bool = False
    """It was dropped with the views that depend on it."""

    @property
    def is_view(self) -> bool:
        return bool(self.definition and self.definition.heading.is_view)


class Catalog:
    def __init__(self, context: Context, graph: StoredGraph | None) -> None:
        self._key = context.key
        self._graph = graph
        self.stored: Stored = graph.columns if graph else lambda _: None
        self.tables: dict[str, Table] = {}
        self.gone: dict[str, tuple[TableName, Table]] = {}
        """The names that a table was dropped under or renamed from."""
        self.routines: dict[str, tuple[TableName, list[Command]]] = {}
        self.notes: list[tuple[Command, str]] = []
        self.unapplied: list[tuple[Command, str]] = []
        """The statements that found nothing to change, each with the reason."""
        self.column_changes: list[tuple[Command, Table, int]] = []
        """In a check, those of the files that are new: each with its position among the changes of its table."""
        self._waiting: list[tuple[Command, Effect]] = []
        """Changes of tables that a later file may create."""
        self._missed: list[tuple[Command, TableName]] = []
        """The tables and schemas that were not there to be dropped or renamed. They may be created afterwards."""
        self._created: dict[str, str] = {}
        """The tables for which the files count, and not what is stored. Only a file that makes one anew, which is given
        here, sees the stored table until it does."""
        self.dependent_files: set[str] = set()
        """Those that change or replace a table of another file."""

    def find(self, name: TableName, context: Context) -> Table | None:
        return next(filter(None, (self.tables.get(self._key(each)) for each in context.candidates(name))), None)

    def full_name(self, name: TableName, context: Context) -> TableName:
        return table.name if (table := self.find(name, context)) else context.candidates(name)[0]

    def final_name(self, name: TableName, context: Context) -> TableName | None:
        """After any renames. None if there never was such a table."""
        if table := self.find(name, context):
            return table.name
        known = (each for each in context.candidates(name) if self.is_gone(each) or self.stored(each) is not None)
        return next((table.name if (table := self.renamed(each)) else each for each in known), None)

    def names_in(self, schema: TableName, command: Command) -> list[TableName]:
        """Those of the files, and the stored ones that are left."""
        schema = command.context.candidates((*schema, "t"))[0][:-1]
        stored = self._graph.tables if self._graph and not self._graph.has_run(command.file) else ()
        names = dict.fromkeys([*(table.name for table in self.tables.values()), *stored])
        found = [name for name in names if self._key(name[:-1]) == self._key(schema) and not self.is_gone(name)]
        if self._graph and not found:
            self._graph.missed.add(schema)
        return found

    def is_gone(self, name: TableName) -> bool:
        return self._key(name) in self.gone and self._key(name) not in self.tables

    def renamed(self, name: TableName) -> Table | None:
        """The table that had this name, if it now has another and nothing has taken its place."""
        table = self.gone[self._key(name)][1] if self.is_gone(name) else None
        return table if table and not table.dropped_by else None

    def run(self, files: Sequence[Sequence[Command]], own: Collection[str] = ()) -> None:
        """`own` are the stored tables that these files defined, so that `IF NOT EXISTS` does not hide a change."""
        own = {self._key((name,)) for name in own}
        for command in (each for commands in files for each in commands if not each.routine):
            for create, _ in (each for each in command.effects if isinstance(each, Definition)):
                key = self._key(command.context.candidates(create.table)[0])
                if key in own or not (create.keeps or create.temporary or is_versioned(command.file)):
                    self._created[key] = "" if key in own else command.file
        for commands in files:
            temporary: set[str] = set()
            for command in commands:
                if command.routine:
                    self._add_routine(command)
                elif command.unknown_word:
                    self._report_unknown_word(command)
                for effect in () if command.routine else command.effects:
                    name = effect.create.table if isinstance(effect, Definition) else effect[isinstance(effect, Move)]
                    assert isinstance(name, tuple)
                    if isinstance(effect, Definition) and (effect.create.temporary or name[-1][:1] in ("#", "@")):
                        temporary.add(self._key(name))
                    elif self._key(name) not in temporary and not self._apply(command, effect):
                        self._waiting.append((command, effect))
                if any(getattr(it, "cascade", False) for it in command.effects) and is_versioned(command.file):
                    self._cascade()
            self._waiting = [each for each in self._waiting if not self._apply(*each)]
            self._missed = [each for each in self._missed if self._key(each[1]) not in temporary]
        unknown = "neither the graph nor the files have" if self._graph else "none of the files creates"
        for command, effect in self._waiting:
            if isinstance(effect, Move) or (isinstance(effect, ddl.Alter) and not effect.only_describes):
                self.unapplied.append((command, f"it changes a table that {unknown}"))
        for command, name in self._missed:
            # In an import that is harmless. In a check, a wrong name would make the change look safe.
            if self._is_new(command) and not (self.final_name(name, command.context) or self.names_in(name, command)):
                self.unapplied.append((command, f"{unknown} {'.'.join(name)}"))
        self._cascade()

    def _is_new(self, command: Command) -> bool:
        """Whether this is a check, and the statement's file has not been imported."""
        return self._graph is not None and command.file not in self._graph.imported_files

    def _report_unknown_word(self, command: Command) -> None:
        """It may be sound in its dialect, so one in an imported file does not count against every later check."""
        reason = f"{command.unknown_word} is no known part of an ALTER or a DROP"
        if self._is_new(command):
            self.unapplied.append((command, reason))
        else:
            self.notes.append((command, f"not applied: {reason}"))

    def _add_routine(self, command: Command) -> None:
        """A plain CREATE of the same name is an overload. So is any in the same file."""
        name = command.context.candidates(command.routine)[0]
        _, earlier = self.routines.get(self._key(name), (name, []))
        replaces = command.text.lower().split()[:2] in (["create", "or"], ["alter", "procedure"], ["alter", "proc"])
        kept = [each for each in earlier if not replaces or each.file == command.file]
        self.routines[self._key(name)] = name, [*kept, command]

    def _apply(self, command: Command, effect: Effect) -> bool:
        """False if its table is not there yet."""
        context = command.context
        match effect:
            case Definition():
                self._create(command, effect)
            case ddl.Drop(name, cascade):
                if table := self._existing(name, command):
                    self._drop(table, command, cascade)
                elif name[-1][:1] != "#":
                    self._missed.append((command, name))
            case ddl.DropSchema(schema):
                for each in self._in_schema(schema, command):
                    self._drop(each, command, cascade=True)
            case ddl.RenameSchema(schema, new):
                for each in self._in_schema(schema, command):
                    self._rename(each, (*each.name[:-2], new, each.name[-1]))
            case ddl.DropRoutine(name):
                self.routines.pop(self._key(context.candidates(name)[0]), None)
            case Move(How.RENAME, source, target):
                if not (table := self._existing(source, command)):
                    return False
                self._rename(table, (*table.name[: -len(target)], *target))
            case Move(How.SWAP, source, target):
                one, other = self._existing(source, command), self._existing(target, command)
                if not one or not other:
                    return False
                one.name, other.name = other.name, one.name
                self.tables |= {self._key(each.name): each for each in (one, other)}
            case ddl.Alter(name) | ddl.Comment(name):
                if not (table := self._existing(name, command)):
                    return False
                if isinstance(effect, ddl.Alter):
                    if self._is_new(command):
                        self.column_changes.append((command, table, len(table.changes)))
                    table.changes.append(effect)
                else:
                    table.description = effect.text
        return True

    def _existing(self, name: TableName, command: Command) -> Table | None:
        if table := self.find(name, command.context):
            if table.command.file != command.file:
                self.dependent_files.add(command.file)
            return table
        for each in command.context.candidates(name):
            key = self._key(each)
            is_stored = key not in self.gone and self._created.get(key, command.file) == command.file
            if is_stored and (columns := self.stored(each)) is not None:
                return self.tables.setdefault(key, Table(each, command, None, columns))
        return None

    def _create(self, command: Command, definition: Definition) -> None:
        create, heading = definition
        name = command.context.candidates(create.table)[0]
        if create.keeps and not heading.replaces and self._existing(name, command):
            return
        earlier = self.tables.get(self._key(name))
        if earlier and earlier.command.file != command.file:
            self.dependent_files.add(command.file)
        if earlier and earlier.definition and not heading.replaces and earlier.command.file != command.file:
            self.notes.append((command, f"replaces the {'.'.join(name)} that {earlier.command.file} creates"))
        table = Table(name, command, definition, description=heading.description)
        for source in (*command.reads(), *heading.like, *heading.parents):
            if found := self.find(source, command.context):
                table.sources[source] = found, len(found.changes)
        if earlier and earlier.is_view:
            table.description = table.description or earlier.description
        self.tables[self._key(name)] = table

    def _drop(self, table: Table, command: Command, cascade: bool) -> None:
        table.dropped_by, table.cascaded = command, cascade
        self.gone[self._key(table.name)] = table.name, self.tables.pop(self._key(table.name))

    def _rename(self, table: Table, name: TableName) -> None:
        self.gone[self._key(table.name)] = table.name, self.tables.pop(self._key(table.name))
        table.name = name
        self.tables[self._key(name)] = table

    def _in_schema(self, schema: TableName, command: Command) -> list[Table]:
        if not (names := self.names_in(schema, command)):
            self._missed.append((command, schema))
        return [table for name in names if (table := self.tables.get(self._key(name)) or self._existing(name, command))]

    def _cascade(self) -> None:
        """Only migrations do this at once. Other files may be in no order, so a table made again spares its views."""
        while lost := [(table, cause) for table in self.tables.values() if (cause := self._cause_of_loss(table))]:
            for table, cause in lost:
                self._drop(table, cause, cascade=True)

    def _cause_of_loss(self, table: Table) -> Command | None:
        parents = table.definition.heading.parents if table.definition else ()
        for name, (source, seen) in table.sources.items():
            if self.is_gone(source.name) and ((table.is_view and source.cascaded) or name in parents):
                return source.dropped_by
            if table.is_view and any(map(table.command.uses_column, _cascaded_columns(source.changes[seen:]))):
                return table.command
        return None


def _cascaded_columns(changes: Sequence[ddl.Alter]) -> Iterator[str]:
    """Those that the changes drop with CASCADE, by the names that they had before the first."""
    before: dict[str, str] = {}
    for change in changes:
        original = before.pop(change.old, change.old)
        before[change.new.name] = original
        if change.cascade and original:
            yield original
