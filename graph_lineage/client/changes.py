"""What changed, and the likely causes of a wrong dataset, as GraphQL gives them."""

from graph_lineage.client.http import Connection, Json

_PAGE = 1_000
_CHANGE = """
fragment Changed on Change {
  id kind time message before after count lastTime endedAt role
  dataset { namespace name } field { name } job { namespace name } run { id }
}
"""
_CHANGES = """
query Changes($dataset: DatasetRef, $kinds: [ChangeKind!], $window: Window, $first: Int!, $after: String) {
  page: changes(dataset: $dataset, kinds: $kinds, window: $window, first: $first, after: $after) {
    items { ...Changed }
    next
  }
}
"""
_CAUSES = """
query Why($dataset: DatasetRef!, $field: String, $window: Window!, $first: Int!) {
  rootCauseSearch(dataset: $dataset, field: $field, window: $window, first: $first) {
    causes {
      change { ...Changed } depth owners reason certain
      path { dataset { namespace name } field { name } job { namespace name } }
      effectOf { id }
    }
    totalCount hasMore truncated complete
    blindSpots { kind dataset { namespace name } field { name } job { namespace name } message }
  }
}
"""


def list_changes(client: Connection, dataset: Json | None, kinds: list[str] | None, window: Json | None) -> list[Json]:
    pages = client.pages(_CHANGES + _CHANGE, {"dataset": dataset, "kinds": kinds, "window": window, "first": _PAGE})
    return [change for page in pages for change in page["items"]]


def search_causes(client: Connection, dataset: Json, field: str | None, window: Json, first: int) -> Json:
    asked = {"dataset": dataset, "field": field, "window": window, "first": first}
    answer: Json = client.graphql(_CAUSES + _CHANGE, asked)["rootCauseSearch"]
    return answer
