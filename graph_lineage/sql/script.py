"""Follows a script from step to step, through its temporary tables and variables, to the event's outputs."""

import re
from collections.abc import Collection, Iterator, Sequence

from sqlglot import exp

from graph_lineage.model import reasons
from graph_lineage.model.lineage import Lineage
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.catalogue import Catalogue
from graph_lineage.sql.contents import Reads
from graph_lineage.sql.database import Database
from graph_lineage.sql.dialects import dialects_to_try
from graph_lineage.sql.limits import MAX_CHARACTERS, MAX_EDGES, Budget, OverLimit
from graph_lineage.sql.parsing import parse
from graph_lineage.sql.queries import Queries
from graph_lineage.sql.relations import Relation
from graph_lineage.sql.scopes import Scope
from graph_lineage.sql.steps import AlterColumn, Assign, Change, Create, How, Move, Result, Step, Touch, Unread, Use
from graph_lineage.sql.tables import TableName, table_name
from graph_lineage.sql.targets import behind, changed_table
from graph_lineage.sql.unseen import unseen_in
from graph_lineage.sql.variables import bind, variable_table
from graph_lineage.sql.wire import Answer, Question, unread
from graph_lineage.sql.writes import Write, Writes, named

_LOOP = re.compile(r"\b(?:loop|while|repeat|end\s+for)\b", re.IGNORECASE)


def analyse(question: Question) -> Answer:
    try:
        if len(question.sql) > MAX_CHARACTERS:
            raise OverLimit(f"it is longer than {MAX_CHARACTERS:,} characters")
        names = [*question.outputs, *question.inputs, *(name for each in question.aliases.values() for name in each)]
        parsed = parse(question.sql, dialects_to_try(question.sql, question.dialect, names))
        return _Script(question, parsed.steps).answer(parsed.problem)
    except OverLimit as limit:
        return unread(question, str(limit))
    except RecursionError:
        return unread(question, "it is nested too deeply")
    except MemoryError:
        raise
    except Exception as error:
        return unread(question, _unsupported(error))


def _unsupported(error: Exception) -> str:
    return f"it has a form that is not supported ({type(error).__name__})"


