"""What events say about each dataset name: its node, its facets and the entries of its timelines."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from graph_lineage.graph.datetimes import to_text
from graph_lineage.graph.write.facets import FacetChanges, name_row, summary_part
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import DatasetClaims, SpellingClaims
from graph_lineage.model.dataset import is_table_function
from graph_lineage.model.facts import DatasetFacts, EventFacts
from graph_lineage.model.merging import DEFINED, union
from graph_lineage.model.names import DatasetName
from graph_lineage.model.schema import Column
from graph_lineage.model.statements import stated_about, stated_by_note
from graph_lineage.model.systems import is_location, system_key, table_name
from graph_lineage.model.time import DAWN, Rank, instant_of, rank_of
from graph_lineage.model.timelines import entry_of

_NEVER_REPLACED_BY_A_RUN = frozenset({"schema", "datasetType", "tags"})


class Mention(NamedTuple):
    """Repeated runs share their facts, so all that they say of a dataset is merged at once."""

    facts: DatasetFacts
    output: bool
    defined: bool
    failed: bool
    stamps: list[int]
    runs: list[str]


def mentions_of(events: Iterable[EventFacts]) -> list[Mention]:
    mentions: dict[tuple[int, bool, bool, bool], Mention] = {}
    for event in events:
        as_output = (True, event.run is None, rank_of(event.stamp) in (Rank.FAIL, Rank.ABORT))
        for side, role in ((event.inputs, (False, False, False)), (event.outputs, as_output)):
            for facts in side:
                key = (id(facts), *role)
                mention = mentions.get(key) or mentions.setdefault(key, Mention(facts, *role, [], []))
                mention.stamps.append(event.stamp)
                mention.runs.append(short_run_key(event.run_key))
    return list(mentions.values())


def short_run_key(key: str) -> str:
    """Part of the hash of the run id and part of the job's: enough to tell apart the runs of one instant."""
    return key[14:26]


def names_in(facts: DatasetFacts) -> Iterator[DatasetName]:
    yield from (facts.name, *(alias.name for alias in facts.aliases), *(facts.lineage.sources if facts.lineage else ()))
    if facts.renamed_from:
        yield facts.renamed_from
    yield from (sent for sent, meant in facts.resolved if system_key(sent) == system_key(meant))


def set_entries(space: Workspace, mentions: Iterable[Mention], present: bool) -> None:
    for facts, _, defined, failed, stamps, runs in mentions:
        group = space.group_of(facts.name.id)
        for timeline, statement in stated_about(facts, defined=defined, failed=failed):
            for stamp, run in zip(stamps, runs, strict=True):
                space.timelines.set(group, timeline, entry_of(stamp, statement, run), present)


