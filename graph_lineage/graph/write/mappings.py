"""Mapping nodes, and the entries that their applications add to timelines."""

from collections.abc import Iterable, Sequence

import orjson
from msgspec import structs

from graph_lineage.graph.datetimes import to_text
from graph_lineage.graph.write.datasets import short_run_key
from graph_lineage.graph.write.facets import FacetChanges
from graph_lineage.graph.write.fields import link_reference
from graph_lineage.graph.write.readings import Change
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import JobClaims, MappingClaims
from graph_lineage.model.definitions import DefinitionClaims
from graph_lineage.model.facts import DatasetFacts, EventFacts
from graph_lineage.model.lineage import Lineage
from graph_lineage.model.mappings import Application, Effect, Mapping, Runs
from graph_lineage.model.schema import Schema
from graph_lineage.model.scripts import Script
from graph_lineage.model.statements import Topic, stated_by_definition, stated_by_mapping
from graph_lineage.model.time import FOREVER, instant_of
from graph_lineage.model.timelines import Interval, Statement, entry_at, entry_of
from graph_lineage.model.validity import Kind
from graph_lineage.model.writes import Write, mappings_of

OPERATIONS_FACET = "fieldOperations"


class MappingChanges:
    def __init__(self, space: Workspace, facets: FacetChanges) -> None:
        self._space, self._facets = space, facets
        self._ids: dict[Mapping, str] = {}
        self._changed: dict[str, MappingClaims] = {}
        self._queries = {"": ""}
        """By the id of a `sql` facet."""

    def id_of(self, mapping: Mapping) -> str:
        return self._ids.get(mapping) or self._ids.setdefault(mapping, mapping.id)

    def load(self, mappings: Iterable[Mapping]) -> None:
        self._space.claims.load(each for mapping in set(mappings) for each in (self.id_of(mapping), mapping.output))

    def edit(self, mapping: Mapping) -> MappingClaims:
        claims = self._changed[self.id_of(mapping)] = self._space.claims.edit(
            self.id_of(mapping), MappingClaims, mapping
        )
        return claims

    def set_entries(self, mapping: Mapping, application: Application, run_key: str, present: bool) -> None:
        group = self._space.group_of(mapping.output)
        for instant in {application.stated, application.ended}:
            last = instant == application.ended
            for timeline, statement in stated_by_mapping(self.id_of(mapping), mapping, application, last=last):
                self._space.timelines.set(
                    group, timeline, entry_at(instant, statement, short_run_key(run_key)), present
                )

    def add_definitions(self, events: Sequence[EventFacts]) -> None:
        """The lineage of DatasetEvents and JobEvents."""
        space, defined = self._space, []
        for event in (each for each in events if not each.run):
            if event.job and event.outputs:
                space.timelines.set(event.job.name.id, Topic.DECLARATIONS, entry_of(event.stamp, Statement(Kind.DROP)))
            for output in () if event.job else event.outputs:
                for timeline, statement in stated_by_definition(output):
                    space.timelines.set(space.group_of(output.name.id), timeline, entry_of(event.stamp, statement))
            defined += [(event, mapping) for output in event.outputs for mapping in self._defined_by(event, output)]
        self.load(mapping for _, mapping in defined)
        for event, mapping in defined:
            instant = instant_of(event.stamp)
            application, claims = Application(instant, instant, instant, sql=mapping.sql), self.edit(mapping)
            claims.runs = claims.runs.including(application)
            for timeline, statement in stated_by_mapping(self.id_of(mapping), mapping, application):
                space.timelines.set(space.group_of(mapping.output), timeline, entry_of(event.stamp, statement))

    def change_definitions(self, changes: dict[str, Change]) -> None:
        """Those whose lineage comes from SQL, by their keys."""
        space, sides = self._space, []
        for key, (_, before, after) in changes.items():
            definition = space.claims.edit(key, DefinitionClaims)
            # The job's facet may have been replaced and deleted since.
            self._queries[definition.sql] = space.documents.get(definition.script, Script.decode).query
            old, new = (definition.mappings(each, space.outline) for each in (before, after))
            sides += [(key, definition, each, each in new) for each in old ^ new]
        self.load(mapping for _, _, mapping, _ in sides)
        lanes: dict[Mapping, str] = {}
        for key, definition, mapping, present in sorted(sides, key=lambda each: each[3]):
            instant, claims = definition.first_asked, self.edit(mapping)
            application = Application(instant, instant, instant, sql=definition.sql)
            claims.runs = claims.runs.including(application)
            for timeline, statement in stated_by_mapping(self.id_of(mapping), mapping, application):
                entry = entry_of(definition.stamp, statement, short_run_key(key))
                space.timelines.set(space.group_of(mapping.output), timeline, entry, present)
                if not present and timeline.startswith(Topic.LANE):
                    lanes[mapping] = timeline
        space.timelines.apply()
        for mapping, lane in lanes.items():  # A summary can only widen, so it is taken again from what is left.
            claims, entries = self.edit(mapping), space.timelines.get(space.group_of(mapping.output), lane).entries
            left = (each.instant for each in entries(Interval()) if each.statement.content == self.id_of(mapping))
            sql, claims.runs = claims.runs.last_sql, Runs()
            for instant in left:
                claims.runs = claims.runs.including(Application(instant, instant, instant, sql=sql))

    def _defined_by(self, event: EventFacts, output: DatasetFacts) -> list[Mapping]:
        job, outline, mappings = event.job.name.id if event.job else "", self._space.outline, []
        if output.renamed_from and output.renamed_from != output.name:
            # A mapping of its own, so that the next definition does not undo the rename.
            mappings += mappings_of(
                Write(output.name.id, renamed_from=output.renamed_from.id), job, (), outline, defined=True
            )
        if output.lifecycle != Effect.DROP and (output.lineage or event.inputs) and not event.script:
            lineage, schema = (each.document.id if each else "" for each in (output.lineage, output.schema))
            inputs = [each.name.id for each in event.inputs]
            mappings += mappings_of(Write(output.name.id, lineage, schema), job, inputs, outline, defined=True)
        sql = facet.id if (facet := (event.job or output).facets.get("sql")) else ""
        said = {"sql": sql, "writer": event.job.writer if event.job else ""}
        return [structs.replace(it, writable=output.writable and not it.renamed_from, **said) for it in mappings]

    def save(self) -> None:
        space = self._space
        before = {each: space.claims.before(each, MappingClaims) for each in self._changed}
        new = [claims.mapping for each, claims in self._changed.items() if not before[each]]
        space.documents.load({each.lineage for each in new} - {""}, Lineage.decode)
        for mapping_id, claims in self._changed.items():
            old, runs = before[mapping_id], claims.runs
            space.touched.update((claims.mapping.output, *claims.mapping.inputs))
            if runs == Runs():
                self._delete(mapping_id, claims.mapping)
                continue
            if not old:
                self._create(mapping_id, claims.mapping)
            if claims != old:
                space.queue(
                    "update_mappings",
                    id=mapping_id,
                    startTime=to_text(runs.first_started),
                    statedTime=to_text(runs.first_stated),
                    endTime=to_text(runs.last_ended),
                    openSince=None if runs.open_since == FOREVER else to_text(runs.open_since),
                    longestRun=runs.longest,
                    sql=None if old and old.runs.last_sql == runs.last_sql else self._sql(runs.last_sql),
                )
            if claims.mapping.defined and (not old or old.in_force != claims.in_force):
                space.queue("update_definitions", id=mapping_id, instants=claims.in_force)

    def _sql(self, facet_id: str) -> str:
        if facet_id in self._queries:
            return self._queries[facet_id]
        content = self._space.documents.offered(facet_id) or self._space.execute("read/facets", ids=[facet_id])[0][1]
        facet = orjson.loads(content)
        return query if isinstance(facet, dict) and isinstance(query := facet.get("query"), str) else ""

    def _delete(self, mapping_id: str, mapping: Mapping) -> None:
        space = self._space
        space.claims.delete(mapping_id)
        space.queue("delete_mappings", id=mapping_id)
        if mapping.lineage and (operations := space.outline(mapping.lineage).operations):
            space.queue_once("delete_unused_facets", operations)

    def _create(self, mapping_id: str, mapping: Mapping) -> None:
        space = self._space
        lineage = space.documents.get(mapping.lineage, Lineage.decode) if mapping.lineage else Lineage()
        columns = space.documents.get(mapping.schema, Schema.decode).top_level if mapping.schema else ()
        keyed = (*lineage.targets, *columns) if any(not flow.target for flow in lineage.flows) else ()
        named = {it.dataset for it in lineage.flows} | {it.dataset for it in lineage.references}
        space.queue(
            "create_mappings",
            id=mapping_id,
            name=job_name(space, mapping) or "definition",
            job=mapping.job,
            output=mapping.output,
            inputs=mapping.inputs,
            hasInputs=bool(mapping.inputs or mapping.run),
            defined=mapping.defined,
            effect=mapping.effect,
            renamedFrom=mapping.renamed_from or None,
            approximate=mapping.approximate,
            inferred=mapping.inferred,
            statesFields=mapping.states_fields,
            hasOperations=bool(lineage.operations),
            writable=mapping.writable,
            unread=lineage.unread or None,
            sources=sorted(name.id for name in named),
            addsUp=mapping.adds_up,
            targets=lineage.targets,
            columns=columns,
            fields=sorted({each.lower() for each in keyed}),
        )
        space.claims.load(each.dataset.id for each in lineage.references)
        for each in {space.field_id(it.dataset.id, it.field): it for it in lineage.references}.values():
            link_reference(space, mapping_id, each.dataset.id, each.field)
        if lineage.operations:
            self._facets.link("mapping", mapping_id, OPERATIONS_FACET, lineage.operations)
        if mapping.defined and mapping.job:
            space.queue("link_declarations", id=mapping.job, mapping=mapping_id)


def job_name(space: Workspace, mapping: Mapping) -> str | None:
    return space.claims.get(mapping.job, JobClaims).name if mapping.job else None
