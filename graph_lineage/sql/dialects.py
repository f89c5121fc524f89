"""Which SQL dialect to read a script in."""

import re
from collections.abc import Iterable

from sqlglot.dialects import Dialects

from graph_lineage.model.names import DatasetName

_KNOWN = {dialect.value for dialect in Dialects} - {"", "athena", "dax", "prql", "tableau"}
_OTHER_SPELLINGS = {
    "athena": "trino",
    "awsathena": "trino",
    "cockroachdb": "postgres",
    "crate": "postgres",
    "dbfs": "databricks",
    "greenplum": "postgres",
    "hdfs": "spark",
    "hiveql": "hive",
    "mariadb": "mysql",
    "md": "duckdb",
    "mssql": "tsql",
    "oceanbase": "mysql",
    "postgresql": "postgres",
    "sparksql": "spark",
    "sqlserver": "tsql",
    "synapse": "tsql",
    "unitycatalog": "databricks",
}
# Between them: standard SQL, backticks, `:` paths and square brackets.
_FALLBACKS = ("", "spark", "snowflake", "tsql")
# Forms that the fallbacks would parse without an error, and misread.
_SIGNS = {
    ("tsql",): r"\bdeclare\s{1,9}@|^go\b|\binto\s{1,9}#|\bset nocount\b|\bdbo\]?\.",
    ("postgres", "snowflake"): r"\b(?:as|do|immediate|plpgsql)\s{1,9}\$\w{0,64}\$",
    ("mysql",): r"\bon duplicate key\b|\bengine ?= ?innodb\b|\bdefiner ?=",
    ("teradata",): r"\b(?:multiset|volatile) table\b",
}


def _dialect(word: str) -> str | None:
    word = word.strip().lower().removeprefix("jdbc:").partition(":")[0]
    return word if word in _KNOWN else _OTHER_SPELLINGS.get(word)


def dialects_to_try(sql: str, stated: str | None, datasets: Iterable[DatasetName]) -> list[str]:
    """The facet's dialect, then those that the namespaces or else the text point to, then a few common ones."""
    hinted = (_dialect(word) for word in (stated or "", *(dataset.namespace for dataset in datasets)))
    signed = (name for names, sign in _SIGNS.items() if re.search(f"(?im){sign}", sql) for name in names)
    return list(dict.fromkeys([*(list(filter(None, hinted)) or signed), *_FALLBACKS]))
