"""Statements that write files or read them: COPY, UNLOAD, EXPORT, LOAD and their like."""

from collections.abc import Callable

from sqlglot import exp

from graph_lineage.model import reasons
from graph_lineage.sql.outline import NAME, QUERY_START, WORD, Statement
from graph_lineage.sql.steps import Change, Result, Step, Unread

_PATH = r"(?P<path>' |@[^ ]+ )"
_EXPORTS = (
    rf"copy (?:(?P<query>\(\) )|(?P<table>{NAME})(?P<columns>\(\) )?)to (?:{_PATH})?",
    rf"copy into {_PATH}from (?:(?P<query>\(\) )|(?P<table>{NAME}))",
    rf"unload (?P<query>\(\) )to {_PATH}",
    rf"export data {WORD}*?(?P<options>\(\) )as (?P<query>.+)",
    rf"export table (?P<table>{NAME}){WORD}*?to {_PATH}",
    rf"insert overwrite (?:local )?directory (?:{_PATH})?{WORD}*?(?P<query>(?:select|with) .+)",
    rf"insert into (?:table )?function \w+ (?P<options>\(\) ){WORD}*?(?P<query>{QUERY_START}.+)",
    rf"(?P<query>select {WORD}+?)into (?:outfile|dumpfile) {_PATH}(?:{WORD}*?(?P<tail>from .+))?",
)
_LOAD = (
    rf"(?:copy (?:into )?|bulk insert |load data {WORD}*?(?:into|overwrite(?! into)) (?:temp )?(?:table )?"
    rf"|import {WORD}*?(?:into|table) |create {WORD}*?pipe {WORD}*?as copy into )(?P<table>{NAME})(?P<columns>\(\) )?"
)
_SENT_BY_THE_CLIENT = rf"insert into (?P<table>{NAME})(?P<columns>\(\) )?(?:format (?!values )|from infile )"


def transfer(statement: Statement, parse: Callable[[Statement], exp.Expr]) -> list[Step]:
    """None of them, if the statement is of another kind."""
    for pattern in _EXPORTS:
        if found := statement.match(pattern):
            return [_export(statement, {name: part for name, part in found.items() if part}, parse)]
    if not (found := statement.match(_LOAD) or statement.match(_SENT_BY_THE_CLIENT)):
        return []
    unread = Unread(reasons.LOAD, (found["table"].table(),))
    source = found["rest"].match(r"from (?P<query>\(\) )")
    if not source:
        return [unread]
    insert = parse(statement.rewritten(f"INSERT INTO {found['table']} {found['columns']} {source['query'].inside()}"))
    for member in list(insert.find_all(exp.JSONExtract)):
        # A staged file with named fields has them as the members of `$1`.
        keys = [key.name for key in member.find_all(exp.JSONPathKey)]
        if isinstance(member.this, exp.Parameter) and keys:
            member.replace(exp.column(keys[0]))
    return [Change(insert), *[unread] * bool(insert.find(exp.Parameter))]


def _export(statement: Statement, parts: dict[str, Statement], parse: Callable[[Statement], exp.Expr]) -> Result:
    if "table" in parts:
        sql = f"SELECT {parts['columns'].inside() if 'columns' in parts else '*'} FROM {parts['table']}"
    else:
        query = parts["query"].inside()
        sql = query.tokens[0].text if query.words == ["'"] else f"{query} {parts.get('tail', '')}"
    place = parts.get("path") or parts.get("options")
    paths = [token.text for token in place.tokens if "/" in token.text or token.text.startswith("@")] if place else []
    return Result(parse(statement.rewritten(sql)), tuple(paths[:1]))
