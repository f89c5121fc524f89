"""Whether a change lies in a rule's scope."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

from graph_lineage.alerts.rules import Rule, Scope
from graph_lineage.graph.read_catalog import list_namespaces, list_roles, list_tag_keys
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import FOREVER, NOW, At, Window
from graph_lineage.openlineage.naming import Naming
from graph_lineage.services.access.protection import is_sensitive
from graph_lineage.services.access.tags import inherited_tags, own_tags
from graph_lineage.services.changes.change import Change
from graph_lineage.services.lineage.traces import trace_dataset
from graph_lineage.services.lineage.traversal import Reach
from graph_lineage.services.lineage.walker import Direction


def unknown_parts(session: ReadSession, naming: Naming, scope: Scope) -> Iterator[str]:
    """Those that no event has named, as `Matcher` compares them."""
    if scope.namespace and scope.dataset:
        if not session.dataset(naming.dataset(scope.namespace, scope.dataset)):
            yield "dataset"
    elif scope.namespace and {scope.namespace, naming.namespace(scope.namespace)}.isdisjoint(list_namespaces(session)):
        yield "namespace"
    if scope.tag:
        wanted = scope.tag.casefold()
        if not any(f"{wanted}=".startswith(f"{key.casefold()}=") for key in list_tag_keys(session)):
            yield "tag"
    if scope.role and scope.role not in list_roles(session, FOREVER):
        yield "role"


class Matcher:
    """A change may itself end a tag, a grant or an edge, so what held just before it counts too."""

    def __init__(self, session: ReadSession, naming: Naming, rule: Rule, since: int) -> None:
        self.rule, self.kinds, self.since = rule, rule.change_kinds, since
        self._session, self._naming, self._scope = session, naming, rule.scope

    @cached_property
    def datasets(self) -> set[DatasetView] | None:
        """None if the rule names no dataset."""
        scope = self._scope
        if not (scope.namespace and scope.dataset):
            return None
        if not (start := self._session.dataset(self._naming.dataset(scope.namespace, scope.dataset))):
            return set()
        found = {start}
        for direction in [Direction.BACKWARD] * scope.upstream + [Direction.FORWARD] * scope.downstream:
            for when in (At(self.since), Window(self.since), NOW):
                found.update(trace_dataset(self._session, start, Reach(direction), when).explored.depths)
        return found

    def matches(self, change: Change) -> bool:
        if change.kind not in self.kinds or change.time < self.since:
            return False
        scope, instants = self._scope, (change.time, change.time - 1)
        if self.datasets is not None and self.datasets.isdisjoint(change.datasets):
            return False
        if scope.namespace and not scope.dataset and not self._is_in(scope.namespace, change):
            return False
        if scope.role and not any(self._concerns(scope.role, change, at) for at in instants):
            return False
        return not scope.tag or any(self._carries(scope.tag, change, at) for at in instants)

    def _is_in(self, namespace: str, change: Change) -> bool:
        if change.job and self._session.jobs([change.job])[change.job].namespace == namespace:
            return True
        wanted = self._naming.dataset(namespace, "").namespace
        return any(name.namespace == wanted for view in change.datasets for name in (view.name, *view.aliases))

    def _concerns(self, role: str, change: Change, instant: int) -> bool:
        if change.role:
            return change.role == role
        views = change.datasets
        grants = self._session.describer.load_grants(views, At(instant))
        return any(grant.role == role and grant.reads for view in views for grant in grants[view])

    def _carries(self, wanted: str, change: Change, instant: int) -> bool:
        session, views = self._session, change.datasets
        fields = [field for field in (*change.fields, change.restricted) if field]
        fields = fields or [view.field(name) for view in views for name in view.catalog.names.values()]
        stated, inherited = session.describer.load_tags(views, instant), inherited_tags(session, fields, instant)
        tags = chain(
            (tag for view in views for tag in chain(*stated[view]) if not tag.field),
            (tag for field in fields for tag in own_tags(session, field.dataset, instant).get(field, ())),
            (each.tag for field in fields for each in inherited[field]),
        )
        return any(is_sensitive(tag, [wanted]) for tag in tags)
