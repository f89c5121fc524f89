"""Every list pages, counts and filters by text. The tests of each engine share one graph, so they only read."""

from contextlib import ExitStack

import pytest

from graph_lineage.settings import Settings
from tests.support import engines
from tests.support import events as ol
from tests.support.events import define, grant, tag, write
from tests.support.servers import ThreadedServer

LAKE = "s3://lake"
RUN_ID = "0198c1de-5f2a-7b3c-8d4e-a1b2c3d4e5f6"
PEOPLE = {"id": "int", "email": "text", "address": {"city": "text", "street": "text"}}


def events():
    sees_city = grant("analyst", visible=["id", "address.city", "no_such_column"], masked=["email"])
    yield define("crm.people", fields=PEOPLE, tags=[*sees_city, tag("pii", "Email", "email"), tag("tier", "gold")])
    columns = {"contact": "email", "person": "id"}
    for hour, name in enumerate(("weekly", "monthly", "yearly"), start=1):
        lineage = {target: ("crm.people", source) for target, source in columns.items()}
        tags = grant("analyst", visible=columns) + (grant("intern", visible=["person"]) if name == "weekly" else [])
        yield write(f"build_{name}", f"mart.mail_{name}", lineage, fields=list(columns), tags=tags, at=hour, run=name)
    yield define("mart.mail_weekly", fields=list(columns), tags=grant("analyst", visible=columns), at=10)
    owned = {"tags": ol.facet(tags=[{"key": "team", "value": "Treasury"}])}
    for hour, (part, state) in enumerate([("dt=1", "COMPLETE"), ("dt=2", "COMPLETE"), ("dt=3", "FAIL")], start=4):
        run = RUN_ID if part == "dt=1" else part
        output = (LAKE, f"clicks/{part}")
        yield write("Load Clicks", output, inputs=["web.log"], state=state, at=hour, run=run, job_facets=owned)
    yield write("report", "board_kpis", inputs=[(LAKE, "clicks/dt=1")], fields=["net_revenue", "net"], at=7, run="kpi")
    nightly = {"tags": ol.facet(tags=[{"key": "trigger", "value": "Nightly"}])}
    yield ol.run_event("check", inputs=["board_kpis"], at=8, run="check", run_facets=nightly)
    yield define((LAKE, "archive/orders"), symlinks=["sales.orders"], at=9)
    yield define("sales.orders", at=20)


@pytest.fixture(scope="module", params=engines.ENGINES)
def server(request, tmp_path_factory):
    settings = {}
    if request.param == "neo4j":
        database = request.getfixturevalue("neo4j_of_the_run")
        database.clear()
        settings = database.settings
    with ExitStack() as running:
        server = running.enter_context(ThreadedServer(Settings(data_dir=tmp_path_factory.mktemp("lists"), **settings)))
        server.send(events())
        yield server


def flat(value):
    return [it for each in value.values() for it in flat(each)] if isinstance(value, dict) else [value]


def listed(server, listing, arguments, selection, within="{}"):
    """Every item, two to a page. Each page must give their number."""
    page = f"{listing}({arguments} first: 2, after: $after) {{ items {{ {selection} }} next totalCount }}"
    pages, after = [], ""
    while after is not None:
        found = server.query(f"query ($after: String) {{ {within.replace('{}', page)} }}", after=after)
        while "items" not in found:
            (found,) = found.values()
        pages.append(found)
        after = found["next"]
    items = [" ".join(map(str, flat(item))) for page in pages for item in page["items"]]
    assert {page["totalCount"] for page in pages} == {len(items)}
    return items


def at(hours):
    return f'at: "{ol.time(hours)}"'


