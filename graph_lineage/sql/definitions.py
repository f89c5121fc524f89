"""CREATE and ALTER, read from the outline: each system has options of its own, and none of them bears on lineage."""

from collections.abc import Callable, Iterator

from sqlglot import exp

from graph_lineage.sql.column_actions import ALTER, column_actions
from graph_lineage.sql.outline import NAME, QUERY_START, WORD, Statement
from graph_lineage.sql.steps import AlterColumn, Change, Create, How, Move, Step, Use
from graph_lineage.sql.tables import TableName, name_from, table_node
from graph_lineage.sql.trees import NotUnderstood

_KIND = (
    r"(?:(?!(?:table|view|function|stream|index|on|as|type|publication) )\w+ |algorithm = \w+ "
    rf"|definer = {WORD}{{1,5}}?|sql security \w+ ){{0,8}}(?:table|view) (?!function {NAME}\(\) )"
)
CREATE = (
    rf"(?:create |replace |cache |alter (?=(?:materialized )?view {NAME}(?:\(\) )?(?:with \w+ )?as ))(?P<kind>{_KIND})"
    rf"(?P<if_missing>if not exists )?(?P<name>{NAME})"
)
SELECT_INTO = (
    rf"(?:select|with) (?:(?!insert |merge |update |delete |replace (?!\(\))){WORD})*?"
    rf"into (?!temp |temporary |outfile |dumpfile |strict )(?:unlogged )?(?:table )?(?P<name>{NAME})"
)
TEMPORARY = frozenset({"temp", "temporary", "volatile"})

_STREAM = (
    rf"create (?:or replace )?stream (?:if not exists )?(?P<name>{NAME}){WORD}*?on (?:table|view) (?P<source>{NAME})"
)
_COLUMNS = rf"(?:on cluster {WORD}|copy grants |(?:, (?:(?!as )[\w=]+ )+)+)?(?P<columns>\(\) )?"
_AFTER_THE_QUERY = (
    r"with (?:no )?data |with (?:cascaded |local )?check option |with read only |with no schema binding "
    r"|(?:no |unique )?primary index |on commit |distributed (?:by|randomly) |emit changes |(?:un)?segmented "
)
_QUERY = rf"(?P<options>(?:(?!insert ){WORD})*?)(?:as (?={QUERY_START}|lock)|(?=select ))(?P<query>{WORD}+?)"
_COPY = rf"(?:(?:shallow |deep )?clone (?:as )?|copy (?!grants )|(?P<like>like )|(?P<as>as ))(?P<source>{NAME})"
_CONSTRAINTS = (
    r"(?:constraint|primary key|foreign key|period for|watermark for|partition|projection) "
    rf"|(?:primary|foreign|unique|fulltext) (?:key|index) |(?:unique|check|exclude) \(\) "
    rf"|(?:key|index) (?!(?:n?var)?char|decimal|numeric|number|string){WORD}?\(\) "
)
_OTHER = rf"(?P<other>{NAME})"
_MOVES = (
    (How.RENAME, "to", rf"rename (?:to |as |(?={NAME}$)){_OTHER}"),
    (How.SWAP, "from", rf"swap with {_OTHER}"),
    (How.APPEND, "from", rf"append from {_OTHER}"),
    (How.APPEND, "from", rf"(?:exchange|replace|attach) (?:sub)?partition {WORD}+?(?:with table|from) {_OTHER}"),
    (How.APPEND, "from", rf"attach partition {_OTHER}(?:for|default) "),
    (How.APPEND, "to", rf"(?:switch|move partition) {WORD}*?to (?!disk |volume )(?:table )?{_OTHER}"),
)


def _all_of(table: TableName) -> exp.Expr:
    return exp.Select(expressions=[exp.Star()], from_=exp.From(this=table_node(table)))


def _column_names(definitions: Statement) -> list[str]:
    return [item.tokens[0].text for item in definitions.inside().items() if not item.match(_CONSTRAINTS)]


