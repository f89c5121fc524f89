"""Governance questions, with answers reduced to names like `customers.email`."""

from tests.support.events import field_ref, time

NAMED = "fragment N on Field { name dataset { namespace name } }"
EDGE = "fragment E on FieldEdge { source { ...N } target { ...N } transformations { subtype } }" + NAMED
PG = "postgres://pg.prod:5432"


def shop(field):
    dataset, name = field.removeprefix("pg ").split(".", 1)
    namespace, prefix = (PG, "shop.public") if field.startswith("pg ") else ("acl://prod", "sales.main")
    return {"namespace": namespace, "dataset": f"{prefix}.{dataset}", "field": name}


def label(field):
    dataset = field["dataset"]
    return f"{'pg ' * (dataset['namespace'] == PG)}{dataset['name'].rpartition('.')[2]}.{field['name']}"


def ends(edges):
    return [(label(edge["source"]), label(edge["target"])) for edge in edges]


def every_page(server, query, **variables):
    items, after = [], None
    while True:
        page = server.query(query, **variables, after=after)["page"]
        items += page["items"]
        if not (after := page["next"]):
            return items


def exposures(server, at=None, first=1000, **filters):
    """The kind and the path, by role, restricted field and exposed field."""
    query = """query($role: String, $dataset: DatasetRef, $at: DateTime, $first: Int!, $after: String) {
      page: exposures(role: $role, dataset: $dataset, at: $at, first: $first, after: $after) {
        next items { role kind restricted { ...N } exposed { ...N } path { ...E } } } }"""
    items = every_page(server, query + EDGE, at=at and time(at), first=first, **filters)
    found = {
        (it["role"], label(it["restricted"]), label(it["exposed"])): (it["kind"], ends(it["path"])) for it in items
    }
    assert len(found) == len(items)
    return found


def audit(server, at=None, **filters):
    """The kind and whether it is certain, by role and the two fields; then the blind spots' kinds and datasets."""
    query = """query($role: String, $dataset: DatasetRef, $at: DateTime) {
      exposures(role: $role, dataset: $dataset, at: $at, first: 10000) {
        items { role kind certain restricted { ...N } exposed { ...N } }
        complete blindSpots { kind dataset { name } } notices { code } } }"""
    page = server.query(query + NAMED, at=at and time(at), **filters)["exposures"]
    found = {
        (it["role"], label(it["restricted"]), label(it["exposed"])): (it["kind"], it["certain"]) for it in page["items"]
    }
    assert page["complete"] == (not page["blindSpots"]) == (not page["notices"])
    return found, {(it["kind"], it["dataset"]["name"]) for it in page["blindSpots"]}


def tagged(server, key, value=None, inherited=True, first=1000):
    """By field, where it got the tag from. None stands for the field itself."""
    query = """query($key: String!, $value: String, $inherited: Boolean!, $first: Int!, $after: String) {
      page: taggedFields(key: $key, value: $value, inherited: $inherited, first: $first, after: $after) {
        next items { ...N tags(inherited: $inherited) { key inheritedFrom { ...N } } } } }"""
    items = every_page(server, query + NAMED, key=key, value=value, inherited=inherited, first=first)
    return {
        label(it): {tag["inheritedFrom"] and label(tag["inheritedFrom"]) for tag in it["tags"] if tag["key"] == key}
        for it in items
    }


def causal(server, field, direction, **more):
    query = """query($field: FieldRef!, $direction: Direction!, $window: Window, $at: DateTime) {
      fieldLineage(field: $field, direction: $direction, window: $window, at: $at, causal: true) {
        nodes { field { ...N } depth } } }"""
    answer = server.query(query + NAMED, field=field_ref(field), direction=direction, **more)
    return {label(node["field"]): node["depth"] for node in answer["fieldLineage"]["nodes"]}


def paths(server, source, target, first=1000):
    query = """query($source: FieldRef!, $target: FieldRef!, $first: Int!) {
      fieldPaths(source: $source, target: $target, first: $first) { edges { ...E } } }"""
    answer = server.query(query + EDGE, source=field_ref(source), target=field_ref(target), first=first)
    return [ends(path["edges"]) for path in answer["fieldPaths"]]
