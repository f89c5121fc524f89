from tests.services.access.asking import exposures
from tests.support.events import ACL_PRODUCER, define, grant, source, write

ADDRESS = {"address": ["street", "city"]}


def pairs(server, **filters):
    return {(restricted, exposed) for _, restricted, exposed in exposures(server, **filters)}


def test_a_nested_field_leaks_through_its_parent_but_never_to_a_sibling(embedded_server):
    city_only, whole = grant("analyst", visible=["address.city"]), grant("analyst", visible=["address"])
    embedded_server.send(
        [
            define("raw", fields=ADDRESS),
            define("people", {"address": "raw.address"}, fields=ADDRESS, tags=city_only),
            define("cities", {"address": "people.address"}, fields=ADDRESS, tags=city_only),
            define("towns", {"town": "raw.address.city"}, tags=grant("analyst", visible=["town"])),
            define("opaque", {"address": "people.address"}, fields=["address"], tags=whole),
            define(
                "packed",
                {"info": source("people.address.street", "TRANSFORMATION")},
                fields={"info": ["shown", "kept"]},
                tags=grant("analyst", visible=["info.shown"]),
            ),
        ]
    )
    assert pairs(embedded_server) == {
        (f"{dataset}.address.street", exposed)
        for dataset in ("people", "cities")
        for exposed in ("opaque.address", "packed.info.shown")
    }


def test_an_exposure_ends_with_the_column_the_grant_or_the_dataset(embedded_server):
    hiding, showing = grant("analyst", visible=["id"]), grant("analyst", visible=["COPY"])
    embedded_server.send(
        [
            define("people", fields=["id", "ssn"], tags=hiding, at=1),
            define("report", {"copy": "people.SSN"}, fields=["copy"], tags=showing, at=1),
            define("people", fields=["id"], tags=hiding, at=2),
            define("people", fields=["id", "ssn"], tags=hiding, at=3),
            define("people", fields=["id", "ssn"], tags=grant("analyst", capabilities="insert"), at=4),
            define("people", fields=["id", "ssn"], tags=hiding, at=5),
            define("report", lifecycle="DROP", at=6),
        ]
    )
    leak = {("people.ssn", "report.copy")}
    assert [pairs(embedded_server, at=hour + 0.5) for hour in range(7)] == [
        set(),
        leak,
        set(),
        leak,
        set(),
        leak,
        set(),
    ]


def test_a_column_that_a_table_function_returns_is_unknown_and_not_restricted(embedded_server):
    function = {"datasetType": "FUNCTION"}
    embedded_server.send(
        [
            define("lookup", fields=["a"], tags=grant("analyst"), datasetType=function),
            define("table", fields=["a"], tags=grant("analyst")),
            define("report", {"a": ["lookup.a", "table.a"]}, tags=grant("analyst", visible=["a"])),
        ]
    )
    assert pairs(embedded_server) == {("table.a", "report.a")}


def test_a_dataset_that_was_renamed_away_exposes_nothing(embedded_server):
    embedded_server.send(
        [
            define("people", fields=["ssn"], tags=grant("analyst")),
            define("old", {"ssn": "people.ssn"}, tags=grant("analyst", visible=["ssn"])),
            write("rename", "new", renamed_from="old", at=2),
        ]
    )
    assert (pairs(embedded_server, at=1), pairs(embedded_server)) == ({("people.ssn", "old.ssn")}, set())


def test_a_run_grants_only_once_the_definition_is_dropped(embedded_server):
    showing = grant("analyst", visible=["ssn"])
    embedded_server.send(
        [
            define("people", fields=["ssn"], tags=grant("analyst")),
            define("copy", fields=["ssn"], producer=ACL_PRODUCER),
            define("copy", lifecycle="DROP", producer=ACL_PRODUCER, at=2),
            *(write("load", "copy", {"ssn": "people.ssn"}, tags=showing, at=hour) for hour in (1, 3)),
        ]
    )
    assert (pairs(embedded_server, at=1.5), pairs(embedded_server)) == (set(), {("people.ssn", "copy.ssn")})
