"""Execution follows the specification and Strawberry. Batching and the fast path change no answer."""

import gc
import json

import pytest
import strawberry
from graphql import get_introspection_query
from strawberry.extensions import FieldExtension, SchemaExtension

from graph_lineage.api.graphql import context, executor
from graph_lineage.api.graphql.context import Context, Root
from graph_lineage.api.graphql.edges import FieldEdge
from graph_lineage.api.graphql.lineage import FieldNode
from graph_lineage.api.graphql.requests import answer_request
from graph_lineage.api.graphql.resolving import resolver
from graph_lineage.api.graphql.schema import Schema, schema
from graph_lineage.model.errors import BadInput, TimedOut
from graph_lineage.services.lineage.nodes import Hop
from tests.support.events import field_ref, write

KPI = '{namespace: "postgres://warehouse:5432", dataset: "dwh.reports.board_kpis", field: "net_revenue"}'
ORDERS = 'namespace: "postgres://shop-db:5432", name: "shop.public.orders"'
QUERIES = {
    "nested lists, enums, times and nulls": f"""{{
      fieldLineage(field: {KPI}, direction: BOTH) {{
        truncated
        nodes {{ depth field {{ id type firstSeen access {{ role visibility }} dataset {{ source {{ kind }} }} }} }}
        edges {{ job {{ name parent {{ name }} }} runs(first: 2) {{ state endedAt }} transformations {{ subtype }} }}
      }}
    }}""",
    "fragments, aliases and directives in a lineage answer": f"""query ($yes: Boolean! = true, $first: Int! = 1) {{
      datasetLineage(dataset: {{{ORDERS}}}, direction: FORWARD) {{
        nodes {{ __typename depth @skip(if: $yes) dataset {{ ...Named }} dataset {{ owners facets }} }}
        links: edges {{ ... @include(if: $yes) {{ from: source {{ ...Named }} runs(first: $first) {{ id }} }} }}
      }}
    }} fragment Named on Dataset {{ name fields {{ name }} }}""",
    "the past": f"""{{
      fieldLineage(field: {KPI}, window: {{end: "9000-01-01"}}) {{
        nodes {{ field {{ type description dataset {{ type description dropped source {{ alias }} }} }} }}
        edges {{ sql source {{ type early: type(at: "2000-01-01") }} runs(first: 1) {{ sql }} }}
      }}
    }}""",
    "unions": """
      { hits: search(text: "order", first: 40) { __typename ...Named ... on Job { name latestRun { id } } } }
      fragment Named on SearchHit { ... on Dataset { name facets } ... on Field { column: name } }""",
    "one field selected twice": "{ roles { name } roles { grants { since } grants { until } } __typename }",
    "a lookup that finds nothing": '{ dataset(namespace: "none", name: "none") { name } namespaces }',
    "introspection beside data": '{ __type(name: "Tag") { fields { name } } namespaces }',
    "the whole introspection": get_introspection_query(),
}
plain_schema = strawberry.Schema(schema.query, schema.mutation, config=schema.config)


def plain_result(server, query):
    return plain_schema.execute_sync(query, root_value=Root(context=Context(server.service, {})))


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_the_answer_is_that_of_plain_strawberry(demo_server, query):
    plain = plain_result(demo_server, query)
    assert plain.errors is None
    assert json.dumps(demo_server.query(query)) == json.dumps(plain.data)


@pytest.mark.parametrize(
    "query", [query for query in QUERIES.values() if "Lineage(" in query], ids=["field", "dataset", "past"]
)
def test_the_fast_path_answers_those_lineage_queries_without_falling_back(demo_server, monkeypatch, query):
    standard_types, execute_field = set(), executor.Executor.execute_field

    def recording(self, parent_type, *rest):
        standard_types.add(parent_type.name)
        return execute_field(self, parent_type, *rest)

    monkeypatch.setattr(executor.Executor, "execute_field", recording)
    demo_server.query(query)
    assert standard_types - {"FieldLineage", "DatasetLineage"} == {"Query"}


