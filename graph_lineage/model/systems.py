"""Which spellings of a name are the same to the system that holds it."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from graph_lineage.model.names import DatasetName


class Names(Enum):
    TABLES = auto()
    """Dotted parts, each of which may be quoted."""
    FOLDED_TABLES = auto()
    """The same, in any letter case."""
    KEYS = auto()
    """Paths from a root, with or without a slash at either end."""
    FILES = auto()
    """Paths that may be relative, so that the first slash counts."""
    TOPICS = auto()


class System(NamedTuple):
    scheme: str
    names: Names
    synonyms: tuple[str, ...] = ()
    ports: tuple[int, ...] = ()
    """Those that the system, or OpenLineage's clients, take where none is given."""
    suffix: str = ""
    """What the vendor adds to every host."""
    has_host: bool = True

    @property
    def has_paths(self) -> bool:
        return self.names in (Names.KEYS, Names.FILES)


SYSTEMS = (
    System("s3", Names.KEYS, ("s3a", "s3n")),
    System("gs", Names.KEYS, ("gcs",)),
    System("abfss", Names.KEYS, ("abfs",), suffix=".dfs.core.windows.net"),
    System("wasbs", Names.KEYS, ("wasb",), suffix=".blob.core.windows.net"),
    System("hdfs", Names.KEYS, ports=(8020,)),
    System("dbfs", Names.KEYS),
    System("file", Names.FILES),
    System("kafka", Names.TOPICS, ports=(9092,)),
    System("pubsub", Names.TOPICS),
    System("postgres", Names.TABLES, ("postgresql",), (5432,)),
    System("mysql", Names.TABLES, ports=(3306,)),
    System("crate", Names.TABLES, ports=(5432,)),
    System("oceanbase", Names.TABLES, ports=(2881,)),
    System("bigquery", Names.TABLES),
    System("cassandra", Names.TABLES, ports=(9042,)),
    System("clickhouse", Names.TABLES, ports=(8123,)),
    System("snowflake", Names.FOLDED_TABLES, ports=(443,), suffix=".snowflakecomputing.com"),
    System("redshift", Names.FOLDED_TABLES, ports=(5439,), suffix=".redshift.amazonaws.com"),
    System("oracle", Names.FOLDED_TABLES, ports=(1521,)),
    System("mssql", Names.FOLDED_TABLES, ("sqlserver",), (1433,)),
    System("db2", Names.FOLDED_TABLES, ports=(6789, 50000)),
    System("teradata", Names.FOLDED_TABLES, ports=(1025,)),
    System("hive", Names.FOLDED_TABLES, ports=(9083,)),
    System("trino", Names.FOLDED_TABLES, ports=(443, 8080)),
    System("presto", Names.FOLDED_TABLES, ports=(8080,)),
    System("awsathena", Names.FOLDED_TABLES),
    System("arn:aws:glue", Names.FOLDED_TABLES, has_host=False),
    System("unitycatalog", Names.FOLDED_TABLES, ports=(443,)),
    System("duckdb", Names.FOLDED_TABLES, has_host=False),
    System("acl", Names.FOLDED_TABLES, has_host=False),
)

_OVER_FILES = {"hive", "awsathena", "arn:aws:glue", "unitycatalog"}
_FEDERATED = {"", "trino", "presto", "duckdb", "acl"}
"""These may give any other system's table a name of their own."""
_UNKNOWN = System("", Names.TABLES)
_BY_SCHEME = {scheme: each for each in SYSTEMS for scheme in (each.scheme, *each.synonyms)}
_BROKER = re.compile(r"[\w.-]+:\d{1,5}(?:,[\w.-]+:\d{1,5})*")
_NAMESPACE = re.compile(r"(?:jdbc:)?(arn:aws:glue|[a-z0-9]+)(?::(//)?|$)(.*)", re.IGNORECASE | re.DOTALL)
_ADDRESS = re.compile(r"([^/;?]*@)?([^/;?]*)(.*)", re.DOTALL)
_QUOTED_PART = re.compile(r'(?<![^.])(?:"([^".]+)"|`([^`.]+)`|\[([^\[\].]+)\])(?![^.])')
_HTTPS = 443
_LONGEST_REMEMBERED = 500
_LONGEST_TABLE_NAME = 255


