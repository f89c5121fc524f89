"""How each operand of an expression takes part in its value."""

from collections.abc import Iterator

from sqlglot import exp

from graph_lineage.sql.functions import aggregate_name, function_name, is_lacking, masks
from graph_lineage.sql.keywords import dialect_of
from graph_lineage.sql.origins import Step, Use

_TRANSPARENT = (
    exp.Alias,
    exp.Paren,
    exp.Ordered,
    exp.Where,
    exp.Having,
    exp.Qualify,
    exp.TeradataNamed,
    exp.TeradataTitle,
)
# They pick or collect whole values, so that a struct keeps its members.
_KEEP_MEMBERS = (
    *(exp.Array, exp.ArrayAgg, exp.ArrayConcat, exp.ArrayConcatAgg, exp.ArrayUniqueAgg, exp.Bracket, exp.Explode),
    *(exp.AnyValue, exp.ArgMax, exp.ArgMin, exp.First, exp.FirstValue, exp.Last, exp.LastValue, exp.Lag, exp.Lead),
    *(exp.Min, exp.Max, exp.Case, exp.Coalesce, exp.If),
    *(exp.Distinct, exp.Filter, exp.HavingMax, exp.IgnoreNulls, exp.Kwarg, exp.Limit, exp.Order, exp.Window),
)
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
_ORDERED_SET = (exp.PercentileCont, exp.PercentileDisc, exp.Mode, exp.Median)


def operands(node: exp.Expr) -> Iterator[tuple[exp.Expr, Step]]:
    if isinstance(node, exp.WithinGroup) and isinstance(node.this, _ORDERED_SET):
        # What a percentile is ordered by is the value that it gives.
        step = Step(Use.AGGREGATION, aggregate=aggregate_name(node.this))
        yield from ((key, step) for key in node.expression.expressions)
        yield node.this, Step(Use.CONDITIONAL)
        return
    aggregate = aggregate_name(node)
    use = Use.IDENTITY if isinstance(node, _TRANSPARENT) else Use.AGGREGATION if aggregate else Use.TRANSFORMATION
    masked = masks(node) and not is_lacking(node, dialect_of(node))
    step = Step(use, masked, aggregate, isinstance(node, _KEEP_MEMBERS))
    influences, conditions = _INFLUENCES.get(type(node), {}), _conditions(node)
    for operand in node.iter_expressions():
        influence = Use.CONDITIONAL if operand.index in conditions else influences.get(operand.arg_key or "")
        yield operand, step if influence is None else Step(influence)


def _conditions(call: exp.Expr) -> set[int]:
    """The positions of the arguments that only choose among the others."""
    name, count = function_name(call), len(call.expressions)
    if name == "decode_case" or (name == "decode" and count > 2):
        return {0, *range(1, count - 1, 2)}
    if name in ("iff", "iif", "multiif"):
        return set(range(0, count - 1, 2))
    if isinstance(call, exp.CombinedAggFunc) and call.name.endswith("If") and count > 1:
        return {count - 1}
    return set()
