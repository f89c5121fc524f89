"""A dataset under all its names, as the rest of the product sees it."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from graph_lineage.model.claims import DatasetClaims
from graph_lineage.model.fields import FieldCatalog, field_key
from graph_lineage.model.names import DatasetName, field_id
from graph_lineage.model.systems import folded_key, unquoted


class Member(NamedTuple):
    """One of a dataset's names: a Dataset node, and its Field nodes."""

    name: DatasetName
    first_seen: int
    last_seen: int
    annotated_at: int
    type: str
    sub_type: str
    description: str
    preferred: bool
    ignores_case: bool
    renamed: bool
    case_collisions: list[str]
    flat: list[str]
    fields: dict[str, tuple[str, str]]
    """By name, the type and the description of each."""


class FieldView:
    """A view hands out one of these for each field, so they compare and hash by identity."""

    def __init__(self, dataset: "DatasetView", key: str, name: str) -> None:
        self.dataset = dataset
        self.key = key
        self.name = name
        self.known = key in dataset.catalog.names
        """Whether any event has named it."""

    @cached_property
    def id(self) -> str:
        return field_id(self.dataset.id, self.key)

    @cached_property
    def node_ids(self) -> list[str]:
        """Its Field nodes: one under each name of its dataset that has it, the one that counts most first."""
        members = self.dataset.members
        return [
            field_id(member, field_key(spelling, members[member].case_collisions))
            for member, spelling in self.dataset.spellings.get(self.key, ())
        ]

    @cached_property
    def type(self) -> str:
        """From the last schema that gave it one, like the description."""
        return self._stated(0)

    @property
    def description(self) -> str:
        return self._stated(1)

    def _stated(self, place: int) -> str:
        for member, spelling in self.dataset.spellings.get(self.key, ()):
            if text := self.dataset.members[member].fields[spelling][place]:
                return text
        return ""

    @property
    def label(self) -> str:
        return f"{self.dataset.name.name}.{self.name}"

    @property
    def sort_key(self) -> tuple[DatasetName, str]:
        return self.dataset.name, self.name

    def __repr__(self) -> str:
        return f"<{self.label}>"


class DatasetView:
    """Every name of one dataset. Never changed once made."""

    def __init__(self, members: Mapping[str, Member], claims: Mapping[str, DatasetClaims]) -> None:
        """`claims` decide between names that disagree, so a dataset with one name needs none."""
        self.members = members
        self._claims = claims
        self.id = _shown(members)
        self.name = members[self.id].name
        self.first_seen = min(each.first_seen for each in members.values())
        self.last_seen = max(each.last_seen for each in members.values())
        self.annotated_at = max(each.annotated_at for each in members.values())
        self.renamed = any(each.renamed for each in members.values())
        """Whether a rename was ever stated to it or from it."""
        self._fields: dict[str, FieldView] = {}

    @property
    def aliases(self) -> list[DatasetName]:
        return sorted(each.name for key, each in self.members.items() if key != self.id)

    @property
    def type(self) -> str:
        return self.members[self.stated_by("datasetType")].type

    @property
    def description(self) -> str:
        return self.members[self.stated_by("documentation")].description

    @property
    def is_table_function(self) -> bool:
        """Its fields carry no tags, so nothing says who sees them."""
        member = self.members[self.stated_by("datasetType")]
        return is_table_function((member.type, member.sub_type))

    def stated_by(self, facet: str) -> str:
        """The id of the name whose facet counts."""
        stated = ((won, each) for each, claims in self._claims.items() if (won := claims.latest_facets.get(facet)))
        return max(stated, default=(None, self.id))[1]

    @cached_property
    def _ranked_fields(self) -> list[tuple[str, str]]:
        """Each member's id with each of its fields, those that count most last."""
        fields = [(member, name) for member, each in self.members.items() for name in each.fields]

        def rank(field: tuple[str, str]) -> tuple[tuple[int, ...], str]:
            claims = self._claims[field[0]].spellings.get(field[1]) if field[0] in self._claims else None
            return claims.rank if claims else (), field[1]

        return sorted(fields, key=rank)

    @cached_property
    def catalog(self) -> FieldCatalog:
        members = self.members.values()
        return FieldCatalog(
            (name for _, name in self._ranked_fields),
            (name for each in members for name in each.case_collisions),
            (name for each in members for name in each.flat),
        )

    @cached_property
    def spellings(self) -> dict[str, list[tuple[str, str]]]:
        """By field key, the id of each member that has the field, with its spelling there."""
        found: dict[str, list[tuple[str, str]]] = {}
        for member, name in reversed(self._ranked_fields):
            found.setdefault(self.catalog.key(name), []).append((member, name))
        return found

    def field(self, spelling: str) -> FieldView:
        """The field that a name means, whether or not any event named it."""
        found = self._fields.get(spelling)
        if found is None:
            key = self.catalog.key(spelling)
            found = self._fields.get(key) or FieldView(self, key, self.catalog.names.get(key, spelling))
            found = self._fields[spelling] = self._fields.setdefault(key, found)
        return found

    def known_field(self, spelling: str) -> FieldView | None:
        key = self.catalog.key(spelling)
        return self.field(key) if key in self.catalog.names else None

    def asked_field(self, spelling: str) -> FieldView:
        """For a name that a user typed. One that no event named is not kept, so compare it by its key."""
        return self.known_field(spelling) or FieldView(self, self.catalog.key(spelling), spelling)

    def __repr__(self) -> str:
        return f"<{self.name.namespace} {self.name.name}>"


def _shown(members: Mapping[str, Member]) -> str:
    """The id of the name to show. Of its spellings, the oldest without quotes."""
    chosen = min(members, key=lambda each: (not members[each].preferred, members[each].name))
    if len(members) == 1:
        return chosen
    key = folded_key(members[chosen].name)
    spellings = (
        (not it.preferred, unquoted(it.name.name) != it.name.name, it.first_seen, it.name, each)
        for each, it in members.items()
        if folded_key(it.name) == key
    )
    return min(spellings)[-1]


def is_table_function(types: Iterable[str]) -> bool:
    return any("FUNCTION" in each.upper() for each in types)
