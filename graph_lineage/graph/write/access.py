"""Grants, and what each role sees. They are stored under every name of a dataset."""

from collections.abc import Iterator, Mapping
from functools import cache, partial

from graph_lineage.graph.write.aliases import Groups
from graph_lineage.graph.write.intervals import Fact, IntervalChanges, state_fact
from graph_lineage.graph.write.timeline import Steps
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.fields import FieldCatalog
from graph_lineage.model.grants import Grant, decode_grants
from graph_lineage.model.names import field_id, role_id
from graph_lineage.model.schema import Schema
from graph_lineage.model.statements import Topic
from graph_lineage.model.timelines import Interval, intervals_of, merged
from graph_lineage.model.validity import Condition
from graph_lineage.model.validity.descriptions import Described
from graph_lineage.model.visibility import EffectiveAccess, Visibility


def follow_access(
    space: Workspace,
    intervals: IntervalChanges,
    groups: Groups,
    role_changes: Mapping[str, list[Interval]],
    schema_changes: Mapping[str, list[Interval]],
    rebuilt: set[str],
) -> None:
    """`rebuilt` are the names whose whole history has to be written again, as when they have a new field."""
    changed = {group: list(spans) for group, spans in role_changes.items()}
    for group, spans in schema_changes.items():
        changed.setdefault(group, []).extend(spans)
    wanted = {each: [Interval()] for each in rebuilt if space.dataset(space.group_of(each)).governed}
    for group, spans in changed.items():
        if spans and space.dataset(group).governed:
            wanted = dict.fromkeys(groups.members(group), merged(spans)) | wanted
    for member, spans in wanted.items():
        facts = cache(partial(_facts, space, member))
        for span in spans:
            roles, schemas = (
                space.timelines.steps(space.group_of(member), it, span) for it in (Topic.ROLES, Topic.SCHEMA)
            )
            steps = [(instant, facts(*state)) for instant, state in _together(roles, schemas)]
            intervals.restate(
                f"{member} access", span, intervals_of(steps, span.end), is_new=space.claims.is_new(member)
            )


def _together(roles: Steps, schemas: Steps) -> Iterator[tuple[int, tuple[bool, str, str]]]:
    """From each instant on: whether a role tag has come, and the documents of the grants and of the schema."""
    role_at, schema_at = dict(roles), dict(schemas)
    role: Described = roles[0][1]
    schema: Described = schemas[0][1]
    for instant in sorted(role_at.keys() | schema_at.keys()):
        role, schema = role_at.get(instant, role), schema_at.get(instant, schema)
        yield instant, (bool(role.authors), role.content, schema.content)


def _facts(space: Workspace, member: str, governed: bool, grants_id: str, schema_id: str) -> list[Fact]:
    grants = space.documents.get(grants_id, decode_grants) if grants_id else []
    facts = [state_fact("dataset", member, Condition.GOVERNED)] * governed + [_granted(it, member) for it in grants]
    claims = space.dataset(member)
    if not grants or claims.is_function:
        return facts
    columns = [each.path for each in space.documents.get(schema_id, Schema.decode).columns] if schema_id else []
    tagged = {path for grant in grants for path in (*grant.visible, *grant.masked, *grant.hidden)}
    catalog = FieldCatalog((*tagged, *claims.spellings, *columns), claims.case_collisions, claims.flat)
    fields = {key: field_id(member, key) for key in map(catalog.key, claims.spellings)}
    present = frozenset(map(catalog.key, columns)) or None
    for grant in grants:
        effective, role = EffectiveAccess([grant], catalog, present), role_id(grant.role)
        seen = ((field, effective.of(key)) for key, field in fields.items())
        facts += (
            Fact("sees", role, field, (("visibility", it.value),)) for field, it in seen if it is not Visibility.HIDDEN
        )
    return facts


def _granted(grant: Grant, member: str) -> Fact:
    properties = {
        "capabilities": grant.capabilities,
        "rowFiltered": grant.row_filtered,
        "visible": grant.visible,
        "masked": grant.masked,
        "hidden": grant.hidden,
    }
    return Fact(
        "grants", role_id(grant.role), member, (*properties.items(),), ("merge_roles", role_id(grant.role), grant.role)
    )
