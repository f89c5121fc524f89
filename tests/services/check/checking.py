"""`checkChange`, with answers reduced to names like `customers.email`."""

from typing import NamedTuple

from tests.services.access.asking import NAMED, label

QUERY = (
    """query($events: [JSON!]!) { checkChange(events: $events) {
      changed { name } differences { field { ...N } kind } breaks { field { ...N } dataset { name } job { name } }
      affected { ...N } affectedDatasets { dataset { name } certain owners }
      newExposures { ...X } closedExposures { ...X } blindSpots { kind dataset { name } } complete } }
    fragment X on Exposure { role kind certain restricted { ...N } exposed { ...N } }"""
    + NAMED
)


class Report(NamedTuple):
    changed: set
    differences: set
    breaks: set
    affected: set
    datasets: dict
    opened: dict
    closed: dict
    spots: set


def check(server, *events):
    found = server.query(QUERY, events=events)["checkChange"]
    assert found["complete"] == (not found["blindSpots"])
    return Report(
        {it["name"] for it in found["changed"]},
        {(label(it["field"]), it["kind"]) for it in found["differences"]},
        {(label(it["field"]), it["dataset"]["name"]) for it in found["breaks"]},
        set(map(label, found["affected"])),
        {it["dataset"]["name"]: (it["certain"], it["owners"]) for it in found["affectedDatasets"]},
        _exposures(found["newExposures"]),
        _exposures(found["closedExposures"]),
        {(it["kind"], it["dataset"]["name"]) for it in found["blindSpots"]},
    )


def _exposures(items):
    return {(it["role"], label(it["restricted"]), label(it["exposed"])): (it["kind"], it["certain"]) for it in items}
