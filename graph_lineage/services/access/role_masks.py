"""For each field, the roles that see it and those that it is kept from, as bits: one search then serves every role."""

from collections.abc import Iterable

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.grants import EVERY_FIELD, Grant
from graph_lineage.model.visibility import Visibility
from graph_lineage.services.access.columns import fields_removed
from graph_lineage.services.access.visibility import is_knowable, load_visibility


class RoleMasks:
    def __init__(self, session: ReadSession, roles: Iterable[str], instant: int) -> None:
        self._session, self._instant = session, instant
        self._bits = {role: 1 << place for place, role in enumerate(sorted(roles))}
        self._readers: dict[DatasetView, list[Grant]] = {}
        self._known: set[DatasetView] = set()
        self._removed: set[FieldView] = set()
        """Of datasets that are granted whole. Elsewhere a column loses its tag when it goes."""
        self._flat: dict[DatasetView, dict[str, int]] = {}

    def names(self, mask: int) -> list[str]:
        return [role for role, bit in self._bits.items() if mask & bit]

    def mask(self, roles: Iterable[str]) -> int:
        return sum(self._bits.get(role, 0) for role in roles)

    def load(self, views: Iterable[DatasetView]) -> None:
        """Comes before any question about these datasets."""
        session, instant = self._session, self._instant
        missing = {view for view in views if view not in self._readers}
        load_visibility(session, missing, instant)
        for view in missing:
            session.time_left()
            # A dataset that was renamed away keeps its grants, yet holds nothing to read.
            readable = is_knowable(session, view, instant) and not session.describer.is_dropped(view, instant)
            grants = session.describer.grants(view, instant) if readable else []
            self._known.update([view] * readable)
            self._readers[view] = [grant for grant in grants if grant.reads and grant.role in self._bits]
            if self._readers[view] and not view.catalog.nested:
                self._flat[view] = self._visible_by_key(view)
        self._removed |= fields_removed(session, [view for view in missing if self.seeing_untagged(view)], instant)

    def _visible_by_key(self, view: DatasetView) -> dict[str, int]:
        """With no nesting a field's own tag decides, which is many times quicker than asking about each role."""
        by_path: dict[str, int] = {}
        for grant in self._readers[view]:
            bit = self._bits[grant.role]
            for path in grant.visible:
                by_path[path] = by_path.get(path, 0) | bit
        by_path.pop(EVERY_FIELD, None)
        masks = dict.fromkeys(view.catalog.names, self.seeing_untagged(view))
        for path, mask in by_path.items():
            key = view.catalog.key(path)
            masks[key] = masks.get(key, 0) | mask
        for grant in self._readers[view]:
            for key in map(view.catalog.key, (*grant.masked, *grant.hidden)):
                masks[key] = masks.get(key, 0) & ~self._bits[grant.role]
        return masks

    def _seeing(self, field: FieldView, *wanted: Visibility) -> int:
        effective_access, view = self._session.describer.effective_access, field.dataset
        return sum(
            self._bits[grant.role]
            for grant in self._readers[view]
            if effective_access(view, [grant.role], self._instant).of(field.key) in wanted
        )

    def visible(self, field: FieldView) -> int:
        flat = self._flat.get(field.dataset)
        if flat is not None and field.key in field.dataset.catalog.names:
            return flat.get(field.key, 0)
        return self._seeing(field, Visibility.VISIBLE)

    def are_known(self, view: DatasetView) -> bool:
        """Whether it is there, and role tags say who reads it."""
        return view in self._known

    def selecting(self, view: DatasetView) -> int:
        return self.mask(grant.role for grant in self._readers[view])

    def seeing_untagged(self, view: DatasetView) -> int:
        return self.mask(grant.role for grant in self._readers[view] if grant.shows_untagged)

    def restricted(self, view: DatasetView, fields: list[FieldView]) -> dict[FieldView, int]:
        """Those of its fields that are masked or hidden for a role that may select from it."""
        if (flat := self._flat.get(view)) is None:
            masks = (self._seeing(field, Visibility.MASKED, Visibility.HIDDEN) for field in fields)
        else:
            readers = self.selecting(view)
            masks = (readers & ~flat.get(field.key, 0) for field in fields)
        return {field: mask for field, mask in zip(fields, masks, strict=True) if mask}

    def readable_parts(self, field: FieldView) -> list[tuple[FieldView, int]]:
        """The field with the roles that see it whole, and its outermost parts that other roles see."""
        view = field.dataset
        if not self._readers[view] or field in self._removed:
            return []
        masks = {field.key: self.visible(field)}
        parts = [(field, masks[field.key])]
        for key in view.catalog.descendants(field.key):  # a parent sorts before its children
            masks[key] = self.visible(view.field(key))
            parts.append((view.field(key), masks[key] & ~masks.get(view.catalog.ancestors(key)[0], 0)))
        return [part for part in parts if part[1]]
