"""An audit: the exposures, less those that someone has accepted."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import NamedTuple

from pydantic import BaseModel

from graph_lineage.client.http import LARGEST_PAGE, Connection, Json
from graph_lineage.model.errors import NotFound, Unavailable
from graph_lineage.util.text import printable

_QUERY = """
query Audit($role: String, $dataset: DatasetRef, $at: DateTime, $first: Int!, $after: String) {
  page: exposures(role: $role, dataset: $dataset, at: $at, first: $first, after: $after) {
    items {
      role kind certain restricted { ...Named } exposed { ...Named }
      path { source { ...Named } target { ...Named } job { namespace name } guessed }
    }
    blindSpots { kind dataset { namespace name } field { name } job { namespace name } message }
    notices { code message }
    next
  }
}
fragment Named on Field { name dataset { namespace name } }
"""
_ROLES = "query Roles($name: String!) { role(name: $name) { name } roles { name } }"


class Key(NamedTuple):
    """What an accepted exposure is matched by. Its kind and its path may change."""

    role: str
    restricted: tuple[str, str, str]
    exposed: tuple[str, str, str]


class _Field(BaseModel):
    namespace: str
    dataset: str
    field: str


class Entry(BaseModel):
    role: str
    restricted: _Field
    exposed: _Field

    @property
    def key(self) -> Key:
        places = ((it.namespace, it.dataset, it.field) for it in (self.restricted, self.exposed))
        return Key(self.role, *places)


class Audit(NamedTuple):
    exposures: list[Json]
    """Those that are not accepted."""
    accepted: set[Key]
    """The accepted ones that were found."""
    blind_spots: list[Json]
    """Where there may be more."""


def audit(
    client: Connection,
    accepted: Collection[Key] = (),
    *,
    role: str | None = None,
    dataset: Json | None = None,
    at: str | None = None,
) -> Audit:
    """Raises Unavailable rather than answer from a graph that is behind."""
    if role is not None:
        _require_role(client, role)
    pages = list(client.pages(_QUERY, {"role": role, "dataset": dataset, "at": at, "first": LARGEST_PAGE}))
    notices = {notice["code"]: notice["message"] for page in pages for notice in page["notices"]}
    if "STALE" in notices:
        raise Unavailable(f"the audit would be incomplete, so run it again. {notices['STALE']}")
    found = {Entry.model_validate(it).key: it for page in pages for it in map(plain_exposure, page["items"])}
    return Audit(
        [exposure for key, exposure in found.items() if key not in accepted],
        {key for key in found if key in accepted},
        pages[0]["blindSpots"],
    )


def _require_role(client: Connection, role: str) -> None:
    """A mistyped role has no exposures, and would open the gate."""
    known = client.graphql(_ROLES, {"name": role})
    if known["role"] is None:
        names = [printable(it["name"]) for it in known["roles"]]
        raise NotFound(f"no grant has named the role {printable(role)!r}", get_close_matches(role, names, cutoff=0.4))


def plain_exposure(exposure: Json) -> Json:
    path = [
        edge | {"source": field_ref(edge["source"]), "target": field_ref(edge["target"])} for edge in exposure["path"]
    ]
    return exposure | {
        "restricted": field_ref(exposure["restricted"]),
        "exposed": field_ref(exposure["exposed"]),
        "path": path,
    }


def field_ref(field: Json) -> Json:
    return {"namespace": field["dataset"]["namespace"], "dataset": field["dataset"]["name"], "field": field["name"]}
