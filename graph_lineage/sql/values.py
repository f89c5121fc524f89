"""The origins of one expression's value."""

from collections.abc import Callable, Iterable

from sqlglot import exp

from graph_lineage.sql.functions import function_name
from graph_lineage.sql.keywords import dialect_of, is_date_part, is_keyword
from graph_lineage.sql.limits import Budget
from graph_lineage.sql.operands import operands
from graph_lineage.sql.origins import NOTHING, Origin, Origins, Step, Use, through, together, unknown
from graph_lineage.sql.relations import Column, Relation, side_by_side
from graph_lineage.sql.scopes import Scope
from graph_lineage.sql.stars import expanded, is_star
from graph_lineage.sql.structs import elements, member, packed

_XML_METHODS = frozenset({"exist", "nodes", "query", "value"})
_SYSTEM_SCHEMAS = frozenset({"main", "pg_catalog", "system"})
_TAKE_ROWS = frozenset({"json_agg", "jsonb_agg", "row_to_json", "to_json", "to_jsonb", "json_format", "array_agg"})


def dotted_name(node: exp.Expr) -> list[str] | None:
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier):
        return [part.name for part in node.parts]
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        start = dotted_name(node.this.unnest())
        return [*start, node.expression.name] if start else None
    return None


def output_name(item: exp.Expr) -> str:
    if isinstance(item, exp.Alias):
        return item.alias
    if isinstance(item, exp.PropertyEQ):
        return item.name
    last = item
    while isinstance(last, exp.Binary):
        last = last.expression
    if isinstance(last, exp.TeradataNamed):
        return last.alias
    while isinstance(item, exp.Cast | exp.Paren | exp.Collate | exp.FormatPhrase | exp.TeradataTitle):
        item = item.this
    if isinstance(item, exp.Dot) and isinstance(item.expression, exp.Identifier):
        return item.name
    if isinstance(item, exp.Subquery) and isinstance(item.this, exp.Select) and len(item.this.expressions) == 1:
        return output_name(item.this.expressions[0])
    return (dotted_name(item) or [""])[-1]


