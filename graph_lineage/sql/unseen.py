"""Parts of a statement that parse as constants and stand for more SQL: templates, and functions that run a string."""

import re

from sqlglot import exp

from graph_lineage.model import reasons
from graph_lineage.sql.outline import Statement

RUNS_A_STRING = re.compile(
    r"(?:query|cursor|table|schema|database)_to_xml(?:_and_xmlschema)?|dblink(?:_fetch|_get_result|_exec)?"
    r"|crosstab\d?|connectby|ts_stat|open(?:query|rowset|datasource)|external_query|remote_query|query(?:_table)?"
    r"|(?:postgres|mysql|sqlite)_query|json_execute_serialized_sql|result_scan|to_query|getxml(?:type)?|eval"
    r"|(?:dict|join)get\w*"
)
_TEMPLATE = re.compile(
    r"[$#] ?\{ |\{ [{%] |\{ (?:\w+ (?:\. \w+ )*)?\} |\{ \w+ : identifier \} |\$ \( \w+ \) |(?:select|,) : ` "
)
# In a row pattern `a{2}` repeats, and where objects are written in braces `{}` is an empty one.
_REPETITION = re.compile(r"\{ \d+ \} ")


def has_template(statement: Statement) -> bool:
    """Such as `${x}`, `{{ x }}`, `{x}`, sqlcmd's `$(x)` and psql's `:"x"`. A bound parameter is only a value."""
    words = "".join(f"{word} " for word in statement.words)
    if "match_recognize" in statement.words:
        words = _REPETITION.sub("", words)
    return bool(_TEMPLATE.search(words.replace("{ } ", "") if statement.is_in("snowflake", "duckdb") else words))


def starts_with_template(statement: Statement) -> bool:
    return bool(statement.match(r"(?:[$#] ?)?\{ |\$ \(\) "))


def note_template(tree: exp.Expr) -> None:
    """On its queries too, since a statement may be taken apart."""
    for node in (tree, *tree.find_all(exp.Query)):
        node.meta["template"] = True


def unseen_in(tree: exp.Expr) -> list[str]:
    """Why the statement may read more than it names."""
    found = [reasons.TEMPLATE] if any(it.meta.get("template") for it in (tree, *tree.find_all(exp.Query))) else []
    if any(map(_runs_a_string, tree.find_all(exp.Anonymous))):
        found.append(reasons.SQL_IN_A_STRING)
    return found


def _runs_a_string(call: exp.Anonymous) -> bool:
    name = call.name.lower()
    is_xml_method = name == "query" and isinstance(call.parent, exp.Dot)
    return bool(RUNS_A_STRING.fullmatch(name)) and not is_xml_method
