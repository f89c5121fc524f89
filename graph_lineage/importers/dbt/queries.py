"""The SELECT that gives a model's or a snapshot's rows."""

from graph_lineage.importers.dbt.artifacts import Node

_DIALECTS = {"fabric": "tsql", "glue": "spark"}
"""Adapters that the server does not know by their own name."""


def dialect_of(adapter: str) -> str:
    return _DIALECTS.get(adapter, adapter)


def query_of(node: Node) -> str:
    """Empty for a Python model, and for one that was not compiled."""
    if node.language != "sql" or not node.compiled_code.strip():
        return ""
    return _with_snapshot_columns(node) if node.resource_type == "snapshot" else node.compiled_code


def _with_snapshot_columns(node: Node) -> str:
    """The manifest has only the user's SELECT, to which dbt adds these when it builds the table."""
    config = node.config
    updated_at = config.updated_at or "current_timestamp"
    added = {
        "dbt_scd_id": f"md5(concat({', '.join([*config.unique_key, updated_at])}))",
        "dbt_updated_at": updated_at,
        "dbt_valid_from": updated_at,
        "dbt_valid_to": f"nullif({updated_at}, {updated_at})",
    }
    if config.hard_deletes == "new_record":
        added["dbt_is_deleted"] = "'False'"
    columns = (f"{value} as {config.snapshot_meta_column_names.get(name) or name}" for name, value in added.items())
    return f"select *, {', '.join(columns)}\nfrom (\n{node.compiled_code}\n) snapshotted"