def test_a_lineage_answer_is_freed_without_the_garbage_collector(server):
    server.send([write(f"job{n}", f"t{n + 1}", {"x": f"t{n}.x"}) for n in range(5)])
    query = "query ($f: FieldRef!) { fieldLineage(field: $f) { nodes { field { id } } edges { source { id } } } }"

    def alive():
        kinds = (FieldNode, FieldEdge, Hop)
        return sum(type(it) in kinds or (type(it) is dict and [*it] == ["field"]) for it in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = alive()
        answer = server.post("/graphql", {"query": query, "variables": {"f": field_ref("t5.x")}})
        assert answer.text.count("source") == 5
        assert alive() == before
    finally:
        gc.enable()


def test_errors_in_a_lineage_answer_are_those_of_plain_strawberry(demo_server):
    failing = "field { dataset { source { datasets(first: -1) { id } } } }"
    query = f"{{ fieldLineage(field: {KPI}) {{ nodes {{ {failing} }} }} }}"
    plain, answer = plain_result(demo_server, query), demo_server.answer(query)
    assert answer["data"] == plain.data
    assert [error["path"] for error in answer["errors"]] == [error.path for error in plain.errors] != []


def test_an_error_nulls_the_data_if_nothing_above_it_may_be_null(demo_server):
    answer = demo_server.answer("{ namespaces page: datasets(first: -1) { next } }")
    assert answer["data"] is None
    assert [(error["path"], error["extensions"]["code"]) for error in answer["errors"]] == [(["page"], "BAD_INPUT")]


def test_an_error_nulls_only_the_nearest_field_that_may_be_null(demo_server):
    answer = demo_server.answer(f"{{ dataset({ORDERS}) {{ name source {{ datasets(first: -1) {{ name }} }} }} }}")
    assert answer["data"] == {"dataset": {"name": "shop.public.orders", "source": None}}
    [error] = answer["errors"]
    assert (error["path"], error["extensions"]) == (["dataset", "source", "datasets"], {"code": "BAD_INPUT"})


def test_one_of_several_operations_must_be_named(demo_server):
    query = "query A { a: __typename } query B { b: __typename }"
    assert demo_server.post("/graphql", {"query": query, "operationName": "B"}).json() == {"data": {"b": "Query"}}
    unnamed = demo_server.answer(query)
    assert "data" not in unnamed and unnamed["errors"][0]["extensions"] == {"code": "BAD_INPUT"}


# A small schema with what ours does not use yet. Its `FieldLineage.nodes` takes the fast path, and `others` does not.

loads = []


class OnlyEven(strawberry.BasePermission):
    message = "odd"

    def has_permission(self, source, info, **arguments):
        return source.number % 2 == 0


class Shout(FieldExtension):
    def resolve(self, next_, source, info, **arguments):
        return next_(source, info, **arguments).upper()


@strawberry.interface
class Shape:
    name: str


@strawberry.type
class Circle(Shape):
    radius: int


@strawberry.type
class Square(Shape):
    side: int


@strawberry.type
class Item:
    number: int

    @resolver(lambda each, times: loads.append([it.number for it in each]))
    def multiple(self, times: int) -> int:
        return self.number * times

    @resolver()
    def parts(self) -> list["Item"]:
        return [Item(number=self.number * 10 + part) for part in range(self.number)]

    @resolver(permission_classes=[OnlyEven])
    def secret(self) -> str | None:
        return "kept"

    @resolver(extensions=[Shout()])
    def word(self) -> str:
        return "quiet"

    @resolver()
    def shape(self) -> Shape:
        return Square(name="square", side=self.number) if self.number % 2 else Circle(name="circle", radius=self.number)

    @resolver()
    def fails(self, how: str) -> "Item | None":
        if self.number == 1:
            return self
        raise {"input": BadInput, "time": TimedOut, "fault": KeyError}[how]("postgres://me:hunter2@db")


@strawberry.type
class FieldLineage:
    nodes: list[Item]
    others: list[Item]


@strawberry.type
class Query:
    @resolver()
    def lineage(self) -> FieldLineage | None:
        items = [Item(number=number) for number in (1, 2, 3)]
        return FieldLineage(nodes=items, others=items)


@pytest.fixture(params=["nodes", "others"])
def ask(request, demo_server):
    def ask(selection, *extensions):
        body = json.dumps({"query": f"{{ lineage {{ items: {request.param} {{ {selection} }} }} }}"}).encode()
        small = Schema(Query, extensions=extensions, types=[Circle, Square])
        answer = json.loads(answer_request(body, Context(demo_server.service, {}), small)[1])
        lineage, errors = answer["data"]["lineage"], answer.get("errors", [])
        return lineage and lineage["items"], [(it["path"][2:], it["extensions"]["code"]) for it in errors], answer

    assert ("FieldLineage", "nodes") in executor.FAST_LISTS
    loads.clear()
    return ask


def test_load_runs_once_for_a_level_across_its_lists(ask):
    items, *_ = ask("multiple(times: 2) parts { multiple(times: 1) }")
    assert items[1] == {"multiple": 4, "parts": [{"multiple": 20}, {"multiple": 21}]}
    assert loads == [[1, 2, 3], [10, 20, 21, 30, 31, 32]]


def test_permission_classes_are_asked_for_each_object(ask):
    items, errors, _ = ask("secret")
    assert items == [{"secret": None}, {"secret": "kept"}, {"secret": None}]
    assert errors == [([0, "secret"], "FORBIDDEN"), ([2, "secret"], "FORBIDDEN")]


def test_a_field_extension_wraps_its_resolver(ask):
    assert ask("word")[0] == [{"word": "QUIET"}] * 3


def test_a_schema_extension_sees_every_field_and_adds_its_results(ask):
    paths = []

    class Tracing(SchemaExtension):
        def resolve(self, _next, root, info, **arguments):
            paths.append(info.path.as_list()[2:])
            return _next(root, info, **arguments)

        def get_results(self):
            return {"paths": paths[2:]}

    assert ask("number", Tracing)[2]["extensions"] == {"paths": [[0, "number"], [1, "number"], [2, "number"]]}


def test_an_interface_gives_each_object_the_fields_of_its_type(ask):
    items, *_ = ask("shape { __typename ... on Shape { name } ... on Circle { radius } ... on Square { side } }")
    assert [item["shape"] for item in items[:2]] == [
        {"__typename": "Square", "name": "square", "side": 1},
        {"__typename": "Circle", "name": "circle", "radius": 2},
    ]


@pytest.mark.parametrize(("how", "code", "logged"), [("input", "BAD_INPUT", 0), ("fault", "INTERNAL", 1)])
def test_each_object_fails_alone_and_shows_no_secret(ask, caplog, how, code, logged):
    items, errors, answer = ask(f'fails(how: "{how}") {{ number }}')
    assert items == [{"fails": {"number": 1}}, {"fails": None}, {"fails": None}]
    assert errors == [([1, "fails"], code), ([2, "fails"], code)]
    assert "hunter2" not in json.dumps(answer)
    assert len(caplog.records) == logged


def test_a_number_beyond_32_bits_is_an_error(ask):
    items, [(path, _)], _ = ask("multiple(times: 1000000000)")
    assert (items, path) == (None, [2, "multiple"])


def test_a_timeout_is_reported_once_and_nulls_the_top_level_field(ask):
    items, errors, _ = ask('fails(how: "time") { number }')
    assert (items, [code for _, code in errors]) == (None, ["TIMEOUT"])


def test_an_answer_may_reach_the_limit_of_values_and_no_more(ask, monkeypatch):
    monkeypatch.setattr(context, "MOST_VALUES", 2 + 3 + 6)
    assert ask("parts { number }")[1] == []
    items, errors, _ = ask("number parts { number }")
    assert (items, [code for _, code in errors]) == (None, ["TOO_LARGE"])
