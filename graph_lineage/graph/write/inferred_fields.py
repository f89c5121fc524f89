"""The fields that scripts name. Unlike those that events name, they go again when a later schema shows them wrong."""

from graph_lineage.graph.write.readings import ReadingChanges, Readings
from graph_lineage.graph.write.workspace import Workspace
from graph_lineage.model.claims import DatasetClaims, SpellingClaims
from graph_lineage.model.scripts import Inference
from graph_lineage.model.statements import Topic
from graph_lineage.model.timelines import Interval

_Spans = dict[tuple[str, str], tuple[int, int]]
"""By dataset id and spelling, the first and the last instant."""


def name_fields(space: Workspace, readings: ReadingChanges) -> tuple[set[str], set[str]]:
    """Gives the datasets whose fields were named, and those of them that may have lost some."""
    named, shrunk = _Spans(), set[str]()
    for _, before, after in readings.changes.values():
        old, new = _spans(readings, before), _spans(readings, after)
        shrunk.update(
            field[0] for field, span in old.items() if field not in new or _widened(new[field], span) != new[field]
        )
        for field, span in new.items():
            named[field] = _widened(named.get(field), span)
    if shrunk:
        space.timelines.apply()
    for dataset_id in shrunk:
        claims = space.claims.edit(dataset_id, DatasetClaims)
        for each in claims.spellings.values():
            each.inferred = None
        claims.spellings = {spelling: each for spelling, each in claims.spellings.items() if each.stated}
        named.update(_all_spans(space, dataset_id))
    for (dataset_id, spelling), span in named.items():
        known = space.claims.edit(dataset_id, DatasetClaims).spellings.setdefault(spelling, SpellingClaims())
        known.inferred = _widened(known.inferred, span)
    return shrunk.union(dataset_id for dataset_id, _ in named), shrunk


def _widened(known: tuple[int, int] | None, span: tuple[int, int]) -> tuple[int, int]:
    return (min(known[0], span[0]), max(known[1], span[1])) if known else span


def _spans(readings: ReadingChanges, of_one: Readings) -> _Spans:
    spans = _Spans()
    for each in of_one.values():
        for dataset_id, spellings in readings.inference(each.question).fields.items():
            for field in ((dataset_id, spelling) for spelling in spellings):
                spans[field] = _widened(spans.get(field), (each.first, each.instant))
    return spans


def _all_spans(space: Workspace, dataset_id: str) -> _Spans:
    """From every script that names the dataset, since a span can only be widened."""
    asked: dict[str, tuple[int, int]] = {}
    for instant, _, statement, _ in space.timelines.get(space.group_of(dataset_id), Topic.SCRIPTS).entries(Interval()):
        if statement.dataset == dataset_id:
            asked[statement.content] = _widened(asked.get(statement.content), (instant, instant))
    space.claims.load(asked)
    spans = _Spans()
    for question, span in asked.items():
        for spelling in space.claims.get(question, Inference).fields.get(dataset_id, ()):
            spans[dataset_id, spelling] = _widened(spans.get((dataset_id, spelling)), span)
    return spans