class _Script:
    def __init__(self, question: Question, steps: Sequence[Step]) -> None:
        self._question = question
        self._steps = steps
        self._budget = Budget()
        self._catalogue = Catalogue(question)
        self._database = Database(self._catalogue, self._budget)
        self._queries = Queries(self._read, self._budget)
        self._writes = Writes(self._queries, self._database.columns_of)
        self._reading: dict[TableName, None] = {}
        """The tables that the current step has read."""
        self._variables: set[str] = set()
        self._bare_variables: set[str] = set()
        self._qualified = _qualified_tables(steps)

    def answer(self, problem: str) -> Answer:
        database, outputs = self._database, self._question.outputs
        final = next((step for step in reversed(self._steps) if isinstance(step, Result | Change | Unread)), None)
        for step in self._with_loops():
            try:
                self._take(step, is_final=step is final)
            except (AssertionError, AttributeError, LookupError) as error:
                # Syntax trees come in more shapes than anyone can list, and one must not cost the other statements.
                problem = problem or _unsupported(error)
                self._take(Unread(reasons.UNSUPPORTED), is_final=False)
        found = {output: lineage for output in outputs if (lineage := self._lineage(output))}
        if sum(len(lineage.flows) for lineage in found.values()) > MAX_EDGES:
            raise OverLimit(f"it gives more than {MAX_EDGES:,} edges")
        columns = {name: output.created for name, output in database.outputs.items() if output.created}
        unlisted = tuple(sorted(database.all_read.difference(self._question.inputs, outputs)))
        effects = {output: each for output in outputs if (each := self._side_effects(output))}
        return Answer(found, problem, columns, unlisted, effects)

    def _with_loops(self) -> Iterator[Step]:
        """A loop may use a variable before it assigns it, so its body is taken again until nothing new is held."""
        if not _LOOP.search(self._question.sql):
            yield from self._steps
            return
        body: list[Step] = []
        for step in (*self._steps, None):
            if isinstance(step, Change | Assign | Create) and _may_not_run(step):
                body.append(step)
            elif step is None or isinstance(step, Change | Assign | Create | Move):
                held = None
                while body and held != (held := self._database.held()):
                    yield from body
                body = []
            if step is not None:
                yield step

    def _side_effects(self, dataset: DatasetName) -> tuple[str, ...]:
        output = self._database.outputs.get(dataset)
        copies = (reasons.UNLISTED_WRITE,) if self._database.lasting_copies else ()
        return (*copies, reasons.RENAMED_COLUMN) if output and output.renames_stored else copies

    def _lineage(self, dataset: DatasetName) -> Lineage | None:
        database, output = self._database, self._database.outputs.get(dataset)
        # Emptying or creating a table does not account for it, if the script's data goes somewhere else.
        accounted_for = output and (output.reads.datasets or output.reads.unread or not database.fills_other_tables)
        if accounted_for or (output and any(rows.columns for rows in output.writes) and not output.created):
            return database.output(dataset).lineage(self._budget)
        skipped = [step.reason for step in self._steps if isinstance(step, Unread) and not step.targets]
        doubts = skipped or [reasons.NOT_WRITTEN] * bool(self._question.inputs)
        return database.output(dataset).lineage(self._budget, doubts) if output or doubts else None

    def _take(self, step: Step, *, is_final: bool) -> None:
        database = self._database
        match step:
            case Unread(reason, None):
                for output in self._question.outputs:
                    database.output(output).reads.doubt(reason)
            case Unread(reason, targets):
                database.doubt(reason, targets or ())
            case Change():
                self._change(step)
            case Create():
                self._create(step)
            case Result():
                self._result(step, is_final)
            case Assign():
                self._assign(step)
            case Move():
                self._move(step)
            case AlterColumn(table, old, new):
                database.alter(table, old, new)
            case Touch(tables, empties):
                for table in tables:
                    database.touch(table, Reads(), empties=empties)
            case Use():
                self._catalogue.use(step)

    def _read(self, table: TableName) -> Relation:
        self._reading[table] = None
        return self._database.read(table)

    def _bound(self, statement: exp.Expr) -> exp.Expr:
        if self._variables:
            bind(statement, self._variables, self._bare_variables, self._database.read)
        return statement

    def _reads(self, statement: exp.Expr, targets: Collection[TableName] = ()) -> Reads:
        """Once the statement has been followed."""
        columns = self._queries.names_in(statement)
        reads = self._database.reads(self._reading, targets)
        reads.named |= columns
        for reason in unseen_in(statement):
            reads.doubt(reason)
        self._reading = {}
        return reads

    def _rows(self, query: exp.Expr | None) -> tuple[Relation, Reads]:
        if query is None:
            return Relation(), Reads()
        return self._queries.rows(self._bound(query), Scope()), self._reads(query)

    def _change(self, step: Change) -> None:
        statement = self._bound(step.statement)
        if isinstance(statement, exp.Delete):
            target, _ = behind(changed_table(statement), "", statement)
            if isinstance(target, exp.Table):
                partly = step.conditional or any(
                    map(statement.args.get, ("where", "using", "tables", "limit", "with_"))
                )
                reads = self._reads(statement, [table_name(target)])
                self._database.touch(
                    table_name(target), reads.of_a_condition() if partly else Reads(), empties=not partly
                )
            return
        writes = list(self._writes.of(statement))
        # A table that an INSERT fills is read only if its query names it too.
        reads = self._reads(statement, [write.table for write in writes if write.updates])
        temporary = any(into.args.get("temporary") for into in statement.find_all(exp.Into))
        for write in writes:
            self._database.write(write._replace(keeps=step.conditional), reads, temporary=temporary)

    def _create(self, step: Create) -> None:
        rows, reads = self._rows(step.query)
        if not step.with_data:
            names = [column.name for column in rows.columns] if rows.positions_known else []
            rows, reads = Relation().renamed(names), Reads(reads.datasets)
        # Beside `raw.orders`, a temporary `orders` is another table, although the name fits that dataset.
        hides = step.table[0].startswith("@") or (
            step.temporary and len(step.table) == 1 and step.table[0].casefold() in self._qualified
        )
        hides |= step.temporary and not reads.datasets.isdisjoint(self._catalogue.inputs(step.table))
        write = named(step.table, rows, step.columns)._replace(creates=True, keeps=step.keeps, hides=hides)
        self._database.write(write, reads, temporary=step.temporary)
        for output in self._catalogue.outputs(step.table) if step.external and self._question.inputs else ():
            self._database.output(output).external = True

    def _result(self, step: Result, is_final: bool) -> None:
        outputs = self._catalogue.outputs(step.path) if step.path else []
        if len(outputs) != 1:
            # dbt and transfer jobs report only the SELECT, whose rows are the output.
            outputs = list(self._question.outputs)
            written = any(output.writes or output.reads.unread for output in self._database.outputs.values())
            if len(outputs) != 1 or written or not (is_final or step.path):
                return
        rows, reads = self._rows(step.query)
        if reads.datasets or reads.unread or rows.origins or not self._question.inputs:
            self._database.output(outputs[0]).fill(Write((), rows, creates=True), reads)

    def _assign(self, step: Assign) -> None:
        rows, reads = self._rows(step.query)
        if rows.positions_known:
            rows = rows.renamed([column.name or f"_{at}" for at, column in enumerate(rows.columns)])
        self._variables.update(step.variables)
        self._bare_variables.update(step.variables if step.bare else ())
        several = rows.renamed(step.variables).columns if len(step.variables) > 1 else ()
        for at, name in enumerate(step.variables):
            value = Relation((several[at],), keys=rows.keys) if several else rows
            self._database.write(Write(variable_table(name), value, creates=True, keeps=step.keeps, hides=True), reads)

    def _move(self, step: Move) -> None:
        database = self._database
        pairs = [(step.source, step.target), *[(step.target, step.source)] * (step.how is How.SWAP)]
        moved = [(Write(to, database.read(table)), database.reads([table])) for table, to in pairs]
        database.touch(step.source, Reads())
        if step.how is not How.APPEND:
            database.forget(step.source)
        for write, reads in moved:
            database.write(write._replace(creates=step.how is not How.APPEND), reads)


def _may_not_run(step: Change | Assign | Create) -> bool:
    return step.conditional if isinstance(step, Change) else step.keeps


def _qualified_tables(steps: Sequence[Step]) -> set[str]:
    """The last parts of the names that the script gives with a schema."""
    trees = (part for step in steps for part in step if isinstance(part, exp.Expr))
    names = [table_name(table) for tree in trees for table in tree.find_all(exp.Table)]
    names += [step.table for step in steps if isinstance(step, Create)]
    return {name[-1].casefold() for name in names if len(name) > 1}
