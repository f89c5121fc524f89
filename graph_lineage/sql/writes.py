"""What each kind of statement writes: INSERT, CREATE, SELECT INTO, UPDATE and MERGE."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sqlglot import exp

from graph_lineage.sql import reasons
from graph_lineage.sql.origins import Use
from graph_lineage.sql.queries import Queries
from graph_lineage.sql.relations import Column, Relation, side_by_side
from graph_lineage.sql.scopes import Scope
from graph_lineage.sql.tables import TableName, table_name


class Write(NamedTuple):
    table: TableName
    rows: Relation
    """Its columns carry the table's own names."""
    creates: bool = False
    unread: str = ""
    """Why its columns may be wrong, or too few."""


def _target(node: exp.Expr) -> tuple[exp.Table, list[str]]:
    """The table of `t` or `t (a, b)`, and the columns named."""
    if not isinstance(node, exp.Schema):
        assert isinstance(node, exp.Table)
        return node, node.alias_column_names
    columns = (item.name for item in node.expressions if isinstance(item, exp.Identifier | exp.Column | exp.ColumnDef))
    return node.this, list(columns)


def _has_target(statement: exp.Expr) -> bool:
    node = statement.this
    return isinstance(node.this if isinstance(node, exp.Schema) else node, exp.Table)


def _named(table: TableName, rows: Relation, names: Sequence[str]) -> Write:
    return Write(table, rows.renamed(names), unread=reasons.STAR if names and not rows.positions_known else "")


