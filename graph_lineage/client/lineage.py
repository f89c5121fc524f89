"""Traces, as GraphQL gives them."""

from graph_lineage.client.http import Connection, Json

_FIELDS = """
query Lineage(
  $field: FieldRef!, $direction: Direction!, $depth: Int, $window: Window, $at: DateTime,
  $indirect: Boolean!, $causal: Boolean! = false, $limit: Int!, $guess: Boolean!
) {
  fieldLineage(
    field: $field, direction: $direction, depth: $depth, window: $window, at: $at,
    indirect: $indirect, causal: $causal, limit: $limit, guess: $guess
  ) {
    start { ...Named }
    nodes { field { ...Named } depth hasMore }
    edges {
      source { ...Named }
      target { ...Named }
      direct wholeDataset masking approximate guessed
      transformations { type subtype description masking }
      job { namespace name }
    }
    truncated
    notices { code message }
    complete
    blindSpots { kind dataset { namespace name } field { name } job { namespace name } message }
  }
}
fragment Named on Field { id name dataset { id namespace name } }
"""
_DATASETS = """
query DatasetLineage(
  $dataset: DatasetRef!, $direction: Direction!, $depth: Int, $window: Window, $at: DateTime, $limit: Int!
) {
  datasetLineage(dataset: $dataset, direction: $direction, depth: $depth, window: $window, at: $at, limit: $limit) {
    nodes { dataset { namespace name } depth hasMore }
    edges { source { namespace name } target { namespace name } job { namespace name } }
    truncated
    notices { code message }
    complete
    blindSpots { kind dataset { namespace name } field { name } job { namespace name } message }
  }
}
"""


def field_lineage(client: Connection, arguments: Json) -> Json:
    answer: Json = client.graphql(_FIELDS, arguments)["fieldLineage"]
    return answer


def dataset_lineage(client: Connection, arguments: Json) -> Json:
    answer: Json = client.graphql(_DATASETS, arguments)["datasetLineage"]
    return answer
