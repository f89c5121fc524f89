"""One query or change as sqlglot's syntax tree."""

from sqlglot import exp
from sqlglot.errors import ParseError

from graph_lineage.sql.keywords import note_dialect
from graph_lineage.sql.limits import MAX_SYNTAX_NODES, OverLimit
from graph_lineage.sql.outline import Statement
from graph_lineage.sql.rewrites import rewritten
from graph_lineage.sql.unseen import has_template, note_template

_UNIT_FIRST = frozenset({"date_add", "date_diff", "dateadd", "datediff", "timeadd", "timestampadd", "timestampdiff"})
_UNITS = frozenset({"year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "dd", "mm"})
_UNDERSTOOD = (
    exp.Query,
    exp.Values,
    exp.Pivot,
    exp.Table,
    exp.Insert,
    exp.MultitableInserts,
    exp.Update,
    exp.Merge,
    exp.Delete,
)


class NotUnderstood(Exception):
    pass


def tree_of(statement: Statement) -> exp.Expr:
    statement = rewritten(statement)
    statement = statement.inside() if statement.inside().verb in ("pivot", "unpivot") else statement
    try:
        tree, *_ = statement.dialect.parser(max_nodes=MAX_SYNTAX_NODES).parse(statement.tokens, statement.source)
    except ParseError as error:
        if "Maximum number of AST nodes" in str(error):
            raise OverLimit(f"a statement has more than {MAX_SYNTAX_NODES:,} syntax nodes") from None
        raise NotUnderstood from None
    if not isinstance(tree, _UNDERSTOOD) or _lacks_a_target(tree) or _takes_a_unit_for_a_column(tree):
        raise NotUnderstood
    for stream in list(tree.find_all(exp.Stream)):
        stream.replace(stream.this)
    note_dialect(tree, statement.dialect)
    if has_template(statement):
        note_template(tree)
    _settle_table_names(tree, statement)
    return tree


def _lacks_a_target(tree: exp.Expr) -> bool:
    clauses = (each for each in tree.find_all(exp.Insert, exp.Into) if not isinstance(each.parent, exp.When))
    targets = (each.this.this if isinstance(each.this, exp.Schema) else each.this for each in clauses)
    return not all(isinstance(target, exp.Table) for target in targets)


def _takes_a_unit_for_a_column(tree: exp.Expr) -> bool:
    """`DATEDIFF(minute, a, b)` parses in every dialect, but in some as the difference of `minute` and `a`."""
    for call in tree.find_all(exp.DateDiff, exp.DateAdd, exp.TimestampDiff, exp.Anonymous):
        if isinstance(call, exp.Anonymous):
            first = call.expressions[0] if call.name.lower() in _UNIT_FIRST and len(call.expressions) == 3 else None
        else:
            first = call.this if call.args.get("unit") and call.text("unit").lower() not in _UNITS else None
        if isinstance(first, exp.Column) and not first.table and first.name.lower() in _UNITS:
            return True
    return False


def _settle_table_names(tree: exp.Expr, statement: Statement) -> None:
    """As the database stores them: in its letter case, with the `#` of a temporary table, and without a link."""
    for part in tree.find_all(exp.Identifier):
        if part.args.get("temporary") or part.args.get("global_"):
            part.set("this", ("#" if part.args.get("temporary") else "##") + part.name)
    for node in tree.find_all(exp.Table):
        parts = [part for part in node.parts if isinstance(part, exp.Identifier) and not part.quoted]
        for part in parts:
            statement.dialect.normalize_identifier(part)
        if isinstance(node.this, exp.Var) and node.name.startswith("@"):
            node.set("this", exp.to_identifier(node.name[1:]))
        elif any("@" in part.name[1:] for part in parts):
            name = ".".join(part.name for part in node.parts).partition("@")[0]
            for key, value in (("this", exp.to_identifier(name)), ("db", None), ("catalog", None)):
                node.set(key, value)
