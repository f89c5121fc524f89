"""Variables, records and cursors. Each is kept as a temporary table, so that columns pass through it as through one."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from sqlglot import exp

from graph_lineage.sql.outline import NAME, QUERY_START, WORD, Statement
from graph_lineage.sql.relations import Relation
from graph_lineage.sql.tables import TableName, table_name, table_node
from graph_lineage.sql.unseen import RUNS_A_STRING

_VARIABLE = r"(?:[@:$] )?[\w`][^ ]* "
_TARGETS = rf"{_VARIABLE}(?:\. \w+ )?(?:, {_VARIABLE}(?:\. \w+ )?)*"
_CURSORS = (
    rf"(?:declare |let )?cursor (?P<name>{_VARIABLE}){WORD}*?(?:is|for) ",
    rf"(?:declare |let )?(?P<name>{_VARIABLE})(?:\w+ ){{0,3}}cursor {WORD}*?(?:is|for) ",
    rf"open (?P<name>{_VARIABLE})(?:no )?(?:scroll )?for ",
    rf"set (?P<name>{_VARIABLE})= cursor {WORD}*?for ",
    rf"for(?:each)? (?P<name>{_TARGETS})(?:in|as) (?:reverse |array |\w+ cursor for )?",
)
_DECLARED = rf"(?:(?:in|out|inout) )*(?P<name>{_VARIABLE})(?:{WORD}*?(?::=|=|default) |.*)"
_ASSIGNED = rf"(?P<name>\(\) |{_VARIABLE})(?:\(\) )?(?:\. (?P<member>{WORD}))?(?P<operator>[-+*/] )?(?::=|=) "


class Assignment(NamedTuple):
    variables: tuple[str, ...]
    """One takes the whole row, and several take a column each."""
    value: Statement
    """A query or an expression. Empty if there is none."""
    bare: bool = False
    """It declares a variable that statements name without a sign such as `@`."""
    adds: bool = False
    """Some of the earlier value stays."""
    member: str = ""


def variable_name(tokens: Statement) -> str:
    return tokens.tokens[tokens.words[0] in ("@", ":", "$")].text.lstrip("@").casefold()


def variable_table(name: str) -> TableName:
    return (f"@{name.casefold()}",)


def _names(targets: Statement) -> tuple[str, ...]:
    return tuple(map(variable_name, targets.inside().items()))


def assignments(statement: Statement) -> list[Assignment] | None:
    """None if the statement is of another kind."""
    verb = statement.verb
    if statement.declares or verb in ("declare", "let", "open", "set", "for", "foreach"):
        for pattern in _CURSORS:
            if found := statement.match(pattern):
                return [Assignment(_names(found["name"]), found["rest"], bare=True)]
    if statement.declares or verb in ("declare", "let"):
        return list(_declarations(statement if statement.declares else statement[1:]))
    fetch = rf"fetch {WORD}*?(?P<cursor>{_VARIABLE})(?:bulk collect )?into (?P<names>{_TARGETS})"
    if verb == "fetch" and (found := statement.match(fetch)):
        return [Assignment(_names(found["names"]), found["cursor"], adds="." in found["names"].words)]
    if found := statement.match(rf"set (?:(?:var|variable) )?(?={_ASSIGNED})"):
        return [each for item in found["rest"].items() for each in _assigned(item)]
    return _assigned(statement) if verb not in ("select", "update", "(") and statement.match(_ASSIGNED) else None


def _assigned(item: Statement) -> list[Assignment]:
    if not (found := item.match(_ASSIGNED)):
        return []
    member = found["member"].tokens[0].text if found["member"] else ""
    return [Assignment(_names(found["name"]), found["rest"], adds=bool(member or found["operator"]), member=member)]


def _declarations(statement: Statement) -> Iterator[Assignment]:
    sharing: list[str] = []
    for item in statement.items():
        if found := item.match(_DECLARED):
            sharing.append(variable_name(found["name"]))
            if len(item.words) > 1 or len(item.words) == len(statement.words):
                yield from (Assignment((name,), found["rest"], bare=item.verb != "@") for name in sharing)
                sharing = []


def selected_into(statement: Statement, known: Collection[str]) -> Assignment | None:
    """`SELECT a INTO x` makes a table, unless `x` is a variable."""
    into = rf"(?P<query>(?:select|sel|with) (?:(?!insert |merge |update |delete ){WORD})*?)"
    found = statement.match(rf"{into}(?:bulk collect )?into (?!outfile |dumpfile )(?:strict )?(?P<names>{_TARGETS})")
    if not found:
        return None
    names = _names(found["names"])
    if found["names"].verb in ("@", ":") or names[0] in known or statement.is_in("oracle", "mysql", "snowflake"):
        query = statement.rewritten(f"{found['query']} {found['rest']}")
        return Assignment(names, query, adds="." in found["names"].words)
    return None


def query_of(assignment: Assignment, known: Collection[str]) -> str:
    """SQL that gives the value, or none if no column can be in it."""
    value = assignment.value
    if (found := value.match(rf"(?P<name>{_VARIABLE})(?:\(\) )?$")) and not assignment.member:
        name = variable_name(found["name"])
        if name in known:
            return f"SELECT * FROM {table_node(variable_table(name)).sql(value.dialect)}"
    if value.inside().match(rf"(?!\(\) ){QUERY_START}|\(\) (?:union|except|intersect) ") and not assignment.member:
        return str(value.inside())
    words = {token.text.casefold() for token in value.tokens}
    if value.match(rf"{NAME}$|.*\. \. ") and value.verb not in known:
        return ""
    if "select" not in words and words.isdisjoint(known) and not any(map(RUNS_A_STRING.fullmatch, value.words)):
        return ""
    if assignment.member:
        return f"SELECT {value} AS {assignment.member}"
    return f"SELECT {value.inside() if len(assignment.variables) > 1 else value}"


def assigned_in(select: exp.Expr) -> tuple[str, ...]:
    """The variables of `SELECT @a = x, @b = y`, which is left as `SELECT x, y`."""
    items = select.expressions if isinstance(select, exp.Select) else []
    if not all(isinstance(it, exp.EQ | exp.PropertyEQ) and isinstance(it.this, exp.Parameter) for it in items):
        return ()
    names = tuple(item.this.name.casefold() for item in items)
    for item in list(items):
        item.replace(item.expression)
    return names


def bind(
    statement: exp.Expr, known: Collection[str], bare: Collection[str], read: Callable[[TableName], Relation]
) -> None:
    """Puts a subquery in the place of each variable. A table's column or alias of the same name comes first."""
    tables = list(statement.find_all(exp.Table))
    aliases = {node.alias_or_name.casefold() for node in (*tables, *statement.find_all(exp.Subquery))}
    relations = [read(name) for name in {table_name(table) for table in tables} if not name[0].startswith("@")]
    for node in list(statement.find_all(exp.Parameter, exp.Placeholder, exp.Column, exp.Anonymous)):
        name, member, whole = node.name.casefold(), "", node
        if isinstance(node, exp.Column) and node.table:
            name, member = node.table.casefold(), node.name
        elif name == "getvariable" and node.expressions:
            name = node.expressions[0].name.casefold()
        elif isinstance(node.parent, exp.Dot) and node.arg_key == "this":
            member, whole = node.parent.name, node.parent
        if name not in known or isinstance(node.parent, exp.Table) or _is_target(whole):
            continue
        if isinstance(node, exp.Column | exp.Anonymous) and node.name.casefold() != "getvariable":
            taken = name in aliases if member else any(rows.listed(name) is not None for rows in relations)
            if taken or name not in bare:
                continue
        column = exp.column(member) if member not in ("", "*") else exp.Star()
        value = exp.Subquery(
            this=exp.Select(expressions=[column], from_=exp.From(this=table_node(variable_table(name))))
        )
        selected = isinstance(whole.parent, exp.Select) and whole.arg_key == "expressions"
        whole.replace(exp.Alias(this=value, alias=exp.to_identifier(member or name)) if selected else value)


def _is_target(node: exp.Expr) -> bool:
    """A column that is being written."""
    node = node.parent if isinstance(node.parent, exp.Tuple) else node
    if isinstance(node.parent, exp.EQ) and node.arg_key == "this":
        return isinstance(node.parent.parent, exp.Update | exp.OnConflict)
    return isinstance(node.parent, exp.Insert) and node.arg_key == "this"
