"""Sends every form of secret in every place that holds text, and reads everything back with a read key."""

from urllib.parse import quote

from graphql import get_named_type, is_composite_type, is_required_argument, is_union_type

from graph_lineage.api.auth.key_file import KeyFile
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.api.graphql.schema import schema
from graph_lineage.graph.ladybug_engine import LadybugEngine
from tests.support import events as ol
from tests.support import secret_forms as forms
from tests.support.questions import reached

COPY = "INSERT INTO copy SELECT password, token FROM users"


def everything(kind, depth):
    """Selects all that needs no argument, so that a field added later is read too."""
    if is_union_type(kind):
        return "{ " + " ".join(f"... on {each.name} {{ name }}" for each in kind.types) + " }"
    parts = []
    for name, field in kind.fields.items():
        inner = get_named_type(field.type)
        if not any(map(is_required_argument, field.args.values())) and (depth or not is_composite_type(inner)):
            parts.append(f"{name} {everything(inner, depth - 1)}" if is_composite_type(inner) else name)
    return "{ __typename " + " ".join(parts) + " }"


def event_full_of(text, at):
    steps = [
        {"name": text, "source": {"namespace": "db", "name": "s", "properties": {"p": text}}, "outputs": ["a"]},
        {"name": "write", "destination": {"namespace": "db", "name": "t"}, "inputs": ["a"]}
        | {"description": text, "stage": text},
    ]
    run_facets = {
        "errorMessage": ol.facet(message=text, stackTrace=text),
        "parent": ol.facet(job={"namespace": "etl", "name": text}, run={"runId": text}),
        "duckdb_acl": ol.facet(subject=text, roles=[text]),
        "fieldOperations": ol.facet(operations=steps),
        text: {text: text, "values": forms.VALUES},
    }
    written = ol.dataset(
        (text, text),
        {"a": ol.source("s.a", text, description=text)},
        tags=[ol.tag(text, text)],
        symlinks=[text],
        schema=ol.facet(fields=[{"name": "a", "type": text, "description": text}]),
        dataSource=ol.facet(name=text, uri=text),
        documentation=ol.facet(description=text),
        ownership=ol.facet(owners=[{"name": text}]),
    ) | {"outputFacets": {"subset": ol.facet(outputCondition={"partitions": [{"identifier": text}]})}}
    details = {"run_facets": run_facets, "job_facets": {"documentation": ol.facet(description=text)}, "producer": text}
    return ol.run_event((text, text), run=text, at=at, inputs=["s"], outputs=[written], **details)


def sql_event(job, sql, inputs=("users",), output="copy"):
    return ol.run_event(job, inputs=inputs, outputs=[output] if output else [], job_facets={"sql": ol.facet(query=sql)})


def test_no_route_gives_a_secret_back(serve_process):
    server = serve_process("--log-requests", "--log-level", "debug", "--max-query-cost", 10**12)
    admin, reader = (KeyFile(server.data_dir / "keys.json").create([each])[1] for each in (Scope.ADMIN, Scope.READ))
    server.http.headers["Authorization"] = f"Bearer {admin}"
    uri = f"postgres://app:{'/'.join(forms.HALVES)}@pg"
    urls = [f"prices?token={each}" for each in forms.HALVES]
    server.send(
        [
            *(event_full_of(text, at) for at, text in enumerate(forms.TEXT[::6])),
            *(ol.run_event(it, run=it, run_facets={"errorMessage": ol.facet(message=it)}) for it in forms.TEXT),
            *(sql_event(f"script {at}", sql, output=None) for at, sql in enumerate(forms.SQL)),
            sql_event("copy", f"{COPY};\n{forms.SQL[0]}"),
            sql_event("both", "INSERT INTO p SELECT a.x + b.y AS z FROM '{}' a, '{}' b".format(*urls), urls, "p"),
            ol.define((uri, "pg"), datasetType=ol.facet(datasetType="SOURCE", subType=uri)),
            ol.run_event(uri, run=uri, at="2999-01-01T00:00:00Z"),
        ]
    )
    [aside] = server.http.get("/api/v1/admin/set-aside").json()["events"]
    seen = [aside, server.http.get(f"/api/v1/admin/set-aside/{aside['position']}").text]

    server.http.headers["Authorization"] = f"Bearer {reader}"
    types = schema._schema.type_map
    for root, kind in (("datasets", "Dataset"), ("jobs", "Job"), ("runs", "Run")):
        seen.append(server.query(f"{{ {root}(first: 1000) {{ items {everything(types[kind], 1)} }} }}")[root]["items"])
    datasets, jobs, runs = seen[-3:]
    assert len(runs) == len(forms.TEXT) + len(forms.TEXT[::6]) + len(forms.SQL) + 2
    start = '(field: {namespace: "db", dataset: "s", field: "a"}, direction: FORWARD)'
    seen += [
        server.query(f"{{ fieldLineage{start} {{ edges {everything(types['FieldEdge'], 1)} }} }}"),
        server.query(f"{{ fieldOperations{start} {everything(types['OperationSlice'], 1)} }}"),
        server.query(everything(types["Query"], 1)),
        server.query(f'{{ search(text: "password") {everything(types["SearchHit"], 1)} }}'),
        server.errors("query ($d: String!) { accessMatrix(namespace: $d, dataset: $d, at: $d) { __typename } }", d=uri),
        server.errors(
            'query ($d: String!) { fieldLineage(field: {namespace: $d, dataset: $d, field: "a"}) { complete } }', d=uri
        ),
    ]
    assert server.query("query ($t: String!) { search(text: $t) { __typename } }", t=forms.HALVES[0]) == {"search": []}
    assert reached(server, "copy.password") == {"users.password"} and len(reached(server, "p.z")) == 2
    assert server.query("query ($id: String!) { run(id: $id) { id } }", id=forms.TEXT[0])["run"]

    paths = ["/metrics", "/readyz", "/api/v1/namespaces", "/api/v1/jobs?limit=1000", "/api/v1/search?q=a&limit=1000"]
    paths += [f"/api/v1/{each}?nodeId=dataset:db:s" for each in ("lineage", "column-lineage")]
    paths += [f"/api/v1/export/impact?namespace=db&dataset=s&format={each}" for each in ("json", "csv", "dot")]
    paths += ["/api/v1/export/matrix?namespace=db", "/api/v1/namespaces/db/datasets"]
    cdap = ("lineage", "lineage/allfieldlineage", "lineage/fields/a/operations")
    paths += [f"/v3/namespaces/db/datasets/s/{each}?start=0&end=now%2B9999d&direction=both" for each in cdap]
    paths += ["/v3/namespaces/db/endpoints/s/properties", "/v3/namespaces/db/endpoints/s/fields"]
    paths += [f"/api/v1/jobs/runs/{quote(run['id'], safe='')}/facets?type=run" for run in runs[::10]]
    for path in paths:
        response = server.http.get(path)
        assert response.status_code == 200, (path, response.text)
        seen.append(response.text)
    seen.append(server.http.get(f"/api/v1/namespaces/{quote(uri, safe='')}/datasets/{quote(uri, safe='')}").text)

    server.stop()
    graph = LadybugEngine(server.data_dir)
    seen += [graph.read(f"admin/{each}_between", {"low": "", "high": "~"}) for each in ("nodes", "relationships")]
    graph.close()
    for text in map(str, (*seen, server.output)):
        for half in forms.HALVES:
            at = text.lower().find(half)
            assert at < 0, text[max(0, at - 300) : at + 50]
    assert "***" in str(datasets) and "***" in str(jobs)
