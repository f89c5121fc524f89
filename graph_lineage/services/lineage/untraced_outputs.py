"""Outputs without column lineage, of a job whose other outputs have some.

An input that one output accounts for has no edge to the rest, so nothing else shows that it may feed them too.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from graph_lineage.graph.read_blind_spots import jobs_with_several_outputs, untraced_writes
from graph_lineage.graph.read_catalog import job_links
from graph_lineage.graph.read_lineage import InForce, writes
from graph_lineage.graph.read_runs import mapping_runs
from graph_lineage.graph.read_staging import ever_fed
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import At, When, last_instant


class UntracedOutput(NamedTuple):
    mapping: StoredMapping
    output: DatasetView
    sources: frozenset[DatasetView]
    """Those that only the job's other outputs account for."""


def untraced_outputs(
    session: ReadSession, views: Collection[DatasetView], when: When, *, backward: bool
) -> Iterator[tuple[DatasetView, UntracedOutput]]:
    """Backward, those that are one of these datasets. Forward, those that one of them may feed. Each with that one."""
    listing = jobs_with_several_outputs(session, views)
    jobs = {job for view in views for job in listing[view]}
    by_job = session.cached(("untraced outputs", when), jobs, lambda missing: _of_jobs(session, missing, when))
    for view in views:
        for each in (it for job in listing[view] for it in by_job[job]):
            if each.output is view if backward else view in each.sources:
                yield view, each


def _of_jobs(session: ReadSession, jobs: list[str], when: When) -> dict[str, list[UntracedOutput]]:
    found: dict[str, list[UntracedOutput]] = {job: [] for job in jobs}
    # SQL that was read whole says which inputs feed which output.
    untraced = [it for it in untraced_writes(session, jobs) if it.unread or not it.has_sql]
    doubtful = {it.job for it in untraced}
    links = job_links(session, map(session.jobs(doubtful).__getitem__, doubtful))
    ids = [*(each for job in doubtful for each in links[job].outputs), *(it.output for it in untraced)]
    views = session.datasets(ids)
    counting = writes(session, (views[each] for each in ids), when)
    accounted = {
        job: {
            it for each in links[job].outputs for m in counting[views[each]].fields if m.job == job for it in m.sources
        }
        for job in doubtful
    }
    for mapping in untraced:
        output, others = views[mapping.output], accounted[mapping.job].difference(mapping.inputs)
        if others and _counts(session, mapping, output, counting[output], when):
            named = session.datasets(others)
            if sources := frozenset(named[each] for each in others) - {output}:
                found[mapping.job].append(UntracedOutput(mapping, output, sources))
    return found


def _counts(session: ReadSession, untraced: StoredMapping, output: DatasetView, counting: InForce, when: When) -> bool:
    """A write with no input left to it is never in force, so its runs have to tell."""
    if any(each.defined and not (each.job or each.writable or each.renamed_from) for each in counting.fields):
        return False  # The dataset's definition gives its column lineage.
    if untraced in counting.inputs or (untraced.has_inputs and counting.inputs):
        return untraced.has_inputs and untraced in counting.inputs
    is_emptied = isinstance(when, At) and (untraced.has_inputs or session.describer.is_dropped(output, when.instant))
    if is_emptied and not ever_fed(session, [output])[output]:
        return False  # Otherwise it is a staging table, whose rows went on.
    own = [each for each in counting.inputs if each.job == untraced.job]
    if untraced.defined:
        return not own and untraced.runs.first_stated <= last_instant(when)
    runs = mapping_runs(session, [untraced, *own], when, 1)
    if not runs.get(untraced.id):
        return False
    later = (run for each in own for run in runs.get(each.id, ()) if run.ended >= runs[untraced.id][0].ended)
    return not isinstance(when, At) or not (any(later) or any(each.defined for each in own))
