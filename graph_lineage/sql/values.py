"""The origins of one expression's value."""

from collections.abc import Callable, Iterable, Iterator

from sqlglot import exp

from graph_lineage.sql.functions import aggregate_name, masks
from graph_lineage.sql.limits import Budget
from graph_lineage.sql.origins import NOTHING, Origin, Origins, Step, Use, through, together
from graph_lineage.sql.relations import Relation
from graph_lineage.sql.scopes import Scope

_TRANSPARENT = (exp.Alias, exp.Paren, exp.Ordered, exp.Where, exp.Having, exp.Qualify)
_INFLUENCES: dict[type[exp.Expr], dict[str, Use]] = {
    exp.Case: {"this": Use.CONDITIONAL},
    exp.If: {"this": Use.CONDITIONAL},
    exp.Nullif: {"expression": Use.CONDITIONAL},
    exp.Nvl2: {"this": Use.CONDITIONAL},
    exp.Filter: {"expression": Use.CONDITIONAL},
    exp.Window: {"partition_by": Use.WINDOW, "order": Use.WINDOW, "spec": Use.WINDOW},
    exp.Order: {"expressions": Use.SORT},
    exp.ArgMax: {"expression": Use.SORT},
    exp.ArgMin: {"expression": Use.SORT},
    exp.HavingMax: {"expression": Use.SORT},
}
_ORDERED_SET = (exp.PercentileCont, exp.PercentileDisc, exp.Mode)
# Words of the language that parse as column names.
_KEYWORDS = frozenset({"current_role", "current_user", "default", "rownum", "session_user", "sysdate", "systimestamp"})


def dotted_name(node: exp.Expr) -> list[str] | None:
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier):
        return [part.name for part in node.parts]
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        start = dotted_name(node.this.unnest())
        return [*start, node.expression.name] if start else None
    return None


def _is_keyword(node: exp.Expr) -> bool:
    return isinstance(node, exp.Column) and not node.table and not node.this.quoted and node.name.lower() in _KEYWORDS


def _operands(node: exp.Expr) -> Iterator[tuple[exp.Expr, Step]]:
    if isinstance(node, exp.WithinGroup) and isinstance(node.this, _ORDERED_SET):
        # What a percentile is ordered by is the value that it gives.
        step = Step(Use.AGGREGATION, aggregate=aggregate_name(node.this))
        yield from ((key, step) for key in node.expression.expressions)
        return
    aggregate = aggregate_name(node)
    use = Use.IDENTITY if isinstance(node, _TRANSPARENT) else Use.AGGREGATION if aggregate else Use.TRANSFORMATION
    step = Step(use, masks(node), aggregate)
    influences = _INFLUENCES.get(type(node), {})
    for operand in node.iter_expressions():
        influence = influences.get(operand.arg_key or "")
        yield operand, step if influence is None else Step(influence)


class Values:
    def __init__(self, query: Callable[[exp.Expr, Scope], Relation], budget: Budget) -> None:
        self._query = query
        self._budget = budget

    def of_all(self, nodes: Iterable[exp.Expr | None], scope: Scope, use: Use) -> Origins:
        return through(together(self.of(node, scope) for node in nodes if isinstance(node, exp.Expr)), use)

    def of(self, expression: exp.Expr, scope: Scope) -> Origins:
        found: set[Origin] = set()
        # A loop, because a chain of thousands of ORs is a tree of that depth.
        pending = [(expression, Step())]
        while pending:
            node, way = pending.pop()
            origins = self._leaf(node, scope)
            self._budget.spend(1 + len(origins or ()))
            if origins is not None:
                found |= through(origins, way)
                continue
            if isinstance(node, exp.Window):
                found |= through(scope.windows.get(node.alias.casefold(), NOTHING), way)
            pending += [(operand, way.after(step)) for operand, step in _operands(node)]
        return frozenset(found)

    def _leaf(self, node: exp.Expr, scope: Scope) -> Origins | None:
        if parts := dotted_name(node):
            return NOTHING if _is_keyword(node) else scope.resolve(parts)
        if isinstance(node, exp.Exists) and isinstance(node.this, exp.Query):
            return self._query(node.this, scope).keys
        if isinstance(node, exp.Query):
            rows = self._query(node, scope)
            return rows.origins | rows.keys
        if isinstance(node, exp.Column | exp.Star):
            # `count(*)` reads no column, while `hash(*)` and `to_json(t.*)` read them all.
            source = scope.source(node.table) if isinstance(node, exp.Column) else scope.rows
            return NOTHING if source is None or isinstance(node.parent, exp.Count) else source.origins
        return None
