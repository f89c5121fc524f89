"""What events say about jobs."""

from collections.abc import Iterable, Sequence

from graph_lineage.graph.datetimes import to_text
from graph_lineage.graph.write.datasets import short_run_key
from graph_lineage.graph.write.facets import FacetChanges, name_row, summary_part
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import JobClaims
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.merging import claim, claimed
from graph_lineage.model.statements import Topic
from graph_lineage.model.time import instant_of
from graph_lineage.model.timelines import Statement, entry_of
from graph_lineage.model.validity import Kind

_LINKS = {"parents": "CHILD_OF", "inputs": "HAS_INPUT", "outputs": "HAS_OUTPUT"}


def set_job_entries(space: Workspace, events: Iterable[EventFacts], present: bool) -> None:
    for event in events:
        if event.job and event.job.tags:
            entry = entry_of(event.stamp, Statement(Kind.DEFINED, event.job.tags.id), short_run_key(event.run_key))
            space.timelines.set(event.job.name.id, Topic.JOB_TAGS, entry, present)


def save_jobs(space: Workspace, facets: FacetChanges, events: Sequence[EventFacts]) -> None:
    names = {name for event in events if event.job for name in (event.job.name, *event.job.related)}
    jobs = {name.id: space.claims.edit(name.id, JobClaims, *name) for name in names}
    space.timelines.new_owners.update(filter(space.claims.is_new, jobs))
    for event in events:
        _merge(jobs, facets, event)
    set_job_entries(space, events, True)
    for job_id, claims in jobs.items():
        _save(space, facets, job_id, claims)


def _merge(jobs: dict[str, JobClaims], facets: FacetChanges, event: EventFacts) -> None:
    if not (job := event.job):
        return
    instant = instant_of(event.stamp)
    for name in (*job.related, job.name):
        claims = jobs[name.id]
        claims.first_seen, claims.last_seen = min(claims.first_seen, instant), max(claims.last_seen, instant)
    for facet_name, facet in job.facets.items():
        facets.claim(claims.facets, facet_name, event.stamp, facet)
    if job.parent:
        claim(claims.links, "parents", event.stamp, [job.parent.id])
    for side, datasets in (("inputs", event.inputs), ("outputs", event.outputs)):
        if datasets:
            claim(claims.links, side, event.stamp, sorted({each.name.id for each in datasets}))


def _save(space: Workspace, facets: FacetChanges, job_id: str, claims: JobClaims) -> None:
    before = space.claims.before(job_id, JobClaims) or JobClaims(claims.namespace, claims.name)
    changed = facets.relink("job", job_id, before.facets, claims.facets)
    space.queue(
        "save_jobs",
        **name_row(job_id, claims.namespace, claims.name),
        firstSeen=to_text(claims.first_seen),
        lastSeen=to_text(claims.last_seen),
        description=summary_part(changed, "documentation"),
        sql=summary_part(changed, "sql"),
    )
    for side, relationship in _LINKS.items():
        old, new = (set(claimed(each.links, side) or ()) for each in (before, claims))
        for other in old - new:
            space.queue("unlink", id=job_id, type=relationship, name="", other=other)
        for other in new - old:
            space.queue(f"link_job_{side}", id=job_id, other=other)
