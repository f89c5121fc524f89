"""Databricks' mounts, which Spark's listener lists in a run facet."""

from typing import Any

from graph_lineage.model.names import DatasetName
from graph_lineage.model.secrets import HIDDEN, redact_text
from graph_lineage.model.systems import system_of
from graph_lineage.util.lenient import members, objects, text

_FACET = "environment-properties"

Mounts = tuple[tuple[str, str], ...]
"""Each mount point with its storage address, the longest first."""


def read_mounts(run_facets: dict[str, Any]) -> Mounts:
    if _FACET not in run_facets:
        return ()
    listed = objects(members(members(run_facets[_FACET]).get(_FACET)).get("mountPoints"))
    mounts = {
        (_value(each, "mountPoint").strip("/"), redact_text(_value(each, "source")).replace(f":{HIDDEN}@", ":@"))
        for each in listed
    }
    # Databricks' own mounts have a word, such as DatabricksRoot, in place of an address.
    return tuple(sorted(((point, source) for point, source in mounts if point and "://" in source), reverse=True))


def _value(mount: dict[str, Any], key: str) -> str:
    return text(mount.get(key) or mount.get(f"{key}String"))


def storage_address(dataset: DatasetName, mounts: Mounts) -> tuple[str, str] | None:
    if system_of(dataset.namespace)[0].scheme != "dbfs":
        return None
    path = dataset.name.strip("/")
    for point, source in mounts:
        if f"{path}/".startswith(f"{point}/"):
            scheme, _, address = source.partition("://")
            authority, _, folder = address.rpartition(":@")[2].partition("/")  # Without the login.
            return f"{scheme}://{authority}", (folder.strip("/") + path[len(point) :]).strip("/") or "/"
    return None
