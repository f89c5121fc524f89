"""The steps of one write, in order."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from graph_lineage.graph.write.access import follow_access
from graph_lineage.graph.write.aliases import Groups
from graph_lineage.graph.write.assertions import delete_assertions, save_assertions
from graph_lineage.graph.write.datasets import DatasetChanges, mentions_of, set_entries
from graph_lineage.graph.write.descriptions import follow_facets, follow_lifecycles, follow_schemas, follow_tags
from graph_lineage.graph.write.edges import follow_intervals
from graph_lineage.graph.write.facets import FacetChanges
from graph_lineage.graph.write.fields import delete_fields, has_lost_fields, save_fields
from graph_lineage.graph.write.grant_events import follow_grant_events, set_arrival_entries
from graph_lineage.graph.write.inferred_fields import name_fields
from graph_lineage.graph.write.intervals import IntervalChanges
from graph_lineage.graph.write.jobs import save_jobs, set_job_entries
from graph_lineage.graph.write.lanes import follow_lanes
from graph_lineage.graph.write.mappings import MappingChanges
from graph_lineage.graph.write.readings import ReadingChanges, ScriptOwner
from graph_lineage.graph.write.reports import delete_reports, save_reports
from graph_lineage.graph.write.run_tags import delete_run_tags, save_run_tags
from graph_lineage.graph.write.runs import EventsByRun, RunChanges, absorb_events, by_run, load_runs
from graph_lineage.graph.write.sources import save_sources
from graph_lineage.graph.write.sql_backlog import BACKLOG_ID, Backlog
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import DatasetClaims
from graph_lineage.model.definitions import DefinitionClaims
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.runs import RunClaims
from graph_lineage.model.scripts import Answer, Script
from graph_lineage.model.statements import DATED_FACETS, Topic
from graph_lineage.model.timelines import Entry, Interval
from graph_lineage.model.validity import Kind


class Waiting(NamedTuple):
    any: bool
    """Whether scripts wait to be read."""
    questions: dict[str, Script]
    """By id, what must be parsed before some of them can be."""


class Batch:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._facets = FacetChanges(space)
        self._intervals = IntervalChanges(space)
        self._mappings = MappingChanges(space, self._facets)
        self._runs = RunChanges(space, self._facets, self._mappings)
        self._readings = ReadingChanges(space)

    def add(self, events: Sequence[EventFacts], answers: Iterable[Answer] | None = None) -> Waiting:
        """With no `answers` nobody parses SQL, and the scripts that wait are left to another writer."""
        space, runs, readings = self._space, by_run(events), self._readings
        defined = {each.key: each for each in (DefinitionClaims.of(it) for it in events if it.script and not it.run)}
        space.claims.load({*defined, *_named_ids(events), BACKLOG_ID})
        space.runs.load(runs)
        self._store_documents(events)
        backlog = Backlog(space)
        readings.store([*(answers or ()), *(event.answer for event in events if event.answer)])
        owners = {key: space.claims.edit(key, DefinitionClaims, *astuple(it)) for key, it in defined.items()}
        readings.read(
            self._script_owners({} if answers is None else backlog.take()) | owners | absorb_events(space, runs)
        )
        backlog.claims.unanswered.update(readings.unanswered)

        datasets = DatasetChanges(space, self._facets, [*events, *readings.tables_named()])
        groups = Groups(space, datasets)
        readings.set_entries()
        named, shrunk = name_fields(space, readings)
        restated = self._save_datasets(datasets, groups, named | self._save_run_facts(runs), shrunk)
        datasets.add_entries()
        arrived = set_arrival_entries(space, events, True)
        save_jobs(space, self._facets, events)
        self._mappings.add_definitions(events)
        self._mappings.change_definitions({key: it for key, it in readings.changes.items() if it.kind == Kind.DEFINED})
        self._runs.add({key: [] for key, it in readings.changes.items() if it.kind == Kind.RAN} | runs)
        save_sources(space, self._intervals, events, datasets.new)
        # A repeated event's entry may have moved here from another group, with a node already.
        self._finish(groups, restated, backlog, set() if groups.joined else arrived)
        return Waiting(backlog.claims.waiting, readings.questions)

    def remove_runs(self, events: Sequence[EventFacts]) -> None:
        """Given all their events. What those claimed stays, so the runs with a winning claim must not be among them."""
        space = self._space
        space.claims.load(_named_ids(events))
        set_entries(space, mentions_of(events), False)
        set_job_entries(space, events, False)
        set_arrival_entries(space, events, False)
        runs = load_runs(space, by_run(events))
        for key, run in runs.items():
            self._readings.withdraw(key, run)
        self._readings.set_entries()
        reporting = [key for key, run in runs.items() if run.reports]
        delete_reports(space, reporting)
        delete_assertions(space, reporting)
        delete_run_tags(space, [key for key, run in runs.items() if "tags" in run.facets])
        self._runs.delete(runs)
        self._finish(Groups(space, DatasetChanges(space, self._facets, [])), set(), Backlog(space), set())

    def _save_run_facts(self, runs: EventsByRun) -> set[str]:
        """Gives the datasets whose latest facets may have changed."""
        space = self._space
        stored = {key: claims for key in runs if (claims := space.runs.before(key, RunClaims))}
        save_run_tags(space, runs, stored)
        save_assertions(space, runs, stored)
        return save_reports(space, self._facets, runs, stored)

    def _script_owners(self, kinds: dict[str, str]) -> dict[str, ScriptOwner]:
        """Without the runs that were pruned while they waited."""
        claims, runs = self._space.claims, self._space.runs
        runs.load(ran := [key for key, kind in kinds.items() if kind == Kind.RAN])
        claims.load(defined := kinds.keys() - ran)
        owners: dict[str, ScriptOwner] = {key: runs.get(key, RunClaims) for key in ran if runs.has(key)}
        return owners | {key: claims.get(key, DefinitionClaims) for key in sorted(defined) if claims.has(key)}

    def _store_documents(self, events: Sequence[EventFacts]) -> None:
        space = self._space
        space.documents.offer(events)
        stated = (each.lineage for event in events for each in event.outputs if each.lineage)
        space.outlines.update((lineage.document.id, lineage.outline) for lineage in stated)
        space.documents.store({each for event in events for each in _document_ids(event) if each})

    def _save_datasets(self, datasets: DatasetChanges, groups: Groups, named: set[str], shrunk: set[str]) -> set[str]:
        """Gives the names whose grants have to be written again for all time."""
        space, added, split = self._space, {}, set[str]()
        lost = (it for it in shrunk if has_lost_fields(space.claims.before(it, DatasetClaims), space.dataset(it)))
        lost_fields = {member for each in lost for member in groups.members(space.group_of(each))}
        for dataset_id in datasets.claims.keys() | groups.changed | named | lost_fields:
            before = space.claims.before(dataset_id, DatasetClaims)
            datasets.save(dataset_id, before)
            if before and before.flat != space.dataset(dataset_id).flat:
                datasets.reshaped.add(dataset_id)
            is_split = before and before.case_collisions != space.dataset(dataset_id).case_collisions
            if before and before.spellings and (is_split or dataset_id in lost_fields):
                delete_fields(space, dataset_id)
                split.add(dataset_id)
                before = None
            if keys := save_fields(space, dataset_id, before):
                added[dataset_id] = keys
        groups.link_fields(added, split)
        space.changed |= groups.changed | split | datasets.reshaped | datasets.respelled
        renamed = [each for each in added if space.dataset(each).renamed and each not in datasets.new]
        for (mapping_id,) in space.execute("read/renames", ids=renamed):
            space.queue_once("create_renames", mapping_id)
        return {*added, *groups.joined, *datasets.reshaped}

    def _finish(self, groups: Groups, restated: set[str], backlog: Backlog, arrived: set[Entry]) -> None:
        """Fold the timelines that changed, and write everything."""
        space, intervals = self._space, self._intervals
        space.timelines.apply()
        for timeline_id in space.timelines.retired:
            intervals.restate(timeline_id, Interval(), {}, is_new=False)
        follow_lifecycles(space, intervals)
        follow_lanes(space, intervals)
        follow_tags(space, intervals)
        follow_facets(space, intervals)
        schemas = follow_schemas(space, intervals)
        roles = {each.owner: each.refold() for each in space.timelines.of_topics(Topic.ROLES)}
        follow_access(space, intervals, groups, roles, schemas, restated)
        follow_grant_events(space, roles, arrived)
        backlog.add_changes(schemas, groups.joined)
        backlog.save()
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
    if event.script:
        yield event.script.id