def creation(statement: Statement, parse: Callable[[Statement], exp.Expr]) -> list[Step]:
    """None of them, if the statement creates no table or view."""
    if stream := statement.match(_STREAM):
        return [Create(stream["name"].table(), query=_all_of(stream["source"].table()))]
    head = statement.match(CREATE) or statement.match(
        r"declare (?P<name>@ \w+ )(?:as )?(?P<kind>table )(?P<if_missing>)"
    )
    if not head:
        return []
    kind, parts = set(head["kind"].words), head["rest"].match(_COLUMNS) or {}
    columns, rest = parts["columns"], parts["rest"]
    create = Create(
        head["name"].table(),
        temporary=statement.verb == "cache" or not kind.isdisjoint(TEMPORARY),
        keeps=statement.conditional or bool(head["if_missing"]),
    )
    if columns.inside().verb in ("select", "with") and not rest.match(rf"{WORD}*?as "):
        return [create._replace(query=parse(columns))]
    if found := rest.match(rf"{_QUERY}(?P<tail>(?:{_AFTER_THE_QUERY}).*)?$"):
        query, names = parse(found["query"]), tuple(_column_names(columns))
        if "materialized" in kind and (to := found["options"].match(rf"{WORD}*?to (?P<table>{NAME})")):
            insert = exp.Insert(this=table_node(to["table"].table()), expression=query.copy(), by_name=True)
            return [create._replace(query=query), Change(insert)]
        if "table" in kind and statement.is_in("mysql", "clickhouse") and names:
            insert = exp.Insert(this=table_node(create.table), expression=query, by_name=True)
            return [create._replace(columns=names), Change(insert)]
        empty = "table" in kind and found["tail"].match("with no data ")
        return [create._replace(columns=names, query=query, with_data=not empty)]
    if rest.match("as " if "view" in kind else rf"as {WORD}+?from "):
        raise NotUnderstood  # Its query starts with no known word.
    if found := rest.match(_COPY) or columns.inside().match(rf"(?=like ){_COPY}"):
        copied = not found["like"] and (not found["as"] or found["rest"].match("with data "))
        return [create._replace(query=_all_of(found["source"].table()), with_data=bool(copied))]
    partitions = [
        item.tokens[0].text
        for group in rest.find_all(r"partitioned by (\(\) )")
        for item in group.inside().items()
        if item.match(r"[\w`]+ \w+ ")
    ]
    external = not kind.isdisjoint({"external", "foreign"}) or not {"location", "using"}.isdisjoint(rest.words)
    create = create._replace(columns=tuple(dict.fromkeys([*_column_names(columns), *partitions])), external=external)
    return [create]


def moves(statement: Statement) -> list[Move]:
    if found := statement.match(r"rename (?:tables? |view |object (?:: : |:: )?)?"):
        pairs = (item.match(rf"(?P<old>{NAME})(?:to|as) (?P<new>{NAME})") for item in found["rest"].items())
        return [_renaming(pair["old"].table(), pair["new"].table()) for pair in pairs if pair]
    if found := statement.match(rf"exchange tables (?P<one>{NAME})and (?P<other>{NAME})"):
        return [Move(How.SWAP, found["other"].table(), found["one"].table())]
    if names := _sp_rename(statement, "object"):
        return [_renaming(*names)]
    if found := statement.match(rf"alter schema (?P<schema>{WORD})transfer (?:object :: )?(?P<old>{NAME})"):
        old = found["old"].table()
        return [Move(How.RENAME, old, (*found["schema"].table(), old[-1]))]
    if not (altered := statement.match(ALTER)):
        return []
    table = altered["table"].table()
    if found := altered["rest"].match(rf"set schema {_OTHER}"):
        return [Move(How.RENAME, table, (*found["other"].table(), table[-1]))]
    for how, direction, pattern in _MOVES:
        if found := altered["rest"].match(pattern):
            other = found["other"].table()
            if how is How.RENAME:
                return [_renaming(table, other)]
            return [Move(how, table, other) if direction == "to" else Move(how, other, table)]
    return []


def _renaming(old: TableName, new: TableName) -> Move:
    """The table stays in its schema, unless the new name has one."""
    return Move(How.RENAME, old, (*old[: -len(new)], *new))


def _sp_rename(statement: Statement, kind: str) -> tuple[TableName, TableName] | None:
    if not statement.match(r"(?:exec(?:ute)? )?(?:\w+ (?:\. )+)*sp_rename "):
        return None
    texts = [token.text for token, word in zip(statement.tokens, statement.words, strict=True) if word == "'"]
    if len(texts) < 2 or [*texts, "object"][2].lower() != kind:
        return None
    old, new = (name_from(text.replace("[", "").replace("]", "")) for text in texts[:2])
    return old, new


def column_changes(statement: Statement) -> Iterator[AlterColumn]:
    if names := _sp_rename(statement, "column"):
        yield AlterColumn(names[0][:-1], names[0][-1], names[1][-1])
    if not (altered := statement.match(ALTER)):
        return
    table = altered["table"].table()
    for action in column_actions(altered["rest"]):
        name = action.column.tokens[0].text
        if action.verb in ("add", "drop"):
            yield AlterColumn(table, "", name) if action.verb == "add" else AlterColumn(table, name, "")
        elif action.renamed:
            yield AlterColumn(table, name, action.renamed.tokens[0].text)


def use(statement: Statement) -> Use | None:
    found = statement.match(
        r"(?:use (?!(?:role|warehouse|secondary) )(?P<kind>(?:database|catalog|schema) )?|database "
        rf"|(?:set|alter session set) (?:search_path|current_schema) (?:to|=) )(?P<name>{NAME}|' )$"
    )
    if not found:
        return None
    *database, name = found["name"].table()
    if database:
        return Use(database[-1], name)
    has_schemas = statement.verb == "use" and statement.is_in("tsql", "snowflake")
    is_database = found["kind"].verb == "catalog" or (has_schemas and found["kind"].verb != "schema")
    return Use(name, "") if is_database else Use(None, name)
