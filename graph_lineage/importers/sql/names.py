"""From the table names in SQL to the names of datasets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlglot import Dialect
from sqlglot.dialects.dialect import NormalizationStrategy
from sqlglot.tokenizer_core import Token, TokenType

from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import DatasetName
from graph_lineage.sql.dialects import dialects_to_try
from graph_lineage.sql.outline import NAME, WORD, Statement
from graph_lineage.sql.steps import Use
from graph_lineage.sql.tables import TableName
from graph_lineage.util.text import printable

_DEFAULT_SCHEMAS = {"postgres": "public", "redshift": "public", "snowflake": "PUBLIC", "tsql": "dbo", "duckdb": "main"}
_WITHOUT_SCHEMAS = {"clickhouse", "doris", "hive", "mysql", "spark", "sqlite", "starrocks", "teradata"}
_CASE_SENSITIVE = {"bigquery", "clickhouse", "mysql", "postgres"}
_FOLDING = {NormalizationStrategy.LOWERCASE: str.lower, NormalizationStrategy.UPPERCASE: str.upper}
_SEARCH_PATH = rf"set (?:session |local )?(?:search_path (?:to|=)|schema) (?P<schemas>(?:{WORD})+)$"
_CONNECT = rf"\\ (?:c|connect) (?P<database>{NAME})"


@dataclass(frozen=True)
class Context:
    """Where a statement looks for the tables that it does not name in full."""

    dialect: str
    database: str = ""
    schemas: tuple[str, ...] = ()
    """The search path. New tables go into the first."""

    @classmethod
    def default(cls, dialect: str, database: str | None, schema: str | None) -> "Context":
        if dialect in _WITHOUT_SCHEMAS and not schema:
            database, schema = None, database
        database, schema = database or "", schema or _DEFAULT_SCHEMAS.get(dialect, "")
        if Dialect.get_or_raise(dialect).normalization_strategy is NormalizationStrategy.UPPERCASE:
            database, schema = database.upper(), schema.upper()
        return cls(dialect, database, (schema,) if schema else ())

    def candidates(self, table: TableName) -> list[TableName]:
        """The full names that it may stand for, likeliest first."""
        *qualifiers, name = table
        if len(qualifiers) > 2 or "/" in name:
            return [table]
        database, schema = ["", "", *qualifiers][-2:]
        schemas = (schema,) if schema else self.schemas or ("",)
        return [tuple(filter(None, (database or self.database, each, name))) for each in schemas]

    def key(self, table: TableName) -> str:
        """The same for the spellings that the database takes for one."""
        name = ".".join(table)
        return name if self.dialect in _CASE_SENSITIVE else name.casefold()

    def using(self, use: Use) -> "Context":
        if use.database is None:
            return replace(self, schemas=(use.schema,))
        schema = use.schema or _DEFAULT_SCHEMAS.get(self.dialect)
        return replace(self, database=use.database, schemas=(schema,) if schema else ())

    def after(self, statement: Statement) -> "Context | None":
        """For psql's `\\connect`, and a search path of any length. None if it is neither."""
        if found := statement.match(_CONNECT):
            return self.using(Use(found["database"].tokens[0].text, ""))
        if not (found := statement.match(_SEARCH_PATH)):
            return None
        listed = (part.strip() for item in found["schemas"].items() for part in ".".join(item.table()).split(","))
        schemas = tuple(each for each in listed if each not in ("", "$user", "pg_catalog", "default"))
        return replace(self, schemas=schemas or Context.default(self.dialect, None, None).schemas)

    def use_statement(self) -> str:
        return f"USE {quoted(self.candidates(('t',))[0][:-1], self.dialect)};\n" if self.schemas else ""


def choose_dialect(stated: str | None, namespace: str, texts: Iterable[str]) -> str:
    """One for all the files, since it decides the letter case of names. Empty for standard SQL."""
    if stated and not dialects_to_try("", stated, ())[0]:
        raise BadInput(printable(f"--dialect {stated} is unknown: try one such as postgres, snowflake, mysql or tsql"))
    if named := dialects_to_try("", stated, [DatasetName(namespace, "")])[0]:
        return named
    text = "\n".join(texts)
    if "-- PostgreSQL database dump" in text:
        return "postgres"
    return dialects_to_try(text, None, ())[0] or ("spark" if re.search(r"(?i)(?:table|view|from)\s+`", text) else "")


def quoted(table: Sequence[str], dialect: str) -> str:
    found = Dialect.get_or_raise(dialect)
    start, end = found.IDENTIFIER_START, found.IDENTIFIER_END
    return ".".join(f"{start}{part.replace(end, end * 2)}{end}" for part in table)


def column_name(token: Token, statement: Statement) -> str:
    """In the letter case in which the database stores it."""
    fold = _FOLDING.get(statement.dialect.normalization_strategy)
    is_quoted = token.token_type is TokenType.IDENTIFIER or token.token_type.name.endswith("STRING")
    return fold(token.text) if fold and not is_quoted else token.text
