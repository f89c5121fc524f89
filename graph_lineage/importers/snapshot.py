"""The state that an importer found, and the events that bring its last import up to that state.

Each import leaves an inventory, as a facet of a job of its own. The next one reads it back, so no state is kept beside
the importer.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import orjson
from pydantic import BaseModel, ValidationError

from graph_lineage.model.errors import BadInput
from graph_lineage.model.names import JobName, content_id
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.time import format_instant
from graph_lineage.util.text import printable

Json = dict[str, Any]

INVENTORY_FACET = "graphLineage_import"

_SPEC = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/"


class Subject(NamedTuple):
    """The dataset of a DatasetEvent, or the job of a JobEvent."""

    kind: Literal["dataset", "job"]
    namespace: str
    name: str

    @classmethod
    def of(cls, event: Json) -> "Subject":
        """With secrets hidden, as they are in an inventory that is read back."""
        kind: Literal["dataset", "job"] = "dataset" if "dataset" in event else "job"
        return cls(kind, redact_text(event[kind]["namespace"]), redact_text(event[kind]["name"]))


def drop_event(dataset: Subject) -> Json:
    facets = {"lifecycleStateChange": {"lifecycleStateChange": "DROP"}}
    return {"dataset": {"namespace": dataset.namespace, "name": dataset.name, "facets": facets}}


@dataclass(frozen=True)
class Snapshot:
    """Everything that one importer sees in one place. Its events have no `eventTime`, `producer` or `schemaURL` yet."""

    importer: str
    """The command, such as `import-dbt`."""
    scope: JobName
    """The job that holds the inventory. Imports with the same scope replace each other."""
    events: Sequence[Json]
    """DatasetEvents and JobEvents, in the order in which they are to take effect."""
    ending: Callable[[Subject], Iterable[Json]]
    """The events that end a subject which has gone."""
    notes: Sequence[str] = field(default=())
    """What could not be imported, for the user to read."""
    own_endings: Mapping[Subject, list[Json]] = field(default_factory=dict)
    """In place of `ending`, where a subject's name does not tell how to end it. The inventory keeps them until then."""
    lost: Collection[Subject] | None = None
    """Those that the graph lacks, to be sent even if they have not changed. With None, those that it has as dropped."""
    complete: bool = True
    """False if a note names a part of the change that the events leave out, and that is no blind spot in them."""

    @property
    def producer(self) -> str:
        return f"urn:graph-lineage:{self.importer}"


class Inventory(BaseModel, frozen=True):
    """What an import sent. An empty digest stands for a subject that may or may not have arrived."""

    instant: int = 0
    digests: list[tuple[Subject, str]] = []
    endings: list[tuple[Subject, list[Json]]] = []

    @classmethod
    def read(cls, scope: JobName, job_facets: Json) -> "Inventory":
        try:
            return cls.model_validate(job_facets.get(INVENTORY_FACET, {}))
        except ValidationError as error:
            raise BadInput(printable(f"the job {scope.name} holds no inventory that this release can read")) from error


@dataclass(frozen=True)
class Plan:
    """Whole events. All are empty if nothing changed."""

    opening: list[Json]
    """An inventory of what is about to be sent, by which an interrupted import is finished or undone."""
    endings: list[Json]
    changes: list[Json]
    closing: list[Json]
    """The new inventory, to be sent once the rest is accepted."""
    changed: int = 0
    ended: int = 0
    unchanged: int = 0


def plan_import(snapshot: Snapshot, last: Inventory, now: int, resend: Collection[Subject] = ()) -> Plan:
    """`resend` are subjects to send even if they have not changed."""
    before, after = dict(last.digests), digests_of(snapshot)
    changed = {subject for subject, digest in after.items() if before.get(subject) != digest or subject in resend}
    # Jobs first: to list a dataset as an output after its DROP would bring it back.
    gone = sorted((subject for subject in before if subject not in after), key=lambda each: each.kind == "dataset")
    if not changed and not gone:
        return Plan([], [], [], [], unchanged=len(after))
    # A clock that is behind the last importer's would lose to its events.
    clock = _Clock(snapshot, max(now, last.instant + 1))
    kept = {subject: events for subject, events in last.endings if subject not in after}
    endings = [event for subject in gone for event in kept.get(subject) or snapshot.ending(subject)]
    changes = [event for event in snapshot.events if Subject.of(event) in changed]
    end = clock.instant + len(endings) + len(changes) + 1
    return Plan(
        clock.stamp([_inventory_event(snapshot, end, before | dict.fromkeys([*gone, *sorted(changed)], ""), kept)]),
        clock.stamp(endings),
        clock.stamp(changes),
        clock.stamp([_inventory_event(snapshot, end, after, {})]),
        len(changed),
        len(gone),
        len(after) - len(changed),
    )


def digests_of(snapshot: Snapshot) -> dict[Subject, str]:
    digests: dict[Subject, str] = {}
    for event in snapshot.events:
        subject = Subject.of(event)
        if not all(subject):  # The server would refuse its ending too, and so every later import.
            raise BadInput(f"a {subject.kind} has an empty {'name' if subject.namespace else 'namespace'}")
        content = digests.get(subject, "").encode() + orjson.dumps(event, option=orjson.OPT_SORT_KEYS)
        digests[subject] = content_id(content)[:16]
    return digests


def _inventory_event(
    snapshot: Snapshot, instant: int, digests: dict[Subject, str], kept: Mapping[Subject, list[Json]]
) -> Json:
    endings = [*kept.items(), *snapshot.own_endings.items()]
    inventory = Inventory(instant=instant, digests=list(digests.items()), endings=endings).model_dump(mode="json")
    return {"job": {**snapshot.scope._asdict(), "facets": {INVENTORY_FACET: inventory}}}


@dataclass
class _Clock:
    """Gives each event a microsecond of its own, since SQL is read only with the schemas of earlier instants."""

    snapshot: Snapshot
    instant: int

    def stamp(self, events: Sequence[Json]) -> list[Json]:
        first, self.instant = self.instant, self.instant + len(events)
        return [self._whole(event, instant) for instant, event in enumerate(events, first)]

    def _whole(self, event: Json, instant: int) -> Json:
        kind = Subject.of(event).kind
        whole = {**event, kind: self._with_bases(event[kind])}
        whole |= {side: list(map(self._with_bases, event[side])) for side in ("inputs", "outputs") if side in event}
        schema = f"{_SPEC}{kind.title()}Event"
        return {"eventTime": format_instant(instant), "producer": self.snapshot.producer, "schemaURL": schema, **whole}

    def _with_bases(self, owner: Json) -> Json:
        """The specification asks these two members of every facet."""
        base = {"_producer": self.snapshot.producer, "_schemaURL": f"{_SPEC}BaseFacet"}
        return {**owner, "facets": {name: base | facet for name, facet in owner.get("facets", {}).items()}}
