"""Which SQL dialect to read a script in."""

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


def _dialect(word: str) -> str | None:
    word = word.strip().lower().removeprefix("jdbc:").partition(":")[0]
    return word if word in _KNOWN else _OTHER_SPELLINGS.get(word)


def dialects_to_try(stated: str | None, datasets: Iterable[DatasetName]) -> list[str]:
    """The facet's dialect, then those that the namespaces point to, then a few common ones."""
    hinted = (_dialect(word) for word in (stated or "", *(dataset.namespace for dataset in datasets)))
    return list(dict.fromkeys([*filter(None, hinted), *_FALLBACKS]))