MAIL = ["mart.mail_monthly", "mart.mail_weekly", "mart.mail_yearly"]
RUNS = ["check", "kpi", "dt=3", "dt=2", RUN_ID, "yearly", "monthly", "weekly"]
CLICKS = 'dataset: {namespace: "s3://lake", name: "clicks"}'
EXPOSED = "exposed { dataset { name } }"
LISTS = [
    ("datasets", "", "name", ["board_kpis", "crm.people", *MAIL, "sales.orders", "web.log", "clicks"]),
    ("datasets", 'text: "LY  mart"', "name", MAIL),
    ("datasets", 'text: "lake"', "name", ["sales.orders", "clicks"]),
    ("datasets", 'text: "orders"', "name", ["sales.orders"]),
    ("datasets", 'text: "%"', "name", []),
    ("datasets", f'namespace: "{LAKE}", text: "archive"', "name", ["sales.orders"]),
    ("datasets", 'name: "clicks/dt=2"', "name", ["clicks"]),
    ("datasets", 'name: "crm.people", text: "mart"', "name", []),
    ("datasets", at(1), "name", ["crm.people", "mart.mail_weekly"]),
    ("jobs", "", "name", ["Load Clicks", "build_monthly", "build_weekly", "build_yearly", "check", "report"]),
    ("jobs", 'text: "clicks ETL load"', "name", ["Load Clicks"]),
    ("jobs", 'namespace: "other", text: "build"', "name", []),
    ("runs", "", "id", RUNS),
    ("runs", 'text: "ly BUILD"', "id", RUNS[-3:]),
    ("runs", 'text: "clicks", state: COMPLETE', "id", ["dt=2", RUN_ID]),
    ("runs", f'text: "{RUN_ID.upper()}"', "id", [RUN_ID]),
    ("runs", 'text: "0198c1de"', "id", [RUN_ID]),
    ("runs", 'text: "build", job: {namespace: "etl", name: "check"}', "id", []),
    ("runs", f'window: {{end: "{ol.time(3)}"}}', "id", RUNS[-2:]),
    ("runs", "state: FAIL", "id", ["dt=3"]),
    ("runs", CLICKS, "id", RUNS[1:5]),
    ("runs", f"{CLICKS}, wrote: true", "id", RUNS[2:5]),
    ("runs", f'{CLICKS}, text: "report"', "id", ["kpi"]),
    ("exposures", "", EXPOSED, MAIL),
    ("exposures", 'text: "YEARLY analyst people.email"', EXPOSED, MAIL[2:]),
    ("exposures", 'text: "yearly intern"', EXPOSED, []),
    ("taggedFields", 'key: "pii"', "name", ["email", "contact", "contact", "contact"]),
    ("taggedFields", 'key: "pii", text: "contact WEEK"', "dataset { name }", ["mart.mail_weekly"]),
    ("gaps", "", "dataset { name }", ["clicks", "board_kpis"]),
    ("gaps", 'text: "web.log LOAD"', "dataset { name }", ["clicks"]),
]


def test_every_list_pages_counts_and_filters(server):
    found = [(listing, given, shown, listed(server, listing, given, shown)) for listing, given, shown, _ in LISTS]
    assert found == LISTS


def test_a_text_past_the_limit_and_wrote_without_a_dataset_are_refused(server):
    for listing in (f'jobs(text: "{"x" * 1001}")', "runs(wrote: true)"):
        assert server.errors(f"{{ {listing} {{ next }} }}")[0]["extensions"]["code"] == "BAD_INPUT"


def test_a_dataset_has_writers_readers_and_runs_at_any_instant(server):
    def use(name, when="", runs=""):
        ref, when = ol.dataset_ref(name), when and f"({when})"
        fields = f"writers{when} {{ name }} readers{when} {{ name }} runs(first: 2 {runs}) {{ id }}"
        found = server.query(f'{{ dataset(namespace: "{ref["namespace"]}", name: "{ref["name"]}") {{ {fields} }} }}')
        return [[flat(it)[0] for it in each] for each in found["dataset"].values()]

    assert use((LAKE, "clicks")) == [["Load Clicks"], ["report"], ["kpi", "dt=3"]]
    assert use("board_kpis") == [["report"], ["check"], ["check", "kpi"]]
    assert use("board_kpis", at(7.5), f'window: {{end: "{ol.time(7.5)}"}}') == [["report"], [], ["kpi"]]
    assert use("board_kpis", at(9))[1] == ["check"]
    assert use("crm.people", at(2))[:2] == [[], ["build_monthly", "build_weekly"]]


def test_partitions_show_when_they_were_last_written_and_read(server):
    def partitions(arguments):
        within = f'dataset(namespace: "{LAKE}", name: "clicks") {{ {{}} }}'
        return listed(server, "partitions", arguments, "name lastWrittenAt lastReadAt", within)

    first, second = "dt=1 2026-01-01T04:00:00Z", "dt=2 2026-01-01T05:00:00Z None"
    assert partitions("") == [f"{first} 2026-01-01T07:00:00Z", second]
    assert partitions(at(6)) == [second, f"{first} None"]
    assert partitions('text: "=2"') == [second]


