"""The roles that can read each field."""

from graph_lineage.client.http import Connection, Json

# Asking a trace for its start alone gets suggestions for a mistyped name, where `field` and `dataset` give only null.
_ACCESS = """
fragment Access on Field {
  name
  dataset { namespace name }
  withoutRoles: visibility(roles: [], at: $at)
  access(at: $at) { role visibility rowFiltered }
}
"""
_FIELD = """
query WhoSees($field: FieldRef!, $at: DateTime) {
  fieldLineage(field: $field, depth: 1, limit: 1) { start { ...Access } }
}
"""
_DATASET = """
query WhoSeesDataset($dataset: DatasetRef!, $at: DateTime) {
  datasetLineage(dataset: $dataset, depth: 1, limit: 1) { start { fields(at: $at) { ...Access } } }
}
"""


def field_access(client: Connection, field: Json, at: str | None) -> Json:
    return _plain(client.graphql(_FIELD + _ACCESS, {"field": field, "at": at})["fieldLineage"]["start"])


def dataset_access(client: Connection, dataset: Json, at: str | None) -> list[Json]:
    start = client.graphql(_DATASET + _ACCESS, {"dataset": dataset, "at": at})["datasetLineage"]["start"]
    return [_plain(field) for field in start["fields"]]


def _plain(field: Json) -> Json:
    governed = field.pop("withoutRoles") != "UNKNOWN"
    return field | {"governed": governed}
