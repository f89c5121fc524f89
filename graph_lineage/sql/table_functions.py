"""Functions that give rows: UNNEST, EXPLODE, FLATTEN, JSON_TABLE and the like."""

from collections.abc import Sequence

from sqlglot import exp

from graph_lineage.sql.functions import function_name
from graph_lineage.sql.keywords import dialect_of
from graph_lineage.sql.origins import Origins, Use, through, together, unknown
from graph_lineage.sql.relations import Chance, Column, Relation, made_of, side_by_side, unpacked
from graph_lineage.sql.scopes import Scope
from graph_lineage.sql.structs import ANY_MEMBERS, elements, member_names
from graph_lineage.sql.values import Values

# What each calls its columns when the query does not say. With none, its one column is named as the table is.
_COLUMNS = {
    name: tuple(columns.split())
    for names, columns in {
        "explode explode_outer": "col",
        "posexplode posexplode_outer": "pos col",
        "flatten": "seq key path index value this",
        "split_to_table strtok_split_to_table": "seq index value",
        "json_each json_each_text jsonb_each jsonb_each_text each": "key value",
        "json_tree openjson open_j_s_o_n": "key value type",
        "json_array_elements json_array_elements_text jsonb_array_elements jsonb_array_elements_text": "value",
        "string_split split nodes": "value",
        "table": "column_value",
        "unnest generate_series exploding_generate_series generate_subscripts generator range": "",
        "numbers": "number",
        "json_object_keys jsonb_object_keys jsonb_path_query regexp_matches regexp_split_to_table string_to_table": "",
        "json_tuple parse_url_tuple json_to_record json_to_recordset jsonb_to_record jsonb_to_recordset": "",
        "inline inline_outer": "",
    }.items()
    for name in names.split()
}
# Their names for a map, or in another dialect.
_OTHER_COLUMNS = {
    **dict.fromkeys(("explode", "explode_outer", "posexplode", "posexplode_outer"), ("key", "value")),
    **dict.fromkeys(("json_each", "json_tree"), ("type", "atom", "fullkey")),
    **dict.fromkeys(("generate_series", "exploding_generate_series"), ("generate_series",)),
    "range": ("range",),
}
_SERIES_COLUMNS = {"tsql": ("value",), "sqlite": ("value",), "spark": ("id",), "databricks": ("id",)}
_DEFINITIONS = (exp.JSONColumnDef, exp.OpenJSONColumnDef, exp.ColumnDef)


def generated(call: exp.Expr, names: Sequence[str], alias: str, scope: Scope, values: Values) -> Relation:
    """The rows of `call AS alias (names)`. Other names by which its value is known go into the scope."""
    if function_name(call) == "table" and isinstance(inner := next(iter(call.expressions), None), exp.Anonymous):
        call = inner
    if isinstance(call, exp.Stack):
        return _stack(call, names, scope, values)
    if isinstance(call, exp.Unnest):
        return _unnest(call, names, alias, scope, values)
    name = "flatten" if isinstance(call, exp.Explode) and _is_flatten(call) else function_name(call)
    inputs = call.parent if isinstance(call.parent, exp.Dot) else call
    inputs = call.this if isinstance(call, exp.Inline | exp.Posexplode) else inputs
    value = elements(values.of(inputs, scope))
    flat = through(value, Use.TRANSFORMATION)
    if defined := [it.name for it in call.find_all(*_DEFINITIONS, bfs=False) if it.name]:
        return _all_from(flat, defined).renamed(names)
    if name not in _COLUMNS:
        flat |= unknown(f"the table function {name or call.name} is not read")
        return _all_from(flat, names) if names else made_of(flat)
    if isinstance(call, exp.Inline) or (name == "explode" and dialect_of(call) == "duckdb" and member_names(value)):
        return _spread(value, names) if names else _members(value)
    usual = _COLUMNS[name] or _SERIES_COLUMNS.get(dialect_of(call)) or (alias or name,)
    if not names:
        others = (*_OTHER_COLUMNS.get(name, ()), *([alias.casefold()] if len(usual) == 1 else []))
        scope.aliases.update(dict.fromkeys(others, value))
    names = [*names, *usual[len(names) :]]
    if isinstance(call, exp.Posexplode):
        return side_by_side([_all_from(flat, names[:1]), _spread(value, names[1:])])
    return _spread(value, names) if name.startswith("explode") else _all_from(flat, names)


def _is_flatten(call: exp.Explode) -> bool:
    return isinstance(call.this, exp.Kwarg) or isinstance(call.parent, exp.TableFromRows)


def _unnest(call: exp.Unnest, names: Sequence[str], alias: str, scope: Scope, values: Values) -> Relation:
    arrays = [elements(values.of(array, scope)) for array in call.expressions]
    value = together(arrays)
    if len(arrays) > 1 and len(names) in (0, len(arrays)):
        rows = Relation(tuple(map(Column, names or ["unnest"] * len(arrays), arrays)))
    elif alias and names:
        rows = _spread(value, names) if len(arrays) == 1 else _all_from(value, names)
    elif alias:
        scope.aliases.update(dict.fromkeys((alias.casefold(), "unnest"), value))
        rows = unpacked(value) if member_names(value) else _all_from(value, [alias])
    else:
        # As in BigQuery: the name is that of the element, and a struct's members need no name before them.
        scope.aliases[names[0].casefold() if names else "unnest"] = value
        rows = _members(value, names)
    if offset := call.args.get("offset"):
        name = offset.name if isinstance(offset, exp.Expr) else "ordinality"
        rows = side_by_side([rows, _all_from(through(value, Use.TRANSFORMATION), [name])])
    return rows


def _members(value: Origins, names: Sequence[str] = ()) -> Relation:
    """The members of an element, or else the element under its name."""
    if member_names(value):
        return unpacked(value)
    if names:
        return _all_from(value, names)
    has_schema = not any(origin.members == ANY_MEMBERS for origin in value)
    return made_of(value, Chance.POSSIBLE if has_schema else Chance.LIKELY)


def _spread(value: Origins, names: Sequence[str]) -> Relation:
    """Several names for one element are those of its members."""
    return unpacked(value).renamed(names) if len(member_names(value)) == len(names) > 1 else _all_from(value, names)


def _all_from(value: Origins, names: Sequence[str]) -> Relation:
    return Relation(tuple(Column(name, value) for name in names))


def _stack(call: exp.Stack, names: Sequence[str], scope: Scope, values: Values) -> Relation:
    """`stack(2, a, b, c, d)` gives the rows `a, b` and `c, d`."""
    cells, height = call.expressions, int(call.this.name) if call.this.is_int else 1
    width = len(names) or -(-len(cells) // max(height, 1))
    columns = (Column(f"col{at}", values.of_all(cells[at::width], scope, Use.TRANSFORMATION)) for at in range(width))
    return Relation(tuple(columns)).renamed(names)
