"""The journal's events: list them, read one, retract some, and list the retractions."""

from collections.abc import Container
from contextlib import closing
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from graph_lineage.api.auth.caller import key_name
from graph_lineage.api.http import json_response, read_body, service_of
from graph_lineage.api.routes.set_aside import redacted
from graph_lineage.graph import recovery
from graph_lineage.graph.retractions import Retractions
from graph_lineage.journal.store import Entry
from graph_lineage.model.arrivals import SHORT_ID, arrival_of
from graph_lineage.model.errors import BadInput, NotFound
from graph_lineage.model.secrets import redact_text
from graph_lineage.model.time import DAWN, FOREVER, Window, format_instant, parse_instant
from graph_lineage.openlineage.admin_events import admin_facet
from graph_lineage.openlineage.decoding import parse_json
from graph_lineage.openlineage.translation import run_rank
from graph_lineage.server.journal_search import Selection, envelope_of, search
from graph_lineage.server.retract import other_journals, retract
from graph_lineage.server.service import Service

_PAGE = 1000
_LARGEST_REQUEST = 4 << 20


def _instant(text: object) -> int:
    return parse_instant(str(text))


_Id = Annotated[str, Field(pattern=f"^[0-9a-f]{{{SHORT_ID},32}}$")]
_Instant = Annotated[int, BeforeValidator(_instant)]


class _Filter(BaseModel):
    model_config = ConfigDict(extra="forbid")

    run: str | None = Field(None, min_length=1)
    sender: str | None = None
    since: _Instant = DAWN
    until: _Instant = FOREVER

    def selection(self, **more: Any) -> Selection:
        return Selection(run=self.run, sender=self.sender, arrived=Window(self.since, self.until), **more)


class _Listing(_Filter):
    namespace: str = ""
    dataset: str = ""
    after: int = Field(0, ge=0, lt=2**63)
    limit: int = Field(_PAGE, ge=1, le=_PAGE)


class _Retracting(_Filter):
    ids: list[_Id] = []
    reason: str = Field("", max_length=2000)
    dryRun: bool = Field(False, strict=True)


class _One(BaseModel):
    id: _Id


Asked = TypeVar("Asked", bound=BaseModel)


def _parsed(kind: type[Asked], given: object) -> Asked:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadInput(f"{str(problem['loc'][0])[:60] if problem['loc'] else 'the body'}: {problem['msg']}") from error


def _described(service: Service, entry: Entry, retracted: Container[str]) -> dict[str, Any]:
    found = {
        "id": entry.digest.hex(),
        "position": entry.position,
        "receivedAt": format_instant(entry.received),
        "sender": entry.sender or None,
        "retracted": entry.digest.hex() in retracted,
    }
    if not (event := envelope_of(entry)):
        return found | dict.fromkeys(("time", "late", "namespace", "name", "run")) | {"type": "UNREADABLE"}
    kind = "JOB" if event.job else (admin_facet(entry.body) or "dataset").removeprefix("graphLineage_").upper()
    namespace, name = (service.naming.job if event.job else service.naming.dataset)(
        event.subject.namespace, event.subject.name
    )
    return found | {
        "time": format_instant(event.eventTime),
        "late": arrival_of(entry.digest, event.eventTime, entry.received, entry.sender).late,
        "namespace": namespace,
        "name": name,
        "run": redact_text(event.run.runId) if event.run else None,
        "type": run_rank(event.eventType).name if event.run else kind,
    }


def listing(request: Request) -> Response:
    service, asked = service_of(request), _parsed(_Listing, dict(request.query_params))
    if bool(asked.namespace) != bool(asked.dataset):
        raise BadInput("give `namespace` and `dataset` together")
    wanted = asked.selection(dataset=service.naming.dataset(asked.namespace, asked.dataset) if asked.dataset else None)
    service.catch_up(service.settings.read_wait)
    retracted = Retractions.of(service.engine).events
    with closing(search(service, wanted, asked.after)) as found:
        events = [_described(service, entry, retracted) for entry in islice(found, asked.limit)]
    following = events[-1]["position"] if len(events) == asked.limit else None
    return json_response({"events": events, "next": following, "otherJournals": other_journals(service)})


def content(request: Request) -> Response:
    event = _parsed(_One, request.path_params).id
    for entry in search(service_of(request), Selection(ids=frozenset([event]))):
        return redacted(entry)
    raise NotFound(f"this journal has no event {event}")


async def retract_events(request: Request) -> Response:
    service, asked = service_of(request), _parsed(_Retracting, parse_json(await read_body(request, _LARGEST_REQUEST)))
    filters = asked.model_fields_set - {"ids", "reason", "dryRun"}
    if (asked.ids and filters) or not (asked.ids or asked.run or asked.sender is not None):
        raise BadInput("name the events either by their ids, or by a run or a sender")
    if not (asked.dryRun or asked.reason.strip()):
        raise BadInput("a retraction needs a reason")
    shown: list[dict[str, Any]] = []

    def show(entry: Entry) -> None:
        if len(shown) < _PAGE:
            shown.append(_described(service, entry, ()) | {"retracted": not asked.dryRun})

    def answer() -> Response:
        wanted, others = asked.selection(ids=frozenset(asked.ids)), other_journals(service)
        done = retract(service, wanted, key_name(request.scope), asked.reason, dry_run=asked.dryRun, on_event=show)
        counts = {"count": len(done.events), "alreadyRetracted": done.already}
        return json_response(counts | {"events": shown, "retractions": done.retractions, "otherJournals": others})

    return await run_in_threadpool(answer)


def retractions(request: Request) -> Response:
    service = service_of(request)
    service.catch_up(service.settings.read_wait)
    due = recovery.read(service.engine).due
    found = [
        {
            "id": each.id,
            "time": format_instant(each.instant),
            "by": each.by or None,
            "reason": each.reason,
            "events": sorted(each.events),
            "waiting": each.id in due,
        }
        for each in sorted(Retractions.of(service.engine).by_id.values(), key=lambda it: (it.instant, it.id))
    ]
    return json_response({"retractions": found})


routes = [
    Route("/api/v1/admin/events", listing),
    Route("/api/v1/admin/events/{id}", content),
    Route("/api/v1/admin/retractions", retractions),
    Route("/api/v1/admin/retractions", retract_events, methods=["POST"]),
]
