"""What is known about SQL's functions: which aggregate, and which mask."""

from sqlglot import exp

from graph_lineage.model.aggregates import hides_values

# As OpenLineage's Spark integration has it, hashes and counts mask their input.
_MASKING = frozenset(
    {"approx_count_distinct", "count", "count_if", "crc32", "digest", "farm_fingerprint", "hash", "hashbytes", "mask"}
    | {"md5", "md5_digest", "sha", "sha1", "sha1_digest", "sha2", "sha2_digest", "sha224", "sha256", "sha512"}
    | {"xxhash64"}
)
_WITHOUT_HASH = ("bigquery", "mysql", "oracle", "postgres", "redshift", "sqlite", "trino", "tsql")
_LACKING = {"hash": _WITHOUT_HASH, "mask": (*_WITHOUT_HASH, "duckdb", "snowflake")}
# Where the parser's name is not the usual one.
_USUAL_NAMES: dict[type[exp.Expr], str] = {
    exp.ApproxDistinct: "approx_count_distinct",
    exp.ArgMax: "max_by",
    exp.ArgMin: "min_by",
    exp.BitwiseAndAgg: "bit_and",
    exp.BitwiseOrAgg: "bit_or",
    exp.BitwiseXorAgg: "bit_xor",
    exp.GroupConcat: "string_agg",
    exp.JSONArrayAgg: "json_agg",
    exp.JSONBObjectAgg: "jsonb_object_agg",
    exp.JSONObjectAgg: "json_object_agg",
    exp.LogicalAnd: "bool_and",
    exp.LogicalOr: "bool_or",
    exp.VariancePop: "var_pop",
}
# Aggregates that the parser takes for plain functions in some dialects.
_OTHER_AGGREGATES = frozenset(
    {"arbitrary", "collect_list", "collect_set", "json_group_array", "json_group_object", "jsonb_agg", "listagg"}
    | {"map_agg", "xmlagg"}
)
_NAMED_IN_TEXT = (exp.Anonymous, exp.AnonymousAggFunc, exp.ParameterizedAgg)
# The parser counts them among the aggregates, but each gives the value of one row.
_NOT_AGGREGATES = (exp.Lag, exp.Lead, exp.RegrValx, exp.RegrValy)


def function_name(node: exp.Expr) -> str:
    """In lower case, and empty for what is no function."""
    if isinstance(node, exp.CombinedAggFunc):
        return node.name.removesuffix("If").lower()
    if isinstance(node, _NAMED_IN_TEXT):
        return node.name.lower()
    return _USUAL_NAMES.get(type(node)) or (node.sql_name().lower() if isinstance(node, exp.Func) else "")


def aggregate_name(node: exp.Expr) -> str:
    """Empty unless it is known to aggregate: an unknown function may return its argument, so it only transforms."""
    name = function_name(node)
    if isinstance(node, exp.AggFunc):
        return "" if isinstance(node, _NOT_AGGREGATES) else name
    return name if _is_built_in(node) and (hides_values(name) or name in _OTHER_AGGREGATES) else ""


def masks(node: exp.Expr) -> bool:
    return function_name(node) in _MASKING and _is_built_in(node)


def is_lacking(call: exp.Expr, dialect: str) -> bool:
    """Whether the system has no function of this name, so that it is a user's."""
    return dialect in _LACKING.get(function_name(call), ())


def _is_built_in(call: exp.Expr) -> bool:
    """With a schema other than PostgreSQL's own before it, the name is that of a user's function."""
    if not (isinstance(call.parent, exp.Dot) and call.arg_key == "expression"):
        return True
    return call.parent.text("this").lower() == "pg_catalog"
