"""Draws roles, grants and what each role sees, for people who query the graph themselves."""

from collections.abc import Iterable
from typing import Any

from graph_lineage.graph.describing import Describer
from graph_lineage.graph.engine import Execute
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.names import field_id, role_id
from graph_lineage.model.time import FOREVER
from graph_lineage.model.visibility import Visibility


def write_grants(run: Execute, views: Iterable[DatasetView], describer: Describer) -> None:
    governed = [view for view in views if view.record.governed]
    if not governed:
        return
    describer.load_grants(governed)
    ids = [member for view in governed for member in view.members]
    run("write/delete_grants", ids=ids)
    run("write/delete_sights", ids=ids)
    roles = {grant.role: role_id(grant.role) for view in governed for grant in describer.grant_history(view)}
    run("write/merge_roles", rows=[{"id": key, "name": name} for name, key in roles.items()])
    grants = [
        {
            "role": roles[grant.role],
            "dataset": member,
            "capabilities": list(grant.capabilities),
            "rowFiltered": grant.row_filtered,
            "since": grant.since,
            "until": grant.until,
            "current": grant.until == FOREVER,
        }
        for view in governed
        for grant in describer.grant_history(view)
        for member in view.members
    ]
    run("write/create_grants", rows=grants)
    run("write/create_sights", rows=[row for view in governed for row in _sights(view, describer, roles)])
    run("write/delete_unused_roles")


def _sights(view: DatasetView, describer: Describer, roles: dict[str, str]) -> list[dict[str, Any]]:
    if describer.is_table_function(view):
        return []
    fields = [
        (field_id(member, key), view.catalog.key(name))
        for member, record in view.members.items()
        for key, name in record.catalog().names.items()
    ]
    sights = {grant.role: describer.sight(view, [grant.role]) for grant in describer.grants(view) if grant.reads}
    return [
        {"role": roles[role], "field": field, "visibility": visibility.value}
        for role, sight in sights.items()
        for field, key in fields
        if (visibility := sight.of(key)) is not Visibility.HIDDEN
    ]