SEARCHES = {
    "pii": ["email: TAG pii=Email"],
    "people PII": ["email: DATASET crm.people, TAG pii=Email"],
    "gold": ["crm.people: TAG tier=gold"],
    "treasury load": ["Load Clicks: NAME Load Clicks, TAG team=Treasury"],
    "revenue board_kpis net": ["net_revenue: NAME net_revenue, DATASET board_kpis"],
    "kpis.net": ["net: NAME net, DATASET board_kpis", "net_revenue: NAME net_revenue, DATASET board_kpis"],
    "weekly mart": ["mart.mail_weekly: NAME mart.mail_weekly"],
    "archive": ["sales.orders: ALIAS archive/orders"],
    f" {RUN_ID.upper()} ": [f"{RUN_ID}: RUN_ID {RUN_ID}"],
    "nightly check": ["check: NAME check, TAG trigger=Nightly"],
    "pii board": [],
    " ": [],
}
SEARCH = """query ($text: String!, $first: Int!) { searchResults(text: $text, first: $first) { hasMore items {
  hit { ... on Dataset { name } ... on Field { name } ... on Job { name } ... on Run { name: id } }
  matches { kind text } } } }"""


@pytest.mark.parametrize("many", [1, 100])
def test_search_finds_tags_words_in_any_order_and_run_ids_and_says_why(server, monkeypatch, many):
    monkeypatch.setattr("graph_lineage.graph.search.MANY_DATASETS", many)

    def search(text):
        items = server.query(SEARCH, text=text, first=20)["searchResults"]["items"]
        return [f"{it['hit']['name']}: {', '.join(' '.join(flat(why)) for why in it['matches'])}" for it in items]

    assert {text: search(text) for text in SEARCHES} == SEARCHES


def test_search_says_whether_there_are_more(server):
    whole = server.query(SEARCH, text="mail", first=20)["searchResults"]["items"]
    assert len(whole) == 4
    for first in range(6):
        found = server.query(SEARCH, text="mail", first=first)["searchResults"]
        assert found == {"items": whole[:first], "hasMore": first < 4}


def test_a_revoked_role_is_listed_on_request_and_never_before_its_first_grant(server):
    def roles(arguments):
        return {
            it["name"]: it["revoked"] for it in server.query(f"{{ roles({arguments}) {{ name revoked }} }}")["roles"]
        }

    assert roles("revoked: false") == roles(f"revoked: true, {at(0.5)}") == {"analyst": False}
    assert roles(f"revoked: true, {at(5)}") == {"analyst": False, "intern": False}
    assert roles("revoked: true") == {"analyst": False, "intern": True}


def test_a_roles_grants_page_and_agree_with_the_matrix(server):
    def grants(role, arguments):
        return listed(server, "grantPage", arguments, "dataset { name }", f'role(name: "{role}") {{ {{}} }}')

    assert grants("analyst", "") == ["crm.people", *MAIL]
    assert grants("analyst", 'text: "MAIL year"') == MAIL[2:]
    assert (grants("intern", ""), grants("intern", at(5))) == ([], ["mart.mail_weekly"])
    found = server.query("""{
      role(name: "analyst") { grantPage(first: 1) { items { access { field { name } visibility } } } }
      accessMatrix(namespace: "db", dataset: "crm.people") { rows { field { name } visibility } } }""")
    access = {it["field"]["name"]: it["visibility"] for it in found["role"]["grantPage"]["items"][0]["access"]}
    assert access == {row["field"]["name"]: row["visibility"][0] for row in found["accessMatrix"]["rows"]}
    assert (access["address"], access["address.street"], access["email"]) == ("PARTIAL", "HIDDEN", "MASKED")


def test_a_misspelt_role_is_not_a_clean_audit(server):
    def audit(role):
        return server.query(f'{{ exposures(role: "{role}") {{ totalCount complete notices {{ code message }} }} }}')

    message = "No grant has ever named the role 'Analist'. Did you mean 'analyst'?"
    notices = [{"code": "UNKNOWN_ROLE", "message": message}]
    assert audit("Analist") == {"exposures": {"totalCount": 0, "complete": False, "notices": notices}}
    assert audit("intern") == {"exposures": {"totalCount": 0, "complete": True, "notices": []}}
