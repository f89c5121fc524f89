"""Names of a part of a table: a partition, a file that an engine wrote into it, or its log."""

import re

from graph_lineage.model.names import DatasetName
from graph_lineage.model.systems import is_location, system_of

_DECORATOR = re.compile(r"\$(\d+|__NULL__|__UNPARTITIONED__)(?=`?$)")
_PARTITION = re.compile(
    r"(?!(?:table|table_?name|dataset|entity|topic|schema|database|db)=)"
    r"(?!.*\.(?:[ct]sv|txt|(?:nd)?jsonl?|xml|xlsx?|parquet|orc|avro|gz|zip)$)[\w.-]+=.*",
    re.IGNORECASE,
)
_LOGS = ("_delta_log", "_spark_metadata")
_ALL_FILES = re.compile(r"\*\*?|\*(?:\.\w+)?\.(?:parquet|orc|avro)|_SUCCESS")
_TASK_FILE = re.compile(r"part-(?:[mr]-)?\d{5}(?:[-.].*)?")
# Within a partition, the names that say nothing: `dt=1/orders.csv` and `dt=1/refunds.csv` are two datasets.
_PARTITION_FILE = re.compile(
    r"(?:\*|(?:part|data|file|chunk)(?:[-_]?(?:\d[\w-]*|\*))?|\d[\d_]*|(?:[\d-]*-)?[0-9a-f]{8}-?[0-9a-f-]{24,})(?:\.\w+)*"
)


def split_partition(dataset: DatasetName) -> tuple[DatasetName, str]:
    """The table, and the part of it that the name means. That is empty for the whole table."""
    namespace, name = dataset
    if "/" in name and is_location(dataset):
        table, part = split_path(name)
    elif "$" in name and system_of(namespace)[0].scheme == "bigquery":
        table, part = split_decorator(name)
    else:
        return dataset, ""
    return DatasetName(namespace, table), part


def is_bookkeeping(dataset: DatasetName) -> bool:
    """A table's log or marker file, whose schema and lifecycle are not the table's."""
    return (
        "/_" in dataset.name
        and not {*_LOGS, "_SUCCESS"}.isdisjoint(dataset.name.split("/")[1:])
        and is_location(dataset)
    )


def split_decorator(name: str) -> tuple[str, str]:
    match = _DECORATOR.search(name)
    return (name[: match.start()] + name[match.end() :], match[1]) if match else (name, "")


def split_path(path: str) -> tuple[str, str]:
    parts = path.rstrip("/").split("/")
    least = 1 + next((place for place, part in enumerate(parts) if part), 0)
    end = next((place for place in range(least, len(parts)) if parts[place] in _LOGS), len(parts))
    while end > least and _ALL_FILES.fullmatch(parts[end - 1]):
        end -= 1
    file = ""
    if end > least and (
        _TASK_FILE.fullmatch(parts[end - 1])
        or (_PARTITION.fullmatch(parts[end - 2]) and _PARTITION_FILE.fullmatch(parts[end - 1]))
    ):
        end, file = end - 1, parts[end - 1]
    start = end
    while start > least and _PARTITION.fullmatch(parts[start - 1]):
        start -= 1
    if start == len(parts):
        return path, ""
    return "/".join(parts[:start]), "/".join(parts[start:end]) or file


def is_table_of_its_own(location: DatasetName, table: DatasetName) -> bool:
    """`events/type=click` is no partition where a symlink calls it anything but `events`. `v=2` needs a 2 there."""
    folder, part = split_partition(location)
    name = table.name.rpartition(".")[2].lower()
    if "=" not in part or is_location(table) or folder.name.lower().rpartition("/")[2] == name:
        return False
    value = re.escape(part.rpartition("=")[2].lower())
    return value[:1].isalpha() or re.search(rf"(?:^|_)v?{value}(?:_|$)", name) is not None