class DatasetChanges:
    def __init__(self, space: Workspace, facets: FacetChanges, events: Sequence[EventFacts]) -> None:
        self._space, self._facets = space, facets
        self.mentions = mentions_of(events)
        self._notes = [(event.stamp, name, note) for event in events for name, note in event.notes]
        self.decisions = [(event.stamp, event.decision) for event in events if event.decision]
        annotated = [(stamp, name, (note.field,)) for stamp, name, note in self._notes] + [
            (stamp, name, tuple[str, ...]()) for stamp, it in self.decisions for name in (it.one, it.other)
        ]
        names = {*(name for each in self.mentions for name in names_in(each.facts)), *(it[1] for it in annotated)}
        resolved = {pair for each in self.mentions for pair in each.facts.resolved}
        self.abbreviations = {(sent, meant) for sent, meant in resolved if system_key(sent) != system_key(meant)}
        space.claims.load(name.id for name in names)
        self.claims = {name.id: space.claims.edit(name.id, DatasetClaims, *name) for name in names}
        self.new = {each for each in self.claims if space.claims.is_new(each)}
        space.timelines.new_owners |= self.new
        self.respelled = set(self.new)
        """Those that may be spellings of other names now, or no longer."""
        self.reshaped: set[str] = set()
        """Those whose fields nest differently now, or that have become or ceased to be a table function."""
        self._schemas: dict[tuple[str, tuple[Column, ...], bool], int] = {}
        self._spans: dict[tuple[str, tuple[str, ...]], tuple[int, int]] = {}
        for mention in self.mentions:
            self._merge(mention)
        for stamp, name, fields in annotated:
            self._see(name, fields, instant_of(stamp), instant_of(stamp))
            self.claims[name.id].annotated_at = max(self.claims[name.id].annotated_at, instant_of(stamp))
        self._merge_fields()

    def _see(self, name: DatasetName, spellings: tuple[str, ...], first: int, last: int) -> None:
        known = self._spans.get((name.id, spellings), (first, last))
        self._spans[name.id, spellings] = (min(first, known[0]), max(last, known[1]))

    def _merge(self, mention: Mention) -> None:
        facts, stamp = mention.facts, max(mention.stamps)
        span = (instant_of(min(mention.stamps)), instant_of(stamp))
        claims, weight = self.claims[facts.name.id], stamp + DEFINED * mention.defined
        for name in names_in(facts):
            self._see(name, facts.lineage.sources.get(name, ()) if facts.lineage else (), *span)
            self._note_case(name.id, facts)
        if facts.listed_with_other_case and not claims.listed_with_other_case:
            claims.listed_with_other_case = True
            self.respelled.add(facts.name.id)
        # Of all the spellings that such a producer sends, that of the definition is shown.
        claims.preferred |= facts.ignores_case and mention.defined and facts.name.name != facts.name.name.lower()
        if mention.output and not mention.failed and facts.lifecycle != "DROP" and is_location(facts.name):
            claims.written = max(claims.written, span[1])
        for facet_name, facet in facts.facets.items():
            self._facets.claim(
                claims.facets, facet_name, weight if facet_name in _NEVER_REPLACED_BY_A_RUN else stamp, facet
            )
        if schema := facts.schema:
            self._see(facts.name, tuple(column.path for column in schema.columns), *span)
            key = (facts.name.id, schema.columns, not (facts.partial_schema and mention.output) and not mention.failed)
            self._schemas[key] = max(weight, self._schemas.get(key, 0))
            claims.case_collisions = union(claims.case_collisions, schema.case_collisions)
            claims.flat = union(claims.flat, schema.flat)
            claims.own_case_collisions = union(claims.own_case_collisions, schema.case_collisions)
            claims.own_flat = union(claims.own_flat, schema.flat)
        if facts.tags and facts.lifecycle != "DROP" and not mention.failed:
            self._see(facts.name, facts.tags.paths, *span)
            claims.governed |= facts.tags.grants is not None
        if facts.lineage:
            self._see(facts.name, facts.lineage.targets, *span)
        if facts.renamed_from:
            claims.renamed = self.claims[facts.renamed_from.id].renamed = True
        for alias in (each for each in facts.aliases if not each.mount):
            (self.claims[alias.name.id] if alias.preferred else claims).preferred = True

    def _note_case(self, dataset_id: str, facts: DatasetFacts) -> None:
        claims = self.claims[dataset_id]
        if not (claims.ignores_case if facts.ignores_case else claims.strict):
            claims.ignores_case |= facts.ignores_case
            claims.strict |= not facts.ignores_case
            self.respelled.add(dataset_id)

    def _merge_fields(self) -> None:
        for (dataset_id, spellings), (first, last) in self._spans.items():
            claims = self.claims[dataset_id]
            claims.first_seen, claims.last_seen = min(claims.first_seen, first), max(claims.last_seen, last)
            for spelling in spellings:
                known = claims.spellings.get(spelling) or claims.spellings.setdefault(spelling, SpellingClaims())
                known.first_seen, known.last_seen = min(known.first_seen, first), max(known.last_seen, last)
        for (dataset_id, columns, describes), weight in self._schemas.items():
            for column in columns:
                known = self.claims[dataset_id].spellings[column.path]
                known.listed = max(known.listed, weight)
                if describes and column.type:
                    known.type = max(known.type, (weight, column.type))
                if describes and column.description:
                    known.description = max(known.description, (weight, column.description))

    def add_entries(self) -> None:
        """Once the groups are settled."""
        space = self._space
        set_entries(space, self.mentions, True)
        for stamp, name, note in self._notes:
            timeline, statement = stated_by_note(note, name.id)
            space.timelines.set(space.group_of(name.id), timeline, entry_of(stamp, statement))

    def save(self, dataset_id: str, before: DatasetClaims | None) -> None:
        claims = self._space.dataset(dataset_id)
        changed = self._facets.relink(
            "dataset", dataset_id, before.latest_facets if before else {}, claims.latest_facets
        )
        if "datasetType" in changed and claims.is_function != is_table_function(changed["datasetType"]):
            claims.is_function = not claims.is_function
            self.reshaped.add(dataset_id)
        self._space.touched.add(dataset_id)
        if before and (before.renamed, before.preferred) != (claims.renamed, claims.preferred):
            self._space.changed.add(dataset_id)
        self._space.queue(
            "save_datasets",
            **name_row(dataset_id, claims.namespace, claims.name),
            tableName=table_name(claims.dataset_name),
            firstSeen=to_text(claims.first_seen),
            lastSeen=to_text(claims.last_seen),
            annotatedAt=None if claims.annotated_at == DAWN else to_text(claims.annotated_at),
            type=summary_part(changed, "datasetType"),
            subType=summary_part(changed, "datasetType", 1),
            description=summary_part(changed, "documentation"),
            preferred=claims.preferred,
            ignoresCase=claims.ignores_case,
            renamed=claims.renamed,
            caseCollisions=claims.case_collisions,
            flatFields=claims.flat,
            aliasGroup=claims.group or None,
        )
