"""Forms that sqlglot does not parse, put as forms with the same lineage that it does."""

import re

from graph_lineage.sql.outline import NAME, QUERY_START, WORD, Statement

_ANY = rf"{WORD}*?"
_MODIFIER = r"(?:low_priority|high_priority|delayed|quick|ignore|or \w+|top \(\)(?: percent)?) "
_ALIAS = r"(?:as )?(?!(?:select|values|with|partition|table|set|default|by|format|settings|replace) )\w+ "

# Each pattern is matched at the start of the outline, and `rest` is what follows it.
_RULES = (
    (rf"(?:lock(?:ing)? {_ANY}(?:for|in) (?:access|read) (?:mode )?)+", "{rest}"),
    (rf"(?:replace|upsert|ins) (?:{_MODIFIER})*(?:into )?", "INSERT INTO {rest}"),
    (rf"(?P<verb>insert|update|delete|merge) (?:{_MODIFIER})+", "{verb} {rest}"),
    (rf"(?P<before>(?:insert|update|merge|delete) {_ANY})(?:log errors |option \(\) $).*", "{before}"),
    (rf"(?P<before>(?:insert|merge) {_ANY})overriding \w+ value ", "{before} {rest}"),
    (rf"(?P<before>insert (?:into )?{NAME})with \(\) ", "{before} {rest}"),
    (rf"(?P<before>insert into {NAME}(?:\(\) )?)settings {_ANY}(?={QUERY_START})", "{before} {rest}"),
    (rf"(?P<before>insert into {_ANY})(?:replace using \(\) |with schema evolution )", "{before} {rest}"),
    (rf"(?P<before>(?:with|insert) {_ANY}partition \(\) )if not exists ", "{before} {rest}"),
    (r"(?P<verb>merge|insert) with schema evolution ", "{verb} {rest}"),
    (
        rf"upd(?:ate)? (?P<table>{NAME}(?:{_ALIAS})?)from (?P<sources>{_ANY})set (?P<values>{_ANY})(?=where |$)",
        "UPDATE {table} SET {values} FROM {sources} {rest}",
    ),
    (r"(?P<before>(?:update|upd|delete|del) .*)all $", "{before}"),
    (rf"delete from (?P<table>{NAME})from ", "DELETE {table} FROM {rest}"),
    (
        rf"alter table (?P<table>{NAME})(?:on cluster {WORD})?update (?P<set>{_ANY})(?:settings |$)",
        "UPDATE {table} SET {set}",
    ),
    (r"update (?P<query>\(\) )(?P<alias>\w+ )?set ", "WITH _changed AS {query} UPDATE _changed {alias} SET {rest}"),
    (rf"(?P<before>merge {_ANY})remove duplicates $", "{before} WHEN NOT MATCHED THEN INSERT ROW"),
    (rf"(?P<before>merge {_ANY})delete where {_ANY}(?=when not |$)", "{before} {rest}"),
    (rf"(?P<before>merge {_ANY}then insert )by name (?:\* )?", "{before} * {rest}"),
)
_ALIASED_INSERT = (
    rf"(?P<before>insert into (?!table ){NAME}){_ALIAS}(?P<columns>\(\) )?(?={QUERY_START})(?!.* conflict )"
)
_COMPOUND = re.compile(r"((?:[\w@#]+|\[[^\]]+\])(?:\.(?:\w+|\[[^\]]+\]))?)\s*([-+*/%&|^])=")
_TWO_STATEMENTS = rf"(?P<first>upd(?:ate)? {_ANY})else (?=ins(?:ert)? )"


def rewritten(statement: Statement) -> Statement:
    for pattern, template in _RULES:
        if found := statement.match(pattern):
            statement = statement.rewritten(template.format_map(found))
    if found := statement.match(_ALIASED_INSERT):
        names = ", ".join(str(item[-1:]) for item in found["columns"].inside().items())
        statement = statement.rewritten(f"{found['before']} {names and f'({names})'} {found['rest']}")
    if re.search(r" [-+*/%&|^] = ", statement.outline) and statement.is_in("tsql"):
        statement = statement.rewritten(_COMPOUND.sub(r"\1 = \1 \2", str(statement)))
    return statement


def halves(statement: Statement) -> list[Statement]:
    """Teradata's upsert is `UPDATE ... ELSE INSERT ...`."""
    found = statement.match(_TWO_STATEMENTS)
    return [found["first"], found["rest"]] if found else [statement]
