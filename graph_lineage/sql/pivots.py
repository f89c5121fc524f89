"""PIVOT, UNPIVOT and MATCH_RECOGNIZE, which reshape the rows of one source."""

from collections.abc import Iterable
from itertools import product

from sqlglot import exp

from graph_lineage.sql.origins import NOTHING, Use, through, together, unknown
from graph_lineage.sql.relations import Column, Relation, made_of, side_by_side
from graph_lineage.sql.scopes import Scope
from graph_lineage.sql.stars import expanded, is_star
from graph_lineage.sql.values import Values, output_name


def pivoted(rows: Relation, pivot: exp.Expr, outer: Scope, values: Values, alias: str = "") -> Relation:
    scope = Scope(outer.outer, outer.ctes, {alias.casefold(): rows}, rows=rows)
    reshape = _unpivot if pivot.args.get("unpivot") else _pivot
    return reshape(pivot, scope, values).renamed(pivot.alias_column_names)


def _pivot(pivot: exp.Expr, scope: Scope, values: Values) -> Relation:
    # DuckDB's statement reads `PIVOT t ON choices USING totals`.
    is_statement = pivot.this is not None
    choices = pivot.expressions if is_statement else pivot.args.get("fields") or []
    totals = (pivot.args.get("using") or []) if is_statement else pivot.expressions
    selectors = [choice.this if isinstance(choice, exp.In) else choice for choice in choices]
    selector = values.of_all(choices, scope, Use.CONDITIONAL) if is_statement else NOTHING
    selector |= values.of_all([*selectors, *(it.args.get("query") for it in choices)], scope, Use.CONDITIONAL)
    cells = [values.of(total, scope) | selector for total in totals] or [selector]
    kept = scope.rows.without(_column_names([*selectors, *totals]))
    if group := pivot.args.get("group"):
        kept = Relation(tuple(Column(it.name, values.of(it, scope)) for it in group.expressions), keys=kept.keys)
    names = [name.name for name in pivot.args.get("columns") or ()] or _pivot_names(choices, totals)
    if not names:
        return side_by_side([kept, made_of(together(cells) | unknown("the data decide which columns a PIVOT has"))])
    return side_by_side([kept, Relation(tuple(Column(name, cells[at % len(cells)]) for at, name in enumerate(names)))])


def _pivot_names(choices: list[exp.Expr], totals: list[exp.Expr]) -> list[str]:
    labels = [
        [item.alias_or_name for item in choice.expressions] if isinstance(choice, exp.In) else [] for choice in choices
    ]
    if not all(label for choice in labels for label in choice):
        return []
    suffixes = [total.alias or (total.sql().lower() if len(totals) > 1 else "") for total in totals] or [""]
    return ["_".join(filter(None, parts)) for parts in product(*labels, suffixes)]


def _unpivot(pivot: exp.Expr, scope: Scope, values: Values) -> Relation:
    if pivot.this is not None:
        into, entries = pivot.args.get("into"), pivot.expressions
        labels, names = ([into.this.name], _names(into.expressions)) if into else (["name"], ["value"])
    else:
        choices = [choice for choice in pivot.args.get("fields") or () if isinstance(choice, exp.In)]
        entries = [entry for choice in choices for entry in choice.expressions]
        labels, names = _names(choice.this for choice in choices), _names(pivot.expressions)
    groups: list[list[Column]] = []
    used = _column_names(entry for entry in entries if not is_star(entry))
    unlisted = NOTHING
    for entry in entries:
        entry = entry.this if isinstance(entry, exp.Alias) else entry
        if is_star(entry):
            chosen = expanded(entry, scope, values.of)
            groups += [[column] for column in chosen.columns]
            used += [column.name for column in chosen.columns]
            unlisted |= chosen.unexpanded | chosen.keys
        else:
            cells = entry.expressions if isinstance(entry, exp.Tuple) else [entry]
            groups.append([Column("", values.of(cell, scope)) for cell in cells])
    made = [
        Column(name, through(together(it[at].origins for it in groups if at < len(it)) | unlisted, Use.TRANSFORMATION))
        for at, name in enumerate(names)
    ]
    # A label holds no value of theirs, but appears only where its column has one.
    label = through(together(column.origins for column in made), Use.CONDITIONAL)
    labelled = [Column(name, label) for name in labels]
    columns = (*made, *labelled) if pivot.args.get("value_columns_first") else (*labelled, *made)
    return side_by_side([scope.rows.without(used), Relation(columns)])


def matched(rows: Relation, match: exp.Expr, values: Values) -> Relation:
    """MATCH_RECOGNIZE. Each variable of the pattern stands for some of the rows."""
    variables = {column.table.casefold() for column in match.find_all(exp.Column) if rows.listed(column.table) is None}
    scope = Scope(sources=dict.fromkeys(variables, rows), rows=rows)
    partition = match.args.get("partition_by") or []
    keys = (
        values.of_all(partition, scope, Use.GROUP_BY)
        | values.of_all([match.args.get("order")], scope, Use.SORT)
        | values.of_all(match.args.get("define") or (), scope, Use.FILTER)
    )
    shown = [measure.this for measure in match.args.get("measures") or ()]
    all_rows = match.text("rows").upper().startswith("ALL")
    columns = tuple(Column(output_name(it), values.of(it, scope)) for it in (shown if all_rows else partition + shown))
    made = Relation(columns, keys=rows.keys | keys)
    return (side_by_side([rows, made]) if all_rows else made).renamed(match.alias_column_names)


def _names(nodes: Iterable[exp.Expr]) -> list[str]:
    return [name.name for node in nodes for name in node.find_all(exp.Identifier, bfs=False)]


def _column_names(nodes: Iterable[exp.Expr]) -> list[str]:
    return [column.name for node in nodes for column in node.find_all(exp.Column)]
