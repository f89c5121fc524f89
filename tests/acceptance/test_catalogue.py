"""Finding things: search, lists, pages and mistyped names."""

from tests.support import events as ol
from tests.support import questions as ask
from tests.support.events import define, write

SEARCH = """query ($text: String!, $first: Int! = 20) {
  search(text: $text, first: $first) { __typename ... on Dataset { name } ... on Field { name } ... on Job { name } }
}"""


def search(server, text, **more):
    return [(hit["__typename"], hit["name"]) for hit in server.query(SEARCH, text=text, **more)["search"]]


def every_page(server, listing, arguments, selection):
    page = f"{listing}({arguments} first: 2, after: $after) {{ items {{ {selection} }} next }}"
    query = f"query ($after: String) {{ {page} }}"
    pages = [server.query(query)[listing]]
    while pages[-1]["next"]:
        pages.append(server.query(query, after=pages[-1]["next"])[listing])
    assert all(page["items"] for page in pages)
    return [item[selection] for page in pages for item in page["items"]]


def test_search_finds_part_of_a_name_in_any_case_best_first(server):
    server.send(write("load_Orders", "Orders", {"id": "back_orders_2024.id"}))
    server.send([define("t", fields=["orders_count", "100%"]), define("Straße")])
    hits = search(server, "ORDERS")
    assert hits[0] == ("Dataset", "Orders")
    assert set(hits[1:]) == {("Field", "orders_count"), ("Job", "load_Orders"), ("Dataset", "back_orders_2024")}
    assert search(server, "orders", first=1) == hits[:1]
    assert search(server, "%") == [("Field", "100%")]
    assert search(server, "STRAßE") == [("Dataset", "Straße")]
    assert search(server, "o*") == []


def test_pages_list_everything_once(server):
    server.send(write(f"job{n}", f"t{n}", run=f"r{n}", at=n // 2) for n in range(6))
    server.send(define(("other", "elsewhere")))
    assert every_page(server, "datasets", 'namespace: "db"', "name") == [f"t{n}" for n in range(6)]
    assert every_page(server, "jobs", "", "name") == [f"job{n}" for n in range(6)]
    runs = every_page(server, "runs", "", "id")
    assert [sorted(runs[n : n + 2]) for n in (0, 2, 4)] == [["r4", "r5"], ["r2", "r3"], ["r0", "r1"]]
    assert {"db", "other"} <= set(server.query("{ namespaces }")["namespaces"])
    assert server.errors('{ runs(after: "nonsense") { next } }')[0]["extensions"]["code"] == "BAD_INPUT"


def test_runs_can_be_filtered(server):
    acting = {"duckdb_acl": ol.facet(subject="svc-mail", roles=["mailer", "reader"])}
    server.send([write("a", "t", run="one", at=1), write("a", "u", run="two", state="ABORT", at=2)])
    server.send(write("b", "v", inputs=["t"], run="three", run_facets=acting, at=3))
    filters = {
        'job: {namespace: "etl", name: "a"}': ["two", "one"],
        'dataset: {namespace: "db", name: "t"}': ["three", "one"],
        'role: "reader"': ["three"],
        'subject: "svc-mail"': ["three"],
        "state: ABORT": ["two"],
        'window: {start: "2026-01-01T02:00:00", end: "2026-01-01T03:00:00"}': ["two"],
        'job: {namespace: "etl", name: "a"}, state: COMPLETE': ["one"],
    }
    assert {it: every_page(server, "runs", it, "id") for it in filters} == filters
    assert server.query('{ run(id: "two") { state } }') == {"run": {"state": "ABORT"}}


def test_an_unknown_name_is_null_in_a_lookup_and_an_error_with_suggestions_in_lineage(server):
    server.send(write("load", "orders", {"amount": "s.x"}))
    assert server.query("""{
      dataset(namespace: "db", name: "no") { id }
      field(namespace: "db", dataset: "orders", field: "no") { id }
      job(namespace: "etl", name: "no") { id }
      run(id: "no") { id }
      role(name: "no") { name }
    }""") == dict.fromkeys(["dataset", "field", "job", "run", "role"])
    query = "query ($field: FieldRef!) { fieldLineage(field: $field) { truncated } }"
    mistakes = {"orders.amont": "amount", "ordrs.amount": "orders", (("bd", "orders"), "amount"): "db"}
    for mistyped, meant in mistakes.items():
        (error,) = server.errors(query, field=ol.field_ref(mistyped))
        assert error["extensions"]["code"] == "NOT_FOUND"
        assert meant in error["extensions"]["suggestions"][0], error


def test_a_field_knows_when_it_was_seen_and_a_dataset_its_fields_at_any_time(server):
    server.send([define("t", fields=["a", "c"], at=3), define("t", fields=["b", "a"], at=1)])
    found = ask.dataset(server, "t", f'now: fields {{ name }} then: fields(at: "{ol.time(2)}") {{ name }}')
    assert (ask.names(found["now"]), ask.names(found["then"])) == (["a", "c"], ["b", "a"])
    seen = ask.field(server, "t.a", "firstSeen lastSeen")
    assert (seen["firstSeen"][:13], seen["lastSeen"][:13]) == ("2026-01-01T01", "2026-01-01T03")


def test_dataset_lineage_needs_no_columns(server):
    server.send(write(f"to_{b}", b, inputs=[a]) for a, b in ["ab", "bc", "cd", "bs"])
    answer = ask.dataset_lineage(server, "c", "BOTH", depth=1)
    assert {node["dataset"]["name"]: node["hasMore"] for node in answer["nodes"]} == {"c": False, "b": True, "d": False}
    assert (sorted(edge["job"]["name"] for edge in answer["edges"]), answer["truncated"]) == (["to_c", "to_d"], "DEPTH")
    assert ask.names(node["dataset"] for node in ask.dataset_lineage(server, "d")["nodes"]) == list("dcba")


def test_names_that_differ_only_past_the_index_key_or_in_rare_characters_are_each_listed_once(server):
    names = [*(f"{'n' * 1200}{end}" for end in "abcde"), "\U0001f600", "\uffee", "\U0010ffff", "a"]
    server.send(write((space, name), (space, name)) for name in names for space in ("db", "\uff21"))
    for listing in ("datasets", "jobs"):
        assert sorted(every_page(server, listing, 'namespace: "db"', "name")) == sorted(names)
        assert sorted(every_page(server, listing, "", "name")) == sorted(2 * names)


def test_a_job_without_inputs_is_a_writer_and_a_shared_run_id_is_told_apart_by_its_job(server):
    server.send([write("load", "t", run="same", at=1), write("other", "u", run="same", at=2)])
    found = server.query("""{
      dataset(namespace: "db", name: "t") {
        now: writers { name } then: writers(at: "2026-01-01T01:30") { name }
        before: writers(at: "2026-01-01") { name } }
      last: run(id: "same") { job { name } }
      chosen: run(id: "same", job: {namespace: "etl", name: "load"}) { job { name } } }""")
    assert found["dataset"] == {"now": [{"name": "load"}], "then": [{"name": "load"}], "before": []}
    assert (found["last"]["job"], found["chosen"]["job"]) == ({"name": "other"}, {"name": "load"})
