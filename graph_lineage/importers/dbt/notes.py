"""What an import could not tell, for the user to read."""

from collections.abc import Iterator, Mapping, Sequence

from graph_lineage.importers.dbt.artifacts import Documented, Manifest
from graph_lineage.importers.dbt.columns import Basis, Columns, folded
from graph_lineage.importers.dbt.project import Relation, is_ephemeral
from graph_lineage.importers.dbt.queries import query_of

_MOST_NAMED = 5


def notes_on(manifest: Manifest, relations: Sequence[Relation], columns: Mapping[str, Columns]) -> list[str]:
    models = [each for each in relations if each.has_job]
    without_sql = [each.node for each in models if not query_of(each.node)]
    built = [each for each in relations if each.is_built]
    ephemeral = filter(is_ephemeral, manifest.nodes.values())
    found = {
        "No compiled SQL, and so no column lineage (run `dbt compile` on the whole project)": [
            node.name for node in without_sql if node.language == "sql"
        ],
        "Not written in SQL, and so no column lineage": [node.name for node in without_sql if node.language != "sql"],
        "Columns unknown or only partly known (`dbt docs generate` writes them to catalog.json)": [
            each.name for each in relations if not columns[each.name].complete
        ],
        "Columns taken from catalog.json, which may be older than the project": [
            each.name for each in built if columns[each.name].basis is Basis.CATALOG
        ],
        "Tests of a column that does not exist": [
            name for each in relations for name in _broken_tests(each, columns[each.name])
        ],
        "Tags and meta left out, since an ephemeral model has no table": [
            node.name for node in ephemeral if any(map(_has_labels, node.columns.values()))
        ],
        "Hooks, whose SQL is not read": [
            each.node.name for each in built if each.node.config.pre_hooks or each.node.config.post_hooks
        ],
    }
    unread = [f"{each.node.name} ({columns[each.name].unread})" for each in models if columns[each.name].unread]
    return [f"{what}: {_some(names)}" for what, names in (found | {"SQL read only in part": unread}).items() if names]


def _has_labels(column: Documented) -> bool:
    return bool(column.all_tags or column.all_meta)


def _broken_tests(relation: Relation, columns: Columns) -> Iterator[str]:
    """A test's `column_name` may be any expression, so only plain names are judged."""
    known = {folded(each.path) for each in columns.listed}
    for test in relation.tests if columns.complete else ():
        if folded(test.column_name).isidentifier() and folded(test.column_name) not in known:
            yield test.name


def _some(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + rest
