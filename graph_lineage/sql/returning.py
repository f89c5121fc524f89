"""The rows that a change hands on: from a CTE with RETURNING, or through T-SQL's OUTPUT."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from graph_lineage.sql.targets import changed_table, other_sources

CHANGES = (exp.Insert, exp.Update, exp.Delete, exp.Merge)
_VERSIONS = frozenset({"inserted", "deleted", "old", "new"})


def returned(change: exp.Expr, items: Sequence[exp.Expr]) -> exp.Select:
    """A query that reads the items from the table that was changed, and from the statement's other sources."""
    table = changed_table(change).copy()
    table.set("joins", None)
    if alias := table.args.get("alias"):
        alias.set("columns", None)
    select = exp.Select(expressions=[item.copy() for item in items], from_=exp.From(this=table))
    for column in select.find_all(exp.Column):
        if column.table.casefold() in _VERSIONS:
            column.set("table", exp.to_identifier(table.alias_or_name))
    select.set("joins", [exp.Join(this=source.copy()) for source in other_sources(change)])
    for clause in ("where", "with_"):
        if node := change.args.get(clause):
            select.set(clause, node.copy())
    return select


def in_turn(statement: exp.Expr) -> Iterator[exp.Expr]:
    """The changes in the statement's CTEs and subqueries, and the statement with queries in their place."""
    ctes = getattr(statement.args.get("with_"), "expressions", [])
    deletes = []
    for at, cte in enumerate(ctes):
        if isinstance(change := cte.this, CHANGES):
            cte.set("this", returned(change, getattr(change.args.get("returning"), "expressions", ())))
            own = getattr(change.args.get("with_"), "expressions", [])
            change.set("with_", exp.With(expressions=[each.copy() for each in (*ctes[:at], *own)]))
            if isinstance(change, exp.Delete):
                deletes.append(change)
            else:
                yield change
    for subquery in list(statement.find_all(exp.Subquery)):
        if isinstance(change := subquery.this, CHANGES):
            subquery.set("this", returned(change, getattr(change.args.get("returning"), "expressions", ())))
            yield change
    yield statement
    # Last, because the statement reads the rows that they take away.
    yield from deletes
