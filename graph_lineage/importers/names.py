"""A table's name in the graph, from the parts that its database stores."""


def name_part(name: str) -> str:
    """OpenLineage's names have no quotes, but without them `"a.b".c` and `a."b.c"` would be one table."""
    return '"' + name.replace('"', '""') + '"' if "." in name else name
