"""Jobs that list no output, and show signs of having one. No mapping stands for them, so no gap does."""

import re
from collections.abc import Collection, Iterator

from graph_lineage.graph.read_blind_spots import jobs_without_outputs
from graph_lineage.graph.read_runs import latest_runs
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import At
from graph_lineage.services.facets import facet_text
from graph_lineage.services.lineage.blind_spots import BlindSpot, BlindSpotKind
from graph_lineage.util.lenient import reports_failures

# The SQL of such a job is never parsed, so its words have to tell.
_NOT_CODE = re.compile(r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'|"[^"]*"|`[^`]*`""", re.DOTALL)
_WRITES = re.compile(
    r"\b(?:into|overwrite)\s|(?:^|;|\bbegin\b)\s*+(?:insert|update|merge|call|exec|execute|do|copy|unload|export)\b"
    r"|\bcreate\s+(?:(?!temp|volatile)\w+\s+){0,4}(?:table|view)\b",
    re.IGNORECASE,
)


def unlisted_outputs(session: ReadSession, views: Collection[DatasetView], at: At) -> Iterator[BlindSpot]:
    """At the datasets that such a job reads. A job is judged by what it last reported."""
    readers = jobs_without_outputs(session, views)
    ids = {job for _, job in readers}
    jobs, runs, describer = session.jobs(ids), latest_runs(session, ids), session.describer
    describer.load_facets((jobs[each] for each in ids), "sql")
    describer.load_facets((run for each in ids for run in runs[each]), "extractionError")
    for view, job in readers:
        if jobs[job].first_seen > at.instant:
            continue
        start = f"The job {jobs[job].name} reads {view.name.name} and lists no output"
        if _WRITES.search(_NOT_CODE.sub(" ", facet_text(session, jobs[job], "sql", "query") or "")):
            yield BlindSpot(BlindSpotKind.SQL_NOT_READ, view, f"{start}, but its SQL may write one.", job=job)
        elif any(reports_failures(describer.facet(run, "extractionError")) for run in runs[job]):
            message = f"{start}, but its producer could not extract all of its lineage."
            yield BlindSpot(BlindSpotKind.APPROXIMATE, view, message, job=job)
