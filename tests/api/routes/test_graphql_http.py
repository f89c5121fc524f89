"""GraphQL over HTTP. web/tests/graphql-http.spec.ts runs the reference audit."""

import json
from datetime import timedelta

import pytest

from tests.support import events as ol

STRICT = {"Accept": "application/graphql-response+json, application/json;q=0.9"}
NEWSLETTER = {"namespace": "acl://prod", "dataset": "portal.marketing.newsletter", "field": "recipient"}


def test_a_get_answers_as_a_post_does(demo_server):
    query = "query A { __typename } query B($f: FieldRef!) { fieldLineage(field: $f) { nodes { depth } } }"
    asked = {"query": query, "operationName": "B", "variables": json.dumps({"f": NEWSLETTER})}
    response = demo_server.http.get("/graphql", params=asked)
    posted = demo_server.post("/graphql", asked | {"variables": {"f": NEWSLETTER}})
    assert response.json() == posted.json()
    assert len(response.json()["data"]["fieldLineage"]["nodes"]) > 2
    assert response.headers["cache-control"] == "no-store"


@pytest.mark.parametrize("name", [None, "M"])
def test_a_get_runs_no_mutation(demo_server, name):
    asked = {"query": "mutation M { __typename }" + " query Q { __typename }" * bool(name), "operationName": name}
    response = demo_server.http.get("/graphql", params=asked)
    assert (response.status_code, response.headers["allow"]) == (405, "POST")
    assert "data" not in response.json()


@pytest.mark.parametrize(
    ("asked", "cause"),
    [({}, "`query`"), ({"query": "{ __typename }", "variables": "{"}, "`variables` is not JSON")],
)
def test_a_bad_get_names_its_parameter(demo_server, asked, cause):
    response = demo_server.http.get("/graphql", params=asked)
    assert response.status_code == 400
    assert cause in response.json()["errors"][0]["message"]


@pytest.mark.parametrize(
    ("query", "status"),
    [("{ nothing }", 400), ("{", 400), ('{ datasets(after: "?") { next } }', 200), ("{ __typename }", 200)],
)
def test_only_the_newer_media_type_gets_a_status_for_a_request_that_never_ran(demo_server, query, status):
    strict, plain = (demo_server.post("/graphql", {"query": query}, **headers) for headers in (STRICT, {}))
    assert (strict.status_code, strict.headers["content-type"]) == (status, "application/graphql-response+json")
    assert (plain.status_code, plain.headers["content-type"]) == (200, "application/json")
    assert strict.json() == plain.json()


def test_a_large_answer_is_compressed_for_a_client_that_takes_it(demo_server):
    large = {"query": "{ datasets { items { name fields { id name type } } } }"}
    packed = demo_server.post("/graphql", large, **{"Accept-Encoding": "gzip"})
    plain = demo_server.post("/graphql", large, **{"Accept-Encoding": "identity"})
    assert packed.json() == plain.json()
    assert packed.num_bytes_downloaded * 2 < plain.num_bytes_downloaded
    assert "content-encoding" not in demo_server.post("/graphql", {"query": "{ __typename }"}).headers


def test_times_may_be_milliseconds(embedded_server):
    embedded_server.send([ol.define("t", fields=["a"], at=0), ol.define("t", fields=["a", "b"], at=24)])
    query = 'query ($at: DateTime) { dataset(namespace: "db", name: "t") { fieldCount(at: $at) } }'
    change = int((ol.START + timedelta(hours=24)).timestamp() * 1000)

    def count(at):
        return embedded_server.query(query, at=at)["dataset"]["fieldCount"]

    assert [count(at) for at in (change - 1, str(change - 1), change - 0.5, "20260101")] == [1] * 4
    assert [count(at) for at in (change, str(change), float(change), "20260102")] == [2] * 4
    written = f'{{ dataset(namespace: "db", name: "t") {{ fieldCount(at: {change - 1}) }} }}'
    assert embedded_server.query(written)["dataset"]["fieldCount"] == 1
    for wrong, cause in ((change // 1000, "looks like seconds"), (10**18, "year 9999"), (True, "must be a string")):
        assert cause in embedded_server.errors(query, at=wrong)[0]["message"]
    asked = {"namespace": "db", "dataset": "t", "at": change - 1}
    assert len(embedded_server.http.get("/api/v1/export/matrix", params=asked).json()) == 1