class Writes:
    def __init__(self, queries: Queries, columns_of: Callable[[TableName], Sequence[str]]) -> None:
        self._queries = queries
        self._columns_of = columns_of

    def of(self, statement: exp.Expr) -> Iterator[Write]:
        if isinstance(statement, exp.MultitableInserts):
            yield from self._several_inserts(statement)
        elif isinstance(statement, exp.Query):
            first = statement.find(exp.Select) if isinstance(statement, exp.SetOperation) else statement
            if first and (into := first.args.get("into")) and _has_target(into):
                yield Write(table_name(into.this), self._queries.rows(statement, Scope()), creates=True)
        elif _has_target(statement):
            scope = self._queries.scope_of(statement, Scope())
            if isinstance(statement, exp.Insert):
                yield from self._insert(statement, scope)
            elif isinstance(statement, exp.Create) and statement.kind in ("TABLE", "VIEW"):
                yield self._create(statement, scope)
            elif isinstance(statement, exp.Cache) and statement.expression:
                yield Write(table_name(statement.this), self._queries.rows(statement.expression, scope), creates=True)
            elif isinstance(statement, exp.Update):
                yield self._update(statement, scope)
            elif isinstance(statement, exp.Merge):
                yield from self._merge(statement, scope)

    def _create(self, create: exp.Create, scope: Scope) -> Write:
        table, names = _target(create.this)
        query = create.expression or getattr(create.args.get("clone"), "this", None)
        if query is None and (like := create.find(exp.LikeProperty)):
            names = list(self._columns_of(table_name(like.this)))
        rows = self._queries.rows(query, scope) if query else Relation()
        return _named(table_name(table), rows, names)._replace(creates=True)

    def _insert(self, insert: exp.Insert, scope: Scope, rows: Relation | None = None) -> Iterator[Write]:
        table, names = _target(insert.this)
        name = table_name(table)
        if rows is None:
            query = insert.expression or insert.args.get("source")
            rows = self._queries.rows(query, scope) if query else Relation()
        write = Write(name, rows)
        if not insert.args.get("by_name"):
            partition = table.args.get("partition") or insert.args.get("partition")
            write = self._placed(rows, name, names, partition.expressions if partition else ())
        yield write
        if conflict := insert.args.get("conflict"):
            scope.add(table.alias or name[-1], self._stored(table))
            scope.sources["excluded"] = write.rows
            yield Write(name, self._assigned(conflict.expressions, scope))

    def _placed(
        self, rows: Relation, table: TableName, names: Sequence[str], partition: Sequence[exp.Expr] = ()
    ) -> Write:
        """Inserted columns go by position. The query's own names stand in where the table's cannot be known."""
        if names:
            dynamic = [item.name for item in partition if not isinstance(item, exp.EQ) and item.name not in names]
            return _named(table, rows, [*names, *dynamic])
        fixed = {item.this.name.casefold() for item in partition if isinstance(item, exp.EQ)}
        names = [name for name in self._columns_of(table) if name.casefold() not in fixed]
        if rows.positions_known and len(names) == len(rows.columns):
            return Write(table, rows.renamed(names))
        unsure = reasons.STAR if not rows.positions_known else reasons.COUNT if names else reasons.POSITION
        if names and rows.positions_known and len(names) > len(rows.columns):
            listed = {name.casefold() for name in names}
            if not all(column.name.casefold() in listed for column in rows.columns):
                rows = rows.renamed(names[: len(rows.columns)])
        return Write(table, rows, unread=unsure if rows.origins or not rows.positions_known else "")

    def _several_inserts(self, statement: exp.MultitableInserts) -> Iterator[Write]:
        """Hive's `FROM t INSERT ... INSERT ...`, and `INSERT ALL` of Oracle and Snowflake."""
        source = statement.args["source"]
        for clause in statement.expressions:
            insert = clause.this if isinstance(clause, exp.ConditionalInsert) else clause
            scope = self._queries.scope_of(statement, Scope())
            if isinstance(insert.expression, exp.Select) and not insert.expression.args.get("from_"):
                insert.expression.set("from_", exp.From(this=source.copy()))
                yield from self._insert(insert, scope)
                continue
            self._queries.sources.add(source, scope)
            rows = self._queries.rows(insert.expression, scope) if insert.expression else scope.rows
            condition = self._queries.values.of_all(
                [clause.expression if clause is not insert else None], scope, Use.FILTER
            )
            yield from self._insert(insert, scope, rows.keyed(scope.rows.keys | condition))

    def _stored(self, table: exp.Table) -> Relation:
        return self._queries.rows(exp.Table(this=table.this.copy(), db=table.args.get("db")), Scope())

    def _update(self, update: exp.Update, scope: Scope) -> Write:
        table = update.this
        source = update.args.get("from_")
        # In T-SQL the target may be an alias that the FROM clause defines, or a table that it repeats.
        repeated = [
            other
            for other in (source.find_all(exp.Table) if source and not table.alias else ())
            if other.parent_select is None and other.alias_or_name.casefold() == table.name.casefold()
        ]
        if not repeated:
            self._queries.sources.add(table, scope)
        if source:
            self._queries.sources.add(source.this, scope)
        keys = scope.rows.keys | self._queries.values.of_all([update.args.get("where")], scope, Use.FILTER)
        return Write(
            table_name(repeated[0] if repeated else table), self._assigned(update.expressions, scope).keyed(keys)
        )

    def _assigned(self, assignments: Sequence[exp.Expr], scope: Scope) -> Relation:
        parts = []
        for assignment in assignments:
            if not isinstance(assignment, exp.EQ):
                continue
            target, value = assignment.this, assignment.expression
            if not isinstance(target, exp.Tuple):
                parts.append(Relation((Column(target.unnest().name, self._queries.values.of(value, scope)),)))
                continue
            rows = self._queries.rows(value, scope) if isinstance(value, exp.Query) else self._row(value, scope)
            parts.append(rows.renamed([name.name for name in target.expressions]))
        return side_by_side(parts)

    def _row(self, row: exp.Expr, scope: Scope) -> Relation:
        cells = row.expressions if isinstance(row, exp.Tuple) else [row]
        return Relation(tuple(Column(cell.output_name, self._queries.values.of(cell, scope)) for cell in cells))

    def _merge(self, merge: exp.Merge, scope: Scope) -> Iterator[Write]:
        table, values = table_name(merge.this), self._queries.values
        incoming = scope.inner()
        self._queries.sources.add(merge.args["using"], incoming)
        self._queries.sources.add(merge.this, scope)
        for alias, source in incoming.sources.items():
            scope.add(alias, source)
        keys = incoming.rows.keys | values.of_all([merge.args.get("on")], scope, Use.JOIN)
        for when in merge.args["whens"].expressions:
            keys |= values.of_all([when.args.get("condition")], scope, Use.FILTER)
            action = when.args["then"]
            if isinstance(action, exp.Insert) and action.expression:
                names = [name.name for name in action.this.expressions] if action.this else []
                yield self._placed(self._row(action.expression, incoming), table, names)
            elif isinstance(action, exp.Update) and any(isinstance(item, exp.EQ) for item in action.iter_expressions()):
                yield Write(table, self._assigned(list(action.iter_expressions()), scope))
            elif isinstance(action, exp.Insert | exp.Update):
                # `INSERT *`, `INSERT ROW` and `UPDATE SET *` copy the columns that the target has, by name.
                wanted = {name.casefold() for name in self._columns_of(table)}
                extra = (name for name, _ in incoming.rows.columns if wanted and name.casefold() not in wanted)
                yield Write(table, incoming.rows.without(extra))
        yield Write(table, Relation(keys=keys))
