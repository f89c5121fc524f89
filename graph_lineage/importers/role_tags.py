"""Grants as the role tags of a DatasetEvent."""

from collections.abc import Iterable, Iterator

from graph_lineage.importers.snapshot import Json


def role_tags(
    key: str,
    capabilities: Iterable[str],
    visible: Iterable[str],
    masked: Iterable[str] = (),
    *,
    row_filtered: bool = False,
) -> Iterator[Json]:
    """Of one role. `key` is its name behind the role prefix."""
    yield {"key": key, "value": ",".join(capabilities)}
    yield from ({"key": key, "value": "visible", "field": each} for each in visible)
    yield from ({"key": key, "value": "masked", "field": each} for each in masked)
    if row_filtered:
        yield {"key": f"{key}.rls", "value": "true"}


def role_tags_facet(tags: Iterable[Json], role_prefix: str) -> Json:
    """Without a tag, it says that no role has a grant."""
    return {"tags": list(tags) or [{"key": role_prefix, "value": "none"}]}
