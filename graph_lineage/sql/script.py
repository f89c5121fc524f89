"""Follows a script from statement to statement, through its temporary tables, to the event's outputs."""

from collections import defaultdict
from collections.abc import Sequence

from sqlglot import exp

from graph_lineage.model.lineage import Authority, Lineage
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.dialects import dialects_to_try
from graph_lineage.sql.limits import MAX_EDGES, Budget, OverLimit
from graph_lineage.sql.origins import NOTHING, Origins, flows, together
from graph_lineage.sql.parsing import parse
from graph_lineage.sql.queries import Queries
from graph_lineage.sql.relations import UNKNOWN_TABLE, Relation, stacked, stored
from graph_lineage.sql.scopes import Scope
from graph_lineage.sql.tables import DatasetIndex, TableName, folded, named_like, table_name
from graph_lineage.sql.wire import Answer, Question
from graph_lineage.sql.writes import Write, Writes


def analyse(question: Question) -> Answer:
    try:
        parsed = parse(question.sql, dialects_to_try(question.dialect, [*question.outputs, *question.inputs]))
        return Answer(_Script(question).follow(parsed.statements), parsed.problem)
    except OverLimit as limit:
        return Answer({}, str(limit))
    except RecursionError:
        return Answer({}, "it is nested too deeply")
    except MemoryError:
        raise
    except Exception as error:  # Syntax trees come in more shapes than anyone can list.
        return Answer({}, f"it has a form that is not supported ({type(error).__name__})")


class _Script:
    def __init__(self, question: Question) -> None:
        self._outputs = question.outputs
        self._schemas = {**question.inputs, **{name: columns for name, columns in question.outputs.items() if columns}}
        self._input_index = DatasetIndex(question.inputs)
        self._output_index = DatasetIndex(question.outputs)
        self._temporary: dict[TableName, Relation] = {}
        self._written: dict[DatasetName, list[Relation]] = defaultdict(list)
        self._read_for: dict[DatasetName | TableName, set[DatasetName]] = defaultdict(set)
        """The datasets that the statements which change an output or a temporary table read."""
        self._budget = Budget()
        self._queries = Queries(self._read, self._budget)

    def follow(self, statements: Sequence[exp.Expr]) -> dict[DatasetName, Lineage]:
        """For each output that the script changes: its column edges, and as `inputs` every dataset read for it."""
        writes = Writes(self._queries, self._columns_of)
        for statement in statements:
            if isinstance(statement, exp.Alter) and (rename := statement.find(exp.AlterRename)):
                self._note_reads(statement, [table_name(rename.this)])
                if (rows := self._temporary.pop(folded(table_name(statement.this)), None)) is not None:
                    self._write(Write(table_name(rename.this), rows, creates=True))
                continue
            targets = []
            for write in writes.of(statement):
                self._write(write)
                targets.append(write.table)
            self._note_reads(statement, targets or _emptied(statement))
        if not self._written and len(self._outputs) == 1 and statements and _is_plain_query(statements[-1]):
            # dbt and transfer jobs report only the SELECT, whose rows are the output.
            (output,) = self._outputs
            self._written[output].append(self._queries.rows(statements[-1], Scope()))
            self._read_for[output] |= self._reads(statements[-1], ())
        found = {output: self._lineage(output) for output in self._outputs if output in self._read_for}
        if sum(len(lineage.flows) for lineage in found.values()) > MAX_EDGES:
            raise OverLimit(f"it gives more than {MAX_EDGES:,} edges")
        return found

    def _note_reads(self, statement: exp.Expr, targets: Sequence[TableName]) -> None:
        reads = self._reads(statement, targets) if targets else set()
        for target in set(targets):
            self._budget.spend(len(reads))
            outputs = self._output_index.matches(target)
            self._read_for[outputs[0] if len(outputs) == 1 else folded(target)] |= reads

    def _reads(self, statement: exp.Expr, targets: Sequence[TableName]) -> set[DatasetName]:
        reads: set[DatasetName] = set()
        for table in set(map(table_name, statement.find_all(exp.Table))):
            if table in targets:
                reads.update(self._input_index.matches(table))
            else:
                reads.update(self._read_for.get(folded(table), ()))
                reads.update(() if folded(table) in self._temporary else self._datasets(table))
        return reads

    def _datasets(self, table: TableName) -> list[DatasetName]:
        return self._input_index.matches(table) or self._output_index.matches(table) or named_like(table, self._outputs)

    def _read(self, table: TableName) -> Relation:
        if (rows := self._temporary.get(folded(table))) is not None:
            return rows
        matches = self._datasets(table)
        return stored(matches[0], self._schemas.get(matches[0], ())) if len(matches) == 1 else UNKNOWN_TABLE

    def _columns_of(self, table: TableName) -> Sequence[str]:
        if len(outputs := self._output_index.matches(table)) == 1:
            return self._schemas.get(outputs[0], ())
        rows = self._read(table)
        return [column.name for column in rows.columns] if rows.positions_known else ()

    def _write(self, write: Write) -> None:
        self._budget.spend(1 + len(write.rows.columns))
        if len(outputs := self._output_index.matches(write.table)) == 1:
            self._written[outputs[0]].append(write.rows)
            if write.creates and write.rows.positions_known and not self._schemas.get(outputs[0]):
                self._schemas[outputs[0]] = tuple(column.name for column in write.rows.columns)
        elif not self._input_index.matches(write.table):
            earlier = None if write.creates else self._temporary.get(folded(write.table))
            rows = write.rows if earlier is None else stacked(earlier, write.rows, by_name=True)
            self._budget.spend(sum(len(column.origins) for column in rows.columns))
            self._temporary[folded(write.table)] = rows

    def _lineage(self, output: DatasetName) -> Lineage:
        schema, written = self._schemas.get(output, ()), self._written[output]
        spelling = {name.casefold(): name for name in schema} | {name: name for name in schema}
        targets: dict[str, Origins] = {}
        for rows in written:
            columns = [column for column in rows.columns if column.name]
            if rows.unlisted:
                self._budget.spend(len(schema) * len(rows.unlisted))
            passed_on = [(name, rows.column(name)) for name in schema if rows.unlisted and rows.listed(name) is None]
            for name, origins in (*columns, *passed_on):
                name = spelling.get(name) or spelling.setdefault(name.casefold(), name)
                targets[name] = targets.get(name, NOTHING) | origins
        edges = [flow for name, origins in targets.items() for flow in flows(origins, name)]
        edges += flows(together(rows.keys for rows in written), "")
        return Lineage(tuple(sorted(edges)), tuple(targets), tuple(sorted(self._read_for[output])), Authority.INFERRED)


def _emptied(statement: exp.Expr) -> list[TableName]:
    """The tables that a statement only takes rows from."""
    if isinstance(statement, exp.Delete):
        tables = [statement.this, *(statement.args.get("tables") or ())]
    else:
        tables = list(statement.find_all(exp.Table)) if isinstance(statement, exp.TruncateTable | exp.Drop) else []
    return [table_name(table) for table in tables if isinstance(table, exp.Table)]


def _is_plain_query(statement: exp.Expr) -> bool:
    return isinstance(statement, exp.Query) and not statement.find(exp.Into)
