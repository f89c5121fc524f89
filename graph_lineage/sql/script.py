"""Follows a script from statement to statement, through its temporary tables, to the event's outputs."""

from collections.abc import Sequence

from sqlglot import exp

from graph_lineage.sql import reasons
from graph_lineage.sql.catalogue import Catalogue
from graph_lineage.sql.database import Database, Sources
from graph_lineage.sql.dialects import dialects_to_try
from graph_lineage.sql.limits import MAX_CHARACTERS, MAX_EDGES, Budget, OverLimit
from graph_lineage.sql.parsing import parse
from graph_lineage.sql.queries import Queries
from graph_lineage.sql.scopes import Scope
from graph_lineage.sql.steps import Step, Unread
from graph_lineage.sql.tables import TableName, table_name
from graph_lineage.sql.wire import Answer, Question, unread
from graph_lineage.sql.writes import Write, Writes


def analyse(question: Question) -> Answer:
    try:
        if len(question.sql) > MAX_CHARACTERS:
            raise OverLimit(f"it is longer than {MAX_CHARACTERS:,} characters")
        names = [*question.outputs, *question.inputs, *(name for each in question.aliases.values() for name in each)]
        parsed = parse(question.sql, dialects_to_try(question.dialect, names))
        return _Script(question).follow(parsed.steps, parsed.problem)
    except OverLimit as limit:
        return unread(question, str(limit))
    except RecursionError:
        return unread(question, "it is nested too deeply")
    except MemoryError:
        raise
    except Exception as error:  # Syntax trees come in more shapes than anyone can list.
        return unread(question, f"it has a form that is not supported ({type(error).__name__})")


class _Script:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._budget = Budget()
        self._database = Database(Catalogue(question), self._budget)
        self._queries = Queries(self._database.read, self._budget)
        self._writes = Writes(self._queries, self._database.columns_of)

    def follow(self, steps: Sequence[Step], problem: str) -> Answer:
        database, outputs = self._database, self._question.outputs
        for step in steps:
            self._take(step)
        last = steps[-1] if steps else None
        if len(outputs) == 1 and not database.has_written and isinstance(last, exp.Query) and not last.find(exp.Into):
            # dbt and transfer jobs report only the SELECT, whose rows are the output.
            rows = self._queries.rows(last, Scope())
            database.fill(min(outputs), Write((), rows, creates=True), self._sources(last, ()))
        skipped = [step.reason for step in steps if isinstance(step, Unread)]
        if_untouched = skipped or [reasons.NOT_WRITTEN] * bool(self._question.inputs)
        found = {output: lineage for output in outputs if (lineage := database.lineage(output, if_untouched))}
        if sum(len(lineage.flows) for lineage in found.values()) > MAX_EDGES:
            raise OverLimit(f"it gives more than {MAX_EDGES:,} edges")
        columns = {output: names for output in outputs if (names := database.created_columns(output))}
        unlisted = database.all_read.difference(self._question.inputs, outputs)
        return Answer(found, problem, columns, tuple(sorted(unlisted)))

    def _take(self, step: Step) -> None:
        if isinstance(step, Unread):
            self._database.doubt(
                step.reason, step.targets or (), self._question.outputs if step.targets is None else ()
            )
        elif isinstance(step, exp.Alter) and (rename := step.find(exp.AlterRename)):
            old = table_name(step.this)
            write = Write(table_name(rename.this), self._database.read(old), creates=True)
            self._database.write(write, self._database.sources([old]))
        else:
            writes = list(self._writes.of(step))
            targets = [write.table for write in writes] or _emptied(step)
            sources = self._sources(step, targets) if targets else Sources()
            for write in writes:
                self._database.write(write, sources)
            for table in () if writes else targets:
                self._database.touch(table, sources)

    def _sources(self, statement: exp.Expr, targets: Sequence[TableName]) -> Sources:
        ctes = {(cte.alias.casefold(),) for cte in statement.find_all(exp.CTE)}
        tables = (table for table in statement.find_all(exp.Table) if not isinstance(table.this, exp.Func | None))
        sources = self._database.sources(list(dict.fromkeys(map(table_name, tables))), targets, ctes)
        sources.named |= self._queries.names_in(statement)
        return sources


def _emptied(statement: exp.Expr) -> list[TableName]:
    """The tables that a statement only takes rows from, or changes in some way that moves no value."""
    if isinstance(statement, exp.Delete):
        tables = [statement.this, *(statement.args.get("tables") or ())]
    else:
        tables = [] if isinstance(statement, exp.Query) else list(statement.find_all(exp.Table))
    return [table_name(table) for table in tables if isinstance(table, exp.Table)]
