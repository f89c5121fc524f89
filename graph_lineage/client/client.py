"""The public client. Every name here is a promise, so add few."""

import json
import warnings
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal, TypeVar

from graph_lineage.client import flatten
from graph_lineage.client.changes import list_changes, search_causes
from graph_lineage.client.check import check_change
from graph_lineage.client.exposures import audit
from graph_lineage.client.http import Connection, Event, Json, as_json, each_event
from graph_lineage.client.lineage import dataset_lineage, field_lineage
from graph_lineage.client.rows import Access, BlindSpot, Cause, Change, Check, Exposure, IncompleteAnswer, Rows, Trace
from graph_lineage.client.visibility import dataset_access, field_access
from graph_lineage.model.errors import BadInput

Time = datetime | date | timedelta | str
"""A timedelta is that long ago. A time without a zone is UTC."""
_Answer = TypeVar("_Answer", bound=Rows[Any] | Check)

_DIRECTIONS = ("backward", "forward", "both")


class Client(Connection):
    """A graph-lineage server. A dataset needs its `namespace` only if several hold that name."""

    def trace(
        self,
        dataset: str,
        field: str | None = None,
        *,
        namespace: str | None = None,
        direction: Literal["backward", "forward", "both"] = "backward",
        depth: int | None = None,
        at: Time | None = None,
        since: Time | None = None,
        until: Time | None = None,
        indirect: bool = True,
        guess: bool = False,
        limit: int = 5000,
    ) -> Trace:
        """The edges of a field's lineage, or without `field` of a dataset's: now, at an instant or in a window."""
        if direction.lower() not in _DIRECTIONS:
            raise BadInput(f"direction must be one of {', '.join(_DIRECTIONS)}")
        asked = {"direction": direction.upper(), "depth": depth, "limit": limit}
        times = {"at": _time(at), "window": _window(since, until)}
        if field is None:
            answer = dataset_lineage(self, {"dataset": self._dataset(dataset, namespace), **asked, **times})
        else:
            start = {"field": self.find_field(dataset, field, namespace), "indirect": indirect, "guess": guess}
            answer = field_lineage(self, {**start, **asked, **times})
        # A caller who set a depth knows that the trace ends there.
        is_expected = answer["truncated"] == "DEPTH" and not (answer["blindSpots"] or self.last_was_stale)
        trace = flatten.trace(answer)
        return trace if is_expected else self._noted(trace, cut=answer["truncated"])

    def visibility(
        self, dataset: str, field: str | None = None, *, namespace: str | None = None, at: Time | None = None
    ) -> Rows[Access]:
        """A row for each role that can read a field, whole, in part or masked. Without `field`, for every field."""
        named = self._dataset(dataset, namespace)
        if field is None:
            fields = dataset_access(self, named, _time(at))
        else:
            fields = [field_access(self, self.find_field(named["name"], field, named["namespace"]), _time(at))]
        spots = []
        if not (fields and all(each["governed"] for each in fields)):
            spots = [_no_grants(named, field, any_field=bool(fields))]
        rows = (row for each in fields for row in flatten.access(each))
        return self._noted(Rows(rows, not (spots or self.last_was_stale), spots))

    def exposures(
        self,
        dataset: str | None = None,
        *,
        namespace: str | None = None,
        role: str | None = None,
        at: Time | None = None,
    ) -> Rows[Exposure]:
        """Where a role can read, or may be able to, data that is kept from it elsewhere."""
        found = audit(self, role=role, dataset=self._dataset_filter(dataset, namespace), at=_time(at))
        spots = map(flatten.blind_spot, found.blind_spots)
        return self._noted(Rows(map(flatten.exposure, found.exposures), not found.blind_spots, spots))

    def changes(
        self,
        dataset: str | None = None,
        *,
        namespace: str | None = None,
        kinds: Sequence[str] | None = None,
        since: Time | None = None,
        until: Time | None = None,
    ) -> Rows[Change]:
        """What changed, of one dataset or of everything, newest first. `kinds` are GraphQL's `ChangeKind`."""
        wanted = None if kinds is None else [kind.upper() for kind in ([kinds] if isinstance(kinds, str) else kinds)]
        found = list_changes(self, self._dataset_filter(dataset, namespace), wanted, _window(since, until))
        return self._noted(Rows(map(flatten.change, found), not self.last_was_stale))

    def root_causes(
        self,
        dataset: str,
        field: str | None = None,
        *,
        since: Time,
        until: Time | None = None,
        namespace: str | None = None,
        first: int = 20,
    ) -> Rows[Cause]:
        """The changes upstream that can bear on a dataset or a field, likeliest first."""
        found = search_causes(self, self._dataset(dataset, namespace), field, _window(since, until) or {}, first)
        spots = map(flatten.blind_spot, found["blindSpots"])
        causes = Rows(map(flatten.cause, found["causes"]), found["complete"], spots)
        return self._noted(causes, cut=found["truncated"] or ("LIMIT" if found["hasMore"] else None))

    def check(self, events: Iterable[Event] | Event) -> Check:
        """What these events would break, affect and expose. Nothing is stored."""
        proposed = [_parsed(event, position) for position, event in enumerate(each_event(events))]
        if not proposed:
            raise BadInput("found no events to check")
        return self._noted(flatten.check(check_change(self, proposed)))

    def _dataset(self, name: str, namespace: str | None) -> Json:
        return self.find_dataset(name, namespace)._asdict()

    def _dataset_filter(self, name: str | None, namespace: str | None) -> Json | None:
        if name is None and namespace is not None:
            raise BadInput("namespace goes with a dataset")
        return None if name is None else self._dataset(name, namespace)

    def _noted(self, answer: _Answer, cut: str | None = None) -> _Answer:
        if not answer.complete:
            causes = [f"it was cut at its {cut.lower()}"] if cut else []
            causes += ["the graph was behind"] if self.last_was_stale else []
            if spots := answer.blind_spots:
                causes.append(f"see its blind_spots ({len(spots)}), such as: {spots[0].message}")
            warnings.warn(f"the answer may be incomplete: {'; '.join(causes)}", IncompleteAnswer, stacklevel=3)
        return answer


def _no_grants(dataset: Json, field: str | None, *, any_field: bool) -> BlindSpot:
    cause = "No role tags say who can read" if any_field else "No field is known of"
    message = f"{cause} {dataset['name']}."
    place = {"namespace": dataset["namespace"], "dataset": dataset["name"]}
    return BlindSpot(kind="NO_GRANTS", field=field, job=None, message=message, **place)


def _parsed(event: Event, position: int) -> Any:
    try:
        return json.loads(as_json(event, position))
    except ValueError as error:
        raise BadInput(f"events[{position}] is not JSON: {error}") from error


def _time(given: Time | None) -> str | None:
    if isinstance(given, timedelta):
        try:
            return (datetime.now(UTC) - abs(given)).isoformat()
        except OverflowError:
            raise BadInput(f"{abs(given.days):,} days ago is not a possible time") from None
    return given.isoformat() if isinstance(given, date) else given


def _window(since: Time | None, until: Time | None) -> Json | None:
    return None if since is None and until is None else {"start": _time(since), "end": _time(until)}