class Values:
    def __init__(self, query: Callable[[exp.Expr, Scope], Relation], budget: Budget) -> None:
        self._query = query
        self._budget = budget
        self.named: set[Origin] = set()
        """What every name has stood for, whether or not it reaches a result."""

    def of_all(self, nodes: Iterable[exp.Expr | None], scope: Scope, use: Use) -> Origins:
        return through(together(self.of(node, scope) for node in nodes if isinstance(node, exp.Expr)), use)

    def of(self, expression: exp.Expr, scope: Scope) -> Origins:
        found: set[Origin] = set()
        # A loop, because a chain of thousands of ORs is a tree of that depth.
        pending = [(expression, Step())]
        while pending:
            node, way = pending.pop()
            origins = self._whole(node, scope)
            self._budget.spend(1 + len(origins or ()))
            if origins is not None:
                found |= through(origins, way)
                continue
            if isinstance(node, exp.Window) and (window := scope.windows.get(node.alias.casefold())):
                pending.append((window, way))
            pending += [(operand, way.after(step)) for operand, step in operands(node)]
        return frozenset(found)

    def _whole(self, node: exp.Expr, scope: Scope) -> Origins | None:
        """None where the value is simply made of the node's operands."""
        if (named := self._name(node, scope)) is not None:
            self.named |= named
            return named
        if is_star(node):
            # `count(*)` reads no column, while `hash(*)` and `to_json(t.*)` read them all.
            return NOTHING if isinstance(node.parent, exp.Count) else _row(expanded(node, scope, self.of))
        if isinstance(node, exp.Exists) and isinstance(node.this, exp.Query):
            return self._query(node.this, scope).keys
        if isinstance(node, exp.Query):
            rows = self._query(node, scope)
            return (_row(rows) if node.unnest().text("kind") == "STRUCT" else rows.origins) | rows.keys
        if isinstance(node, exp.Struct) or (isinstance(node, exp.Tuple) and isinstance(node.parent, exp.Array)):
            return self._struct(node, scope)
        if isinstance(node, exp.Dot | exp.StructExtract) and isinstance(node.expression, exp.Identifier | exp.Literal):
            return member(self.of(node.this, scope), node.expression.name)
        if isinstance(node, exp.Bracket) and len(node.expressions) == 1 and node.expressions[0].is_string:
            return member(elements(self.of(node.this, scope)), node.expressions[0].name)
        if isinstance(node, exp.Comprehension):
            inner = scope.inner()
            element = elements(self.of(node.args["iterator"], scope))
            inner.add("", Relation().renamed([node.text("position")]))
            inner.add("", Relation((Column(node.expression.name, element),)))
            condition = self.of_all([node.args.get("condition")], inner, Use.CONDITIONAL)
            return self.of_all([node.this], inner, Use.TRANSFORMATION) | condition
        return NOTHING if isinstance(node, exp.NextValueFor) else None

    def _name(self, node: exp.Expr, scope: Scope) -> Origins | None:
        if parts := dotted_name(node):
            return self._column(node, parts, scope)
        if (position := _position(node)) is not None:
            return ((scope.source(node.table) if isinstance(node, exp.Column) else None) or scope.rows).at(position)
        if isinstance(node, exp.Parameter | exp.Placeholder):
            return NOTHING
        if isinstance(node, exp.DynamicIdentifier):
            return scope.resolve(node.name.split(".")) if node.this.is_string else unknown("a variable names a column")
        if isinstance(node.parent, exp.Dot) and node.arg_key == "this" and isinstance(node.parent.expression, exp.Func):
            return _receiver(node, node.parent.expression, scope)
        return None

    def _column(self, node: exp.Expr, parts: list[str], scope: Scope) -> Origins:
        name = parts[0].casefold()
        if isinstance(node, exp.Column) and is_keyword(node, scope):
            # `date_trunc(x, month)`, read in a dialect that has the unit first, has the column as its unit.
            unit = node.parent.text("unit") if node.parent and node.arg_key == "this" else ""
            return (unit and not is_date_part(unit) and scope.listed(unit)) or NOTHING
        if scope.listed(parts[0]) is None and (len(parts) == 1 or scope.source(name) is None):
            if owner := next((each for each in scope.outwards() if name in each.macros), None):
                # It is out of reach while it is read: `lower(x) AS x` means another `x`.
                macro = owner.macros.pop(name)
                origins = self.of(macro, scope)
                owner.macros[name] = macro
                return member(origins, *parts[1:])
            if (row := scope.source(name)) and not row.positions_known and _takes_rows(node):
                return _row(row)
        return scope.resolve(parts)

    def _struct(self, struct: exp.Expr, scope: Scope) -> Origins:
        if any(map(is_star, struct.expressions)):
            rows = [
                expanded(it, scope, self.of) if is_star(it) else Relation((self._member(it, scope),))
                for it in struct.expressions
            ]
            return _row(side_by_side(rows))
        columns = Relation(tuple(self._member(item, scope) for item in struct.expressions))
        # The first struct of an array names the members of all.
        first = struct.parent.expressions[0] if isinstance(struct.parent, exp.Array) else struct
        return _row(columns.renamed([output_name(item) for item in first.expressions[: len(columns.columns)]]))

    def _member(self, item: exp.Expr, scope: Scope) -> Column:
        if not isinstance(item, exp.PropertyEQ):
            return Column(output_name(item), self.of(item, scope))
        return Column(item.name, self.of(item.expression, scope) | self.of(item.this, scope))


def _row(rows: Relation) -> Origins:
    """A whole row as one value."""
    return packed(rows.columns) | rows.unexpanded


def _receiver(node: exp.Expr, call: exp.Expr, scope: Scope) -> Origins | None:
    """`x.upper()` calls a method of a column, and `dbo.f()` a function in a schema."""
    if not all(isinstance(part, exp.Dot | exp.Identifier) for part in node.walk()):
        return None
    parts = [part.name for part in node.find_all(exp.Identifier, bfs=False)]
    is_column = scope.listed(parts[0]) is not None or (len(parts) > 1 and scope.source(parts[0]))
    is_method = function_name(call) in _XML_METHODS or (
        dialect_of(node) == "duckdb" and _is_chained(parts, call, scope)
    )
    return scope.resolve(parts) if is_column or is_method else NOTHING


def _is_chained(receiver: list[str], call: exp.Expr, scope: Scope) -> bool:
    """A built-in function is in no schema of the user's, so what stands before it is a column, even a missing one."""
    is_built_in = function_name(call).upper() in exp.FUNCTION_BY_NAME
    return bool(scope.column(receiver[0])) or (is_built_in and receiver[-1].lower() not in _SYSTEM_SCHEMAS)


def _takes_rows(node: exp.Expr) -> bool:
    call = node.find_ancestor(exp.Func)
    return call is not None and function_name(call) in _TAKE_ROWS


def _position(node: exp.Expr) -> int | None:
    """Of Snowflake's `$2` or `t.$2`, and DuckDB's `#2`. Elsewhere `$2` is a parameter."""
    place = node.this if isinstance(node, exp.Column) else node
    if not isinstance(place, exp.Parameter | exp.PositionalColumn) or not place.name.isdecimal():
        return None
    is_column = place is not node or isinstance(place, exp.PositionalColumn) or dialect_of(node) == "snowflake"
    return int(place.name) if is_column else None
