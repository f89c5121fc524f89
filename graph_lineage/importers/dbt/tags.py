"""dbt's tags, `meta` and `grants` as entries of a tags facet."""

import json
from collections.abc import Iterator
from typing import Any

from graph_lineage.importers.dbt.artifacts import Documented
from graph_lineage.model.grants import EVERY_FIELD
from graph_lineage.model.tags import Tag
from graph_lineage.util.lenient import text

_READ_AND_WRITE = ("select", "insert", "update", "delete")
_CAPABILITIES = {
    "all": _READ_AND_WRITE,
    "all privileges": _READ_AND_WRITE,
    "all_privileges": _READ_AND_WRITE,
    "roles/bigquery.dataviewer": ("select",),
    "roles/bigquery.dataeditor": _READ_AND_WRITE,
    "roles/bigquery.dataowner": _READ_AND_WRITE,
    "roles/bigquery.admin": _READ_AND_WRITE,
}
_UNQUOTED = {"snowflake": str.upper, "postgres": str.lower, "redshift": str.lower}
"""dbt puts a grantee into its GRANT as it is written, and the warehouse folds it."""


def labels(owner: Documented, field: str = "") -> list[Tag]:
    """With the sources and values that dbt-ol gives them."""
    return [Tag(tag, "true", "DBT", field) for tag in owner.all_tags] + meta_tags(owner.all_meta, field)


def meta_tags(meta: dict[str, Any], field: str = "") -> list[Tag]:
    return [Tag(key, _text(value), "DBT_META", field) for key, value in meta.items() if value is not None]


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def role_tags(grants: dict[str, Any], adapter: str, prefix: str) -> Iterator[Tag]:
    """A privilege with no grantee is revoked from all, so the dataset is governed. No `grants` at all says nothing."""
    held: dict[str, set[str]] = {}
    for privilege, grantees in grants.items():
        word = privilege.removeprefix("+").strip().lower()
        for grantee in filter(None, map(text, grantees if isinstance(grantees, list) else [grantees])):
            held.setdefault(_role(grantee.strip(), adapter), set()).update(_CAPABILITIES.get(word, (word,)))
    if grants and not held:
        yield Tag(prefix, "none", "DBT")
    for role, capabilities in held.items():
        yield Tag(prefix + role, ",".join(sorted(capabilities)), "DBT")
        if "select" in capabilities:
            yield Tag(prefix + role, "visible", "DBT", EVERY_FIELD)


def _role(grantee: str, adapter: str) -> str:
    bare = grantee.strip('"`')
    return _UNQUOTED[adapter](bare) if bare == grantee and adapter in _UNQUOTED else bare
