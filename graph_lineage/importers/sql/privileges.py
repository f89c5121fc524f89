"""The role tags that a change's GRANT and REVOKE statements would leave. Only a check reads them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sqlglot import Dialect

from graph_lineage.importers.role_tags import role_tags, role_tags_facet
from graph_lineage.importers.snapshot import Json
from graph_lineage.importers.sql.catalog import Catalog
from graph_lineage.importers.sql.commands import Command
from graph_lineage.importers.sql.imported import StoredGraph
from graph_lineage.importers.sql.names import column_name
from graph_lineage.model.grants import EVERY_FIELD, Grant
from graph_lineage.sql.calls import statements
from graph_lineage.sql.outline import NAMES, WORD, Statement
from graph_lineage.sql.tables import TableName

_ANY = r"(?:grant|revoke|alter default privileges) "
_ON_TABLES = (
    rf"(?:grant|revoke) (?!grant option )(?P<privileges>{WORD}+?)on "
    rf"(?:all (?:tables|views) in schema (?P<schemas>{NAMES})|(?:table |(?:materialized )?view )?(?P<tables>{NAMES}))"
    rf"(?:to|from) (?:role |group )?(?P<roles>{WORD}(?:, {WORD})*)(?:$|with |granted |cascade |restrict )"
)
_ON_OTHER_OBJECTS = rf"{WORD}+?on (?:sequence|all sequences|type|domain|language|tablespace|warehouse) (?!to |from )"
_READING = r"(?:select|all|all privileges|ownership) (?P<columns>\(\) )?$"


class Privileges:
    """Follows who may read, and no other privilege."""

    def __init__(self, catalog: Catalog, graph: StoredGraph) -> None:
        self._catalog, self._graph = catalog, graph
        self._grants: dict[TableName, dict[str, Grant]] = {}
        # Grants stay with a stored table that is renamed, so what takes its old name starts with none.
        moved = ((old, it.name) for old, it in catalog.gone.values() if not (it.definition or it.dropped_by))
        for old, new in moved:
            if grants := graph.grants(old):
                self._grants[new] = grants
                if not catalog.is_gone(old):
                    self._grants.setdefault(old, {})

    def apply(self, commands: Iterable[Command]) -> Iterator[tuple[Command, str]]:
        """Also those in blocks. Yields each that it cannot apply, with the reason."""
        for command in (it for it in commands if not (it.routine or it.unread or self._graph.has_run(it.file))):
            if re.search(r"(?i)\b(?:grant|revoke)\b", command.text):
                for part in statements(command.text, Dialect.get_or_raise(command.context.dialect)):
                    if isinstance(part, Statement) and part.match(_ANY) and (why := self._apply(command, part)):
                        yield command, why

    def _apply(self, command: Command, statement: Statement) -> str:
        """Returns why it could not, or empty text."""
        if not (found := statement.match(_ON_TABLES)):
            return (
                ""
                if statement.match(_ON_OTHER_OBJECTS)
                else "only the privileges on tables and views that exist are followed"
            )
        reading = [each for item in found["privileges"].items() if (each := item.match(_READING))]
        listed = (each["columns"].inside().items() for each in reading)
        columns = {name for items in listed for name in [_name(it) for it in items] or [EVERY_FIELD]}
        if not columns:
            return ""
        named = {str(name): self._catalog.final_name(name.table(), command.context) for name in found["tables"].items()}
        tables = [table for table in named.values() if table]
        tables += [it for each in found["schemas"].items() for it in self._catalog.names_in(each.table(), command)]
        roles = set(map(_name, found["roles"].items()))
        if statement.verb == "grant" and "public" in map(str.lower, roles):
            roles.update(self._graph.roles)
        reason = next((f"neither the graph nor the files have {name}" for name, it in named.items() if not it), "")
        for table in (each for each in tables if not self._catalog.is_gone(each)):
            grants = self._grants[table] if table in self._grants else self._graph.grants(table)
            if not grants and command.file in self._graph.imported_files and self._graph.columns(table) is not None:
                # An old statement, which `import-sql` leaves out, would look new in every check.
                reason = f"the graph has no grants on {'.'.join(table)} to compare with"
                continue
            for role in roles:
                (_grant if statement.verb == "grant" else _revoke)(grants, role, columns)
            self._grants[table] = grants
        return reason

    def events(self, role_prefix: str) -> Iterator[Json]:
        for table, grants in self._grants.items():
            tags = [tag for _, grant in sorted(grants.items()) for tag in _tags(grant, role_prefix)]
            facets = {"tags": role_tags_facet(tags, role_prefix)}
            yield {"dataset": {"namespace": self._graph.namespace, "name": ".".join(table), "facets": facets}}


def _name(item: Statement) -> str:
    return column_name(item.tokens[0], item)


def _grant(grants: dict[str, Grant], role: str, columns: set[str]) -> None:
    held = grants.get(role, Grant(role, (), False, (), ()))
    visible = columns.difference(held.masked).union(held.visible)
    grants[role] = replace(held, capabilities=(*held.capabilities, "select"), visible=tuple(sorted(visible)))


def _revoke(grants: dict[str, Grant], role: str, columns: set[str]) -> None:
    """To revoke a column takes nothing from a grant of the whole table."""
    if held := grants.pop(role, None):
        visible = tuple(each for each in held.visible if each not in columns)
        if EVERY_FIELD not in columns and (visible or held.masked):
            grants[role] = replace(held, visible=visible)


def _tags(grant: Grant, role_prefix: str) -> Iterator[Json]:
    key, capabilities = role_prefix + grant.role, sorted(set(grant.capabilities))
    return role_tags(key, capabilities, grant.visible, grant.masked, row_filtered=grant.row_filtered)
