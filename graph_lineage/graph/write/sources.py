"""Sources, when they were attached, and which datasets they host."""

from collections.abc import Iterable, Sequence

from graph_lineage.graph.datetimes import to_text
from graph_lineage.graph.write.intervals import Fact, IntervalChanges, state_fact
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.catalog import database_of, host_of, source_id
from graph_lineage.model.claims import NamespaceClaims, SourceClaims
from graph_lineage.model.facts import EventFacts, SourceFact
from graph_lineage.model.merging import DEFINED, claim, claimed, union
from graph_lineage.model.names import identity
from graph_lineage.model.statements import Topic
from graph_lineage.model.time import DAWN, FOREVER, instant_of
from graph_lineage.model.timelines import LAST_INSTANT, Interval, Statement, entry_of, intervals_of
from graph_lineage.model.validity import Condition, Kind
from graph_lineage.model.validity.descriptions import Latest


def save_sources(
    space: Workspace, intervals: IntervalChanges, events: Sequence[EventFacts], new_datasets: set[str]
) -> None:
    stamps: dict[SourceFact, list[int]] = {}
    for event in events:
        for source in event.sources:
            stamps.setdefault(source, []).append(event.stamp)
    namespaces = {*(each.namespace for each in stamps), *(space.dataset(each).namespace for each in new_datasets)}
    space.claims.load([*(source_id(each.namespace, each.alias) for each in stamps), *map(_namespace_id, namespaces)])
    sources = dict(_merge(space, source, stated) for source, stated in stamps.items())
    space.timelines.apply()
    for node_id, claims in sources.items():
        _save(space, intervals, node_id, claims)
    for namespace in namespaces:
        _link_hosts(space, namespace, (each for each in new_datasets if space.dataset(each).namespace == namespace))


def _namespace_id(namespace: str) -> str:
    return identity("namespace", namespace)


def _merge(space: Workspace, source: SourceFact, stamps: list[int]) -> tuple[str, SourceClaims]:
    node_id = source_id(source.namespace, source.alias)
    claims = space.claims.edit(node_id, SourceClaims, source.namespace, source.alias)
    claims.first_seen = min(claims.first_seen, instant_of(min(stamps)))
    if source.declared:
        claims.first_declared = min(claims.first_declared, instant_of(min(stamps)))
    for name, value in (("uri", source.uri), ("kind", source.kind)):
        if value:
            claim(claims.details, name, max(stamps) + DEFINED * source.declared, value)
    stated = Statement(Kind.ATTACHED, flags=(source.uri, source.kind)) if source.attached else Statement(Kind.DETACHED)
    for stamp in stamps if source.declared else ():
        space.timelines.set(node_id, Topic.SOURCE, entry_of(stamp, stated))
    return node_id, claims


def _save(space: Workspace, intervals: IntervalChanges, node_id: str, claims: SourceClaims) -> None:
    def facts(state: Latest) -> list[Fact]:
        fact = state_fact("source", node_id, Condition.ATTACHED)
        details = (each.flags for each in state.statements if each.kind == Kind.ATTACHED)
        return [fact._replace(properties=(("uri", uri or None), ("kind", kind or None))) for uri, kind in details]

    namespace, attached = space.claims.edit(_namespace_id(claims.namespace), NamespaceClaims), True
    if declared := claims.first_declared != FOREVER:
        timeline = space.timelines.get(node_id, Topic.SOURCE)
        intervals.follow(timeline, facts)
        attached = bool(facts(timeline.steps(Interval(LAST_INSTANT))[0][1]))
        steps = [] if attached else space.timelines.steps(node_id, Topic.SOURCE, Interval())
        ends = (it.end for held in intervals_of(((at, facts(it)) for at, it in steps), FOREVER).values() for it in held)
        namespace.declared[claims.name] = FOREVER if attached else max(ends, default=DAWN)
    namespace.mentioned = [] if namespace.declared else union(namespace.mentioned, [claims.name])
    namespace.databases[claims.name] = database_of(claimed(claims.details, "uri") or "")
    space.queue(
        "save_sources",
        id=node_id,
        namespace=claims.namespace,
        name=claims.name,
        uri=claimed(claims.details, "uri"),
        kind=claimed(claims.details, "kind"),
        firstSeen=to_text(claims.first_seen),
        declared=declared,
        firstDeclared=to_text(claims.first_declared) if declared else None,
        attached=attached,
    )


def _link_hosts(space: Workspace, namespace: str, new_datasets: Iterable[str]) -> None:
    """Where sources were attached by name, those that facets merely mention host nothing."""
    claims = space.claims.edit(_namespace_id(namespace), NamespaceClaims)
    sources = claims.declared or dict.fromkeys(claims.mentioned, FOREVER)
    names = {each: space.dataset(each).name for each in new_datasets} if sources else {}
    if sources and claims != space.claims.before(_namespace_id(namespace), NamespaceClaims):
        for dataset_id, name, host in space.execute("read/list_hosts", namespace=namespace):
            if host != host_of(sources, claims.databases, name):
                names[dataset_id] = name
                space.queue("unlink_hosts", id=dataset_id)
    for dataset_id, name in names.items():
        if (host := host_of(sources, claims.databases, name)) is not None:
            space.queue("link_hosts", id=dataset_id, source=source_id(namespace, host))
