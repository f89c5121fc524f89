"""Which fields are protected, and from which roles."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from graph_lineage.graph.read_catalog import fields_tagged, list_roles, list_tag_keys, role_datasets
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.grants import EVERY_FIELD
from graph_lineage.model.tags import Tag
from graph_lineage.model.time import At
from graph_lineage.services.access.columns import fields_held, never_listed, unlisted_but_read
from graph_lineage.services.access.role_masks import RoleMasks
from graph_lineage.services.access.tags import own_tags

_DENIALS = ("false", "no", "none", "0")


class KeptFrom(NamedTuple):
    """Roles, as masks."""

    restricted: int
    """They may select from the field's dataset, and have the field masked or hidden."""
    ungranted: int
    """They may not select from it."""


def is_sensitive(tag: Tag, sensitive_tags: Iterable[str]) -> bool:
    """Each of `sensitive_tags` is KEY or KEY=VALUE, in any letter case. KEY alone is not met by `pii: false`."""
    key, value = tag.key.casefold(), tag.value.strip().casefold()
    return any(
        it == f"{key}={value}" or (it == key and value not in _DENIALS) for it in map(str.casefold, sensitive_tags)
    )


class Protection:
    def __init__(self, session: ReadSession, at: At, sensitive_tags: Collection[str], role: str | None) -> None:
        """Every role's grants decide what is protected, also where only one role is asked about."""
        self._session, self._at, self._sensitive_tags = session, at, sensitive_tags
        self._roles = [name for name, holds in list_roles(session, at.instant).items() if holds]
        self.masks = RoleMasks(session, self._roles, at.instant)
        self.asked = self.masks.mask(self._roles if role is None else [role])
        """The roles asked about."""
        self._every_role = role is None
        self._found: dict[DatasetView, dict[FieldView, KeptFrom]] = {}

    @cached_property
    def _sensitive_keys(self) -> list[str]:
        wanted = {form.casefold() for tag in self._sensitive_tags for form in (tag, tag.partition("=")[0])}
        return [key for key in list_tag_keys(self._session) if key.casefold() in wanted]

    @cached_property
    def sensitive(self) -> set[FieldView]:
        """The fields with a sensitive tag of their own, governed or not."""
        tagged = (field for key in self._sensitive_keys for field in fields_tagged(self._session, key, self._at))
        return self._sensitive_in({field.dataset for field in tagged})

    def _sensitive_in(self, views: Collection[DatasetView]) -> set[FieldView]:
        session, instant = self._session, self._at.instant
        if not self._sensitive_keys:
            return set()
        session.describer.load_tags(views, instant)
        return {
            field
            for view in views
            for field, tags in own_tags(session, view, instant).items()
            if any(is_sensitive(tag, self._sensitive_tags) for tag in tags)
        }

    def datasets(self) -> set[DatasetView]:
        """All that may have a protected field."""
        granted = role_datasets(self._session, self._roles)
        return {view for role in self._roles for view in granted[role]} | {field.dataset for field in self.sensitive}

    def fields(self, views: Collection[DatasetView]) -> dict[FieldView, KeptFrom]:
        """The protected fields of those that are governed. The masks hold only the roles asked about."""
        masks = self.masks
        masks.load(views)
        governed = [view for view in views if masks.are_known(view)]
        missing = [view for view in governed if view not in self._found]
        held, sensitive = fields_held(self._session, missing, self._at.instant), self._sensitive_in(missing)
        for field in unlisted_but_read(self._session, missing, self._at.instant):
            held[field.dataset] = [*held[field.dataset], field]
        for view, fields in held.items():
            restricted, ungranted = masks.restricted(view, fields), self.asked & ~masks.selecting(view)
            self._found[view] = {
                field: KeptFrom(restricted.get(field, 0) & self.asked, ungranted)
                for field in fields
                if field in restricted or field in sensitive
            }
        return {field: roles for view in governed for field, roles in self._found[view].items()}

    def watched(self, views: Collection[DatasetView]) -> list[FieldView]:
        """The fields to follow: the protected ones, and those that may be for all that is known."""
        masks, views = self.masks, set(views)
        protected = [field for field, roles in self.fields(views).items() if self._every_role or any(roles)]
        ungoverned = self._sensitive_in([view for view in views if not masks.are_known(view)])
        return sorted((*protected, *ungoverned, *self._unnamed(views)), key=lambda field: field.sort_key)

    def _unnamed(self, views: set[DatasetView]) -> list[FieldView]:
        """Where no schema lists every column, `*` stands for the hidden ones that no event has named."""
        masks, session, instant = self.masks, self._session, self._at.instant
        kept_out = {view: ~masks.seeing_untagged(view) for view in views}
        hiding = [view for view, roles in kept_out.items() if roles & masks.selecting(view) and roles & self.asked]
        wider = never_listed(session, hiding, instant)
        return [it.field(EVERY_FIELD) for it in hiding if it in wider or not session.describer.columns(it, instant)]

    def readable(self, view: DatasetView) -> list[FieldView]:
        """Its fields that a role asked about may see. `*` stands for those that no event has named."""
        masks = self.masks
        masks.load([view])
        fields = [view.field(key) for key in (*view.catalog.names, EVERY_FIELD)]
        return [it for it in fields if masks.visible(it) & self.asked] if masks.are_known(view) else fields
