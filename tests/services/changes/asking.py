"""Events and questions for the tests of changes. A time is a number of hours, as in `tests.support.events`."""

from datetime import datetime

from tests.support.events import START, dataset, dataset_ref, facet, run_event, window, write

CHANGE = "id kind time message dataset { name } field { name } job { name } before after count lastTime endedAt role"
_FEED = f"""query($dataset: DatasetRef, $kinds: [ChangeKind!], $window: Window, $text: String, $first: Int! = 1000,
  $after: String, $counted: Boolean! = false) {{
  changes(dataset: $dataset, kinds: $kinds, window: $window, text: $text, first: $first, after: $after) {{
    items {{ {CHANGE} }} next totalCount @include(if: $counted) }} }}"""
_CAUSES = f"""query($dataset: DatasetRef!, $field: String, $window: Window!) {{
  rootCauseSearch(dataset: $dataset, field: $field, window: $window) {{
    complete truncated blindSpots {{ kind dataset {{ name }} }}
    causes {{ change {{ {CHANGE} }} depth owners reason certain effectOf {{ id }}
              path {{ dataset {{ name }} field {{ name }} job {{ name }} }} }} }} }}"""


def page(server, name=None, start=None, end=None, **more):
    return server.query(_FEED, dataset=name and dataset_ref(name), window=window(start, end), **more)["changes"]


def feed(server, name=None, start=None, end=None, **more):
    """Oldest first."""
    return page(server, name, start, end, **more)["items"][::-1]


def search(server, name, field=None, start=None, end=None):
    return server.query(_CAUSES, dataset=dataset_ref(name), field=field, window=window(start, end))["rootCauseSearch"]


def causes(server, name, field=None, start=None, end=None):
    return [brief(each["change"]) for each in search(server, name, field, start, end)["causes"]]


def brief(change):
    """Such as `TYPE_CHANGED orders.amount`."""
    return f"{change['kind']} {'.'.join(change[it]['name'] for it in ('dataset', 'field') if change[it])}".strip()


def briefs(changes):
    return sorted(map(brief, changes))


def hours(text):
    return text and (datetime.fromisoformat(text) - START).total_seconds() / 3600


def load(job, name, columns=None, *, rows, **details):
    event = write(job, name, columns, **details)
    event["outputs"][0]["outputFacets"] = {"outputStatistics": facet(rowCount=rows)}
    return event


def check(name, at, *, rows=None, **results):
    """A run of tests. Each keyword is a column, or `table`, with whether its test passed."""
    listed = [
        {"assertion": "not_null", "success": success, **({} if column == "table" else {"column": column})}
        for column, success in results.items()
    ]
    facets = {"dataQualityAssertions": facet(assertions=listed)}
    if rows is not None:
        facets["dataQualityMetrics"] = facet(rowCount=rows, columnMetrics={})
    return run_event(f"test_{name}", inputs=[dataset(name) | {"inputFacets": facets}], at=at)


def sql(query):
    return {"sql": facet(query=query)}
