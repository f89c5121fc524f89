"""The steps of one write, in order."""

from collections.abc import Iterable, Iterator, Sequence

from graph_lineage.graph.write.access import follow_access
from graph_lineage.graph.write.aliases import Groups
from graph_lineage.graph.write.datasets import DatasetChanges, mentions_of, set_entries
from graph_lineage.graph.write.descriptions import follow_facets, follow_lifecycles, follow_schemas, follow_tags
from graph_lineage.graph.write.edges import follow_intervals
from graph_lineage.graph.write.facets import FacetChanges
from graph_lineage.graph.write.fields import delete_fields, save_fields
from graph_lineage.graph.write.intervals import IntervalChanges
from graph_lineage.graph.write.jobs import save_jobs, set_job_entries
from graph_lineage.graph.write.lanes import follow_lanes
from graph_lineage.graph.write.mappings import MappingChanges
from graph_lineage.graph.write.runs import RunChanges, answer_questions, by_run
from graph_lineage.graph.write.sources import save_sources
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import DatasetClaims
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.statements import DATED_FACETS
from graph_lineage.model.timelines import Interval


class Batch:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._facets = FacetChanges(space)
        self._intervals = IntervalChanges(space)
        self._mappings = MappingChanges(space, self._facets)
        self._runs = RunChanges(space, self._facets, self._mappings)

    def add(self, events: Sequence[EventFacts]) -> None:
        space, runs = self._space, by_run(events)
        space.claims.load({*runs, *_named_ids(events)})
        self._store_documents(events)
        answers = answer_questions(space, runs)
        self._store_documents(answers)

        datasets = DatasetChanges(space, self._facets, [*events, *answers])
        groups = Groups(space, datasets)
        redrawn = self._save_datasets(datasets, groups)
        datasets.add_entries()
        save_jobs(space, self._facets, events)
        self._mappings.add_definitions(events)
        self._runs.add(runs)
        save_sources(space, self._intervals, events, datasets.new)
        self._finish(groups, redrawn)

    def remove_runs(self, events: Sequence[EventFacts]) -> None:
        """Given all their events. What those claimed stays, so the runs with a winning claim must not be among them."""
        space = self._space
        space.claims.load(_named_ids(events))
        set_entries(space, mentions_of(events), False)
        set_job_entries(space, events, False)
        self._runs.delete(list(by_run(events)))
        self._finish(Groups(space, DatasetChanges(space, self._facets, [])), set())

    def _store_documents(self, events: Sequence[EventFacts]) -> None:
        space = self._space
        space.documents.offer(events)
        stated = (each.lineage for event in events for each in event.outputs if each.lineage)
        space.outlines.update((lineage.document.id, lineage.outline) for lineage in stated)
        space.documents.store({each for event in events for each in _document_ids(event) if each})

    def _save_datasets(self, datasets: DatasetChanges, groups: Groups) -> set[str]:
        """Gives the names whose grants have to be drawn again for all time."""
        space, added, split = self._space, {}, set[str]()
        for dataset_id in datasets.claims.keys() | groups.changed:
            before = space.claims.before(dataset_id, DatasetClaims)
            datasets.save(dataset_id, before)
            if before and before.flat != space.dataset(dataset_id).flat:
                datasets.reshaped.add(dataset_id)
            if before and before.spellings and before.case_collisions != space.dataset(dataset_id).case_collisions:
                delete_fields(space, dataset_id)
                split.add(dataset_id)
                before = None
            if keys := save_fields(space, dataset_id, before):
                added[dataset_id] = keys
        groups.link_fields(added, split)
        renamed = [each for each in added if space.dataset(each).renamed and each not in datasets.new]
        for (mapping_id,) in space.execute("read/renames", ids=renamed):
            space.queue_once("create_renames", mapping_id)
        return {*added, *groups.joined, *datasets.reshaped}

    def _finish(self, groups: Groups, redrawn: set[str]) -> None:
        """Fold the timelines that changed, and write everything."""
        space, intervals = self._space, self._intervals
        space.timelines.apply()
        for timeline_id in space.timelines.retired:
            intervals.restate(timeline_id, Interval(), {}, is_new=False)
        follow_lifecycles(space, intervals)
        follow_lanes(space, intervals)
        follow_tags(space, intervals)
        follow_facets(space, intervals)
        follow_access(space, intervals, groups, follow_schemas(space, intervals), redrawn)
        intervals.save()
        follow_intervals(space, intervals, self._mappings)
        self._mappings.save()
        self._facets.save()
        space.flush()


def _named_ids(events: Iterable[EventFacts]) -> Iterator[str]:
    for event in events:
        yield from (each.name.id for each in (*event.inputs, *event.outputs))
        if event.job:
            yield from (name.id for name in (event.job.name, *event.job.related))


def _document_ids(event: EventFacts) -> Iterator[str]:
    """Those that a timeline, a run or a mapping may point to. Facets are stored as they are linked."""
    for facts in (*event.inputs, *event.outputs):
        if facts.schema:
            yield facts.schema.document.id
        if facts.lineage:
            yield from (facts.lineage.document.id, facts.lineage.outline.operations)
        yield from (facts.facets[name].id for name in facts.facets.keys() & DATED_FACETS)
        if facts.tags:
            yield from (each.id for each in (facts.tags.plain, facts.tags.grants) if each)
    yield from (note.document.id for _, note in event.notes if note.value is not None)
    if event.job and event.job.tags:
        yield event.job.tags.id
    if event.run:
        yield event.run.question
