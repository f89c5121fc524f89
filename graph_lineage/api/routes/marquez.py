"""Marquez's read routes."""

from graph_lineage.api.marquez import catalog
from graph_lineage.api.marquez.columns import column_lineage
from graph_lineage.api.marquez.lineage import lineage
from graph_lineage.api.marquez.request import ReadRoute
from graph_lineage.api.marquez.search import search

routes = [
    ReadRoute("/lineage", lineage),
    ReadRoute("/column-lineage", column_lineage),
    ReadRoute("/search", search),
    ReadRoute("/namespaces", catalog.namespaces),
    ReadRoute("/namespaces/{namespace}", catalog.namespace),
    ReadRoute("/namespaces/{namespace}/datasets", catalog.datasets),
    ReadRoute("/namespaces/{namespace}/datasets/{dataset}", catalog.dataset),
    ReadRoute("/namespaces/{namespace}/datasets/{dataset}/versions{version:path}", catalog.versions),
    ReadRoute("/namespaces/{namespace}/jobs", catalog.jobs),
    ReadRoute("/namespaces/{namespace}/jobs/{job}", catalog.job),
    ReadRoute("/namespaces/{namespace}/jobs/{job}/runs", catalog.job_runs),
    ReadRoute("/namespaces/{namespace}/jobs/{job}/versions{version:path}", catalog.versions),
    ReadRoute("/jobs", catalog.jobs),
    ReadRoute("/jobs/runs/{run}", catalog.run),
    ReadRoute("/jobs/runs/{run}/facets", catalog.run_facets),
]