def system_of(namespace: str) -> tuple[System, str]:
    """With the one spelling that stands for all those of the namespace."""
    return (_remembered_system if len(namespace) <= _LONGEST_REMEMBERED else _system)(namespace)


def _system(namespace: str) -> tuple[System, str]:
    match = _NAMESPACE.fullmatch(f"kafka://{namespace}" if _BROKER.fullmatch(namespace) else namespace)
    if not match or not (system := _BY_SCHEME.get(match[1].lower())):
        return _UNKNOWN, namespace
    rest = match[3]
    if match[2] and system.has_host and (address := _ADDRESS.fullmatch(rest)):
        user, hosts, path = address.groups("")
        rest = user + ",".join(_usual_host(each, system) for each in hosts.lower().split(",")) + path.rstrip("/")
    return system, f"{system.scheme}:{match[2] or ''}{rest}" if rest else system.scheme


def _usual_host(host: str, system: System) -> str:
    """As most producers write it, since a name that is its own key costs the writer least."""
    for port in system.ports:
        host = host.removesuffix(f":{port}")
    name, colon, other_port = host.partition(":")
    name = name.removesuffix(system.suffix) + (system.suffix if system.has_paths else "")
    usual = next((f":{port}" for port in system.ports if port != _HTTPS and name), "")
    return name + (colon + other_port or usual)


# For ingest: every comparison of two names parses their namespaces.
_remembered_system = lru_cache(maxsize=4096)(_system)


def unquoted(name: str) -> str:
    """A part that holds a dot keeps its quotes: `"a.b".c` is not `a."b.c"`."""
    if '"' not in name and "`" not in name and "[" not in name:
        return name
    return _QUOTED_PART.sub(lambda match: match[1] or match[2] or match[3], name)


def exact_key(dataset: DatasetName) -> DatasetName:
    """The same for all its spellings that agree in letter case."""
    (system, namespace), name = system_of(dataset.namespace), dataset.name
    if system.names is Names.KEYS:
        name = name.strip("/")
    elif system.names is Names.FILES or name.startswith("/"):
        name = name.rstrip("/") or name
    elif system.scheme == "bigquery":  # One pair of quotes may hold the whole path.
        name = name.replace("`", "")
    elif system.names is not Names.TOPICS:
        name = unquoted(name)
    return DatasetName(namespace, name)


def folded_key(dataset: DatasetName) -> DatasetName:
    """The same for all the names that could be its spellings. Paths and topics never ignore case."""
    key = exact_key(dataset)
    return DatasetName(key.namespace, key.name.lower()) if is_table(dataset) else key


def folds_case(dataset: DatasetName) -> bool:
    return system_of(dataset.namespace)[0].names is Names.FOLDED_TABLES


def system_key(dataset: DatasetName) -> DatasetName:
    """The same for the names that its system takes for one."""
    return folded_key(dataset) if folds_case(dataset) else exact_key(dataset)


def is_location(dataset: DatasetName) -> bool:
    return dataset.name.startswith("/") or system_of(dataset.namespace)[0].has_paths


def is_table(dataset: DatasetName) -> bool:
    """So is any other name in a namespace of an unknown kind."""
    names = system_of(dataset.namespace)[0].names
    return names in (Names.TABLES, Names.FOLDED_TABLES) and not dataset.name.startswith("/")


def table_name(dataset: DatasetName) -> str:
    """Its last part in lower case: a table without its schema, or a file without its folders and extensions."""
    name = folded_key(dataset).name.casefold()
    last = name.rpartition("/")[2].partition(".")[0] if is_location(dataset) else name.rpartition(".")[2]
    return last[-_LONGEST_TABLE_NAME:]


def may_be_one_table(one: DatasetName, other: DatasetName) -> bool:
    """Of two names with one table name. A file is no table of PostgreSQL, and `raw.orders` is not `mart.orders`."""
    ours, theirs = folded_key(one), folded_key(other)
    if ours.namespace == theirs.namespace and is_location(one) == is_location(other):
        short, long = sorted((ours.name.casefold(), theirs.name.casefold()), key=len)
        return long == short or long.endswith((f".{short}", f"/{short.lstrip('/')}"))
    schemes = {"file" if is_location(it) else system_of(it.namespace)[0].scheme for it in (one, other)}
    return len(schemes) == 1 or schemes <= {"file", *_OVER_FILES} or not schemes.isdisjoint(_FEDERATED)
