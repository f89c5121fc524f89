"""Which table an UPDATE, a DELETE or a MERGE changes, where it names an alias, a CTE or one of several tables."""

from collections.abc import Callable, Iterator, Sequence

from sqlglot import exp

from graph_lineage.sql.tables import TableName, table_name


def _joined(source: exp.Expr | None) -> Iterator[exp.Expr]:
    if source:
        yield source
        for join in source.args.get("joins") or ():
            yield from _joined(join.this)


def named_sources(change: exp.Expr) -> list[exp.Expr]:
    """The target's own clause first, and then those of FROM and USING."""
    first = change.this.this if isinstance(change.this, exp.Schema) else change.this
    using = change.args.get("using") or []
    clauses = [first, getattr(change.args.get("from_"), "this", None), *(using if isinstance(using, list) else [using])]
    return [source for clause in clauses for source in _joined(clause)]


def changed_table(change: exp.Expr) -> exp.Expr:
    """In T-SQL and MySQL the target may be an alias that the FROM clause defines, or a table that it repeats."""
    sources = named_sources(change)
    named: exp.Expr = (change.args.get("tables") or sources)[0]
    if named.alias or not isinstance(named, exp.Table):
        return named
    others = [each for each in sources if each is not named]
    by_alias = (each for each in others if each.alias.casefold() == named.name.casefold() and not named.db)
    by_name = (
        each
        for each in others
        if isinstance(each, exp.Table) and not each.alias and each.name.casefold() == named.name.casefold()
        if not named.db or not each.db or each.db.casefold() == named.db.casefold()
    )
    return next(by_alias, None) or next(by_name, named)


def other_sources(change: exp.Expr) -> Iterator[exp.Expr]:
    target, sources = changed_table(change), named_sources(change)
    for source in sources[0 if change.args.get("tables") else 1 :]:
        if source is not target:
            alone = source.copy()
            alone.set("joins", None)
            yield alone


def behind(source: exp.Expr, column: str, change: exp.Expr) -> tuple[exp.Expr, str]:
    """The table and the column that are changed through a subquery or a CTE."""
    ctes = {cte.alias.casefold(): cte for cte in getattr(change.args.get("with_"), "expressions", ())}
    while True:
        view = ctes.pop(source.name.casefold(), None) if isinstance(source, exp.Table) and not source.db else source
        select = view.this if isinstance(view, exp.CTE | exp.Subquery) else None
        if not isinstance(select, exp.Select) or not select.args.get("from_"):
            return source, column
        item = next(
            (it.unalias() for it in select.expressions if it.alias_or_name.casefold() == column.casefold()), None
        )
        tables = [select.args["from_"].this, *(join.this for join in select.args.get("joins") or ())]
        qualifier = item.table.casefold() if isinstance(item, exp.Column) else ""
        source = next((each for each in tables if each.alias_or_name.casefold() == qualifier), tables[0])
        column = item.name if isinstance(item, exp.Column) else column


def assigned_column(
    change: exp.Expr, target: exp.Expr, columns_of: Callable[[TableName], Sequence[str]]
) -> tuple[TableName, str]:
    """What the left side of an assignment in a SET clause stands for. A struct's member keeps its path."""
    while isinstance(target, exp.Bracket):
        target = target.this
    parts = [part.name for part in target.parts] if isinstance(target, exp.Column) else [target.name]
    owner, sources = changed_table(change), named_sources(change)
    aliases = {source.alias_or_name.casefold(): source for source in (*reversed(sources), owner)}
    qualified = [at for at, part in enumerate(parts[:-1]) if part.casefold() in aliases]
    if qualified:
        owner, parts = aliases[parts[qualified[0]].casefold()], parts[qualified[0] + 1 :]
    elif change.this.args.get("joins"):
        tables = (each for each in sources if isinstance(each, exp.Table))
        holders = (each for each in tables if parts[0].casefold() in map(str.casefold, columns_of(table_name(each))))
        owner = next(holders, owner)
    table, column = behind(owner, ".".join(parts), change)
    assert isinstance(table, exp.Table)
    return table_name(table), column
