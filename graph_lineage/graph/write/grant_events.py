"""The events that bear on grants. They are nodes of their own, since one can leave no grant to carry its trace."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from graph_lineage.graph.arrival_properties import arrival_row
from graph_lineage.graph.datetimes import to_text
from graph_lineage.graph.write.timeline import Timeline
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.arrivals import Arrival
from graph_lineage.model.facts import EventFacts
from graph_lineage.model.grants import decode_grants
from graph_lineage.model.mappings import Effect
from graph_lineage.model.names import identity
from graph_lineage.model.statements import Topic
from graph_lineage.model.timelines import Entry, Interval, Statement, entry_of, merged
from graph_lineage.model.validity import Kind


def set_arrival_entries(space: Workspace, events: Iterable[EventFacts], present: bool) -> set[Entry]:
    """For each event that has a say in a dataset's grants. Whether it matters can change with any late event."""
    entries = set()
    for event in events:
        if not (arrival := event.arrival):
            continue
        for facts in (*event.inputs, *event.outputs):
            if (drops := facts.lifecycle == Effect.DROP) or facts.tags:
                grants = facts.tags.grants if facts.tags and not drops else None
                statement = Statement(Kind.ARRIVED, grants.id if grants else "", facts.name.id, arrival.sender)
                entry = entry_of(event.stamp, statement, f"{arrival.event} {arrival.received} {arrival.late:d}")
                space.timelines.set(space.group_of(facts.name.id), Topic.ARRIVALS, entry, present)
                entries.add(entry)
    return entries


def _arrival_in(entry: Entry) -> Arrival:
    event, received, late = entry.run.split()
    return Arrival(late == "1", int(received), entry.statement.author, event)


def _node_id(entry: Entry) -> str:
    return identity("grant event", entry.statement.dataset, entry.instant, _arrival_in(entry).event)


def follow_grant_events(space: Workspace, refolded: Mapping[str, list[Interval]], arrived: set[Entry]) -> None:
    """`refolded`: by group, where its role tags have another outcome. `arrived`: the entries of this batch."""
    touched: dict[str, list[Entry]] = {}
    for timeline in space.timelines.of_topics(Topic.ROLES, Topic.ARRIVALS):
        if changed := timeline.changed_entries():
            touched.setdefault(timeline.owner, []).extend(changed)
    stale, to_create = set[str](), dict[str, Entry]()
    for group, changed in touched.items():
        roles, arrivals = (space.timelines.get(group, it) for it in (Topic.ROLES, Topic.ARRIVALS))
        instants, spans = {each.instant for each in changed}, refolded.get(group, [])
        entries = arrivals.changed_entries()
        without_node = arrived.intersection(entries)
        stale.update(_node_id(each) for each in entries if each not in without_node)
        for span in merged([*spans, *set(map(roles.page_span, instants))]):
            decisive = {*roles.changes_in_pages(span), *_contested(roles, span)}
            for entry in arrivals.entries(span):
                if entry.instant in instants or any(it.holds_at(entry.instant) for it in spans):
                    if entry.instant in decisive:
                        node = _node_id(entry)
                        to_create[node] = min(entry, to_create.get(node, entry), key=_arrival_in)
                    elif entry not in without_node:
                        stale.add(_node_id(entry))
    for node in stale | to_create.keys():
        space.queue("delete_grant_events", id=node)
    for node, entry in to_create.items():
        _create(space, node, entry)


def _contested(roles: Timeline, span: Interval) -> Iterator[int]:
    """The instants at which a grant may have lost a tie, and so never held."""
    for instant, together in groupby(roles.entries(span), lambda entry: entry.instant):
        if len({each.statement.content for each in together}) > 1:
            yield instant


def _create(space: Workspace, node: str, entry: Entry) -> None:
    content = entry.statement.content
    grants = space.documents.get(content, decode_grants) if content else []
    space.queue(
        "create_grant_events",
        id=node,
        dataset=entry.statement.dataset,
        eventTime=to_text(entry.instant),
        roles=[each.role for each in grants],
        **arrival_row(_arrival_in(entry)),
    )
