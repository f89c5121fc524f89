"""A check of proposed events, less the exposures that someone has accepted."""

from collections.abc import Collection, Sequence

from graph_lineage.client.exposures import Entry, Key, field_ref, plain_exposure
from graph_lineage.client.http import Connection, Json
from graph_lineage.model.errors import Unavailable

_QUERY = """
query Check($events: [JSON!]!) {
  checkChange(events: $events) {
    changed { namespace name }
    differences { field { ...Named } kind before after }
    breaks { field { ...Named } dataset { namespace name } job { namespace name } message }
    affected { ...Named }
    affectedDatasets { dataset { namespace name } certain owners }
    newExposures { ...Exposed }
    closedExposures { ...Exposed }
    blindSpots { kind dataset { namespace name } field { name } job { namespace name } message }
    complete
  }
}
fragment Named on Field { name dataset { namespace name } }
fragment Exposed on Exposure {
  role kind certain restricted { ...Named } exposed { ...Named }
  path { source { ...Named } target { ...Named } job { namespace name } guessed }
}
"""


def check_change(client: Connection, events: Sequence[Json], accepted: Collection[Key] = ()) -> Json:
    """The report, with fields and exposures as `audit` gives them. Raises Unavailable if the graph is behind."""
    report: Json = client.graphql(_QUERY, {"events": events}, path="/graphql?check")["checkChange"]
    if client.last_was_stale:
        raise Unavailable(f"the graph at {client.url} is behind, so the check could miss a break: run it again")
    opened = [(Entry.model_validate(it).key in accepted, it) for it in map(plain_exposure, report["newExposures"])]
    new = [exposure for is_accepted, exposure in opened if not is_accepted]
    return {
        "passed": not (report["breaks"] or new),
        **report,
        "differences": [it | {"field": field_ref(it["field"])} for it in report["differences"]],
        "breaks": [it | {"field": field_ref(it["field"])} for it in report["breaks"]],
        "affected": list(map(field_ref, report["affected"])),
        "newExposures": new,
        "closedExposures": list(map(plain_exposure, report["closedExposures"])),
        "acceptedExposures": [exposure for is_accepted, exposure in opened if is_accepted],
    }
