"""Gives each script the answer that fits the schemas of its time. No SQL is parsed here, under the write lock."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from msgspec import structs

from graph_lineage.graph.write.schemas_at import with_schemas
from graph_lineage.graph.write.workspace import Workspace, decode_outline
from graph_lineage.model.definitions import DefinitionClaims
from graph_lineage.model.facts import DatasetFacts, EventFacts
from graph_lineage.model.runs import RunClaims
from graph_lineage.model.scripts import Answer, Inference, Reading, Script, Table, question_id
from graph_lineage.model.statements import Topic
from graph_lineage.model.time import Rank, stamp
from graph_lineage.model.timelines import Entry, Statement, entry_at
from graph_lineage.model.validity import Kind

ScriptOwner = RunClaims | DefinitionClaims
Readings = dict[str, Reading]
"""By the id of the script."""


class Change(NamedTuple):
    kind: str
    before: Readings
    after: Readings


def kind_of(owner: ScriptOwner) -> str:
    return Kind.RAN if isinstance(owner, RunClaims) else Kind.DEFINED


class ReadingChanges:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self.changes: dict[str, Change] = {}
        """By the key of a run or a definition, like the next."""
        self.unanswered: dict[str, str] = {}
        self.questions: dict[str, Script] = {}
        """To be parsed once the lock is released, by id."""

    def store(self, answers: Iterable[Answer]) -> None:
        space, by_question = self._space, {each.question: each for each in answers}
        space.claims.load(by_question)
        new = [each for question, each in by_question.items() if space.claims.is_new(question)]
        for answer in new:
            space.claims.edit(answer.question, Inference, *structs.astuple(answer.inference))
        space.documents.add_all(document for answer in new for document in answer.documents)

    def inference(self, question: str) -> Inference:
        return self._space.claims.get(question, Inference)

    def read(self, owners: Mapping[str, ScriptOwner]) -> None:
        """A script is read twice: alone, which shows the tables that it names, and then with their schemas."""
        space = self._space
        wanted = [(key, script, instant) for key, each in owners.items() for script, instant in each.scripts().items()]
        space.documents.load({script for _, script, _ in wanted}, Script.decode)
        alone = {each: space.documents.get(each, Script.decode) for _, each, _ in wanted}
        answered = self._answered({question_id(each): script for each, script in alone.items()})
        alone = {each: self._with_unlisted(each, it) for each, it in alone.items() if question_id(each) in answered}
        ready = [each for each in wanted if each[1] in alone]
        completed = with_schemas(space, [(alone[script], instant) for _, script, instant in ready])
        asked = [
            question_id(each, None if script == alone[each] else script)
            for (_, each, _), script in zip(ready, completed, strict=True)
        ]
        answered = self._answered(dict(zip(asked, completed, strict=True)))
        found = {(key, script): it for (key, script, _), it in zip(ready, asked, strict=True) if it in answered}
        for key, owner in owners.items():
            self._update(key, owner, found)
        readings = [it for each in self.changes.values() for side in each[1:] for it in side.values()]
        space.claims.load(each.question for each in readings)
        lineages = {lineage for each in readings for _, lineage in each.lineages.values()}
        space.documents.load(lineages - space.outlines.keys(), decode_outline)

    def _answered(self, questions: dict[str, Script]) -> set[str]:
        self._space.claims.load(questions)
        answered = set(filter(self._space.claims.has, questions))
        self.questions.update((each, script) for each, script in questions.items() if each not in answered)
        return answered

    def _with_unlisted(self, script_id: str, script: Script) -> Script:
        listed = {each.name for each in (*script.inputs, *script.outputs)}
        named = self.inference(question_id(script_id)).tables
        return structs.replace(script, unlisted=tuple(Table(each) for each in named if each not in listed))

    def _update(self, key: str, owner: ScriptOwner, found: Mapping[tuple[str, str], str]) -> None:
        """A script that has no answer yet keeps the one that it had."""
        before, after, scripts = owner.readings, Readings(), owner.scripts()
        for script, instant in scripts.items():
            if question := found.get((key, script)):
                lineages = self.inference(question).lineages
                after[script] = Reading(question, owner.first_asked, instant, lineages, owner.wrote_nothing)
                continue
            self.unanswered[key] = kind_of(owner)
            if script in before:
                after[script] = before[script]
        if after != before:
            owner.readings, self.changes[key] = after, Change(kind_of(owner), before, after)

    def withdraw(self, key: str, run: RunClaims) -> None:
        self.changes[key] = Change(Kind.RAN, run.readings, {})

    def tables_named(self) -> Iterator[EventFacts]:
        """The tables that scripts name, as if events had listed them."""
        for reading in (each for change in self.changes.values() for each in change.after.values()):
            tables = list(map(DatasetFacts, self.inference(reading.question).tables))
            yield from (EventFacts(stamp(it, Rank.RUNNING), inputs=tables) for it in {reading.first, reading.instant})

    def set_entries(self) -> None:
        """Once the groups are settled."""
        space = self._space
        for key, (kind, before, after) in self.changes.items():
            old, new = (set(self._entries(key, kind, each)) for each in (before, after))
            space.claims.load(entry.statement.dataset for _, entry in old - new)
            for topic, entry in old ^ new:
                space.timelines.set(space.group_of(entry.statement.dataset), topic, entry, (topic, entry) in new)

    def _entries(self, key: str, kind: str, readings: Readings) -> Iterator[tuple[str, Entry]]:
        for reading in readings.values():
            inference = self.inference(reading.question)
            for table in inference.tables:
                statement = Statement(kind, reading.question, table.id)
                yield from ((Topic.SCRIPTS, entry_at(it, statement, key)) for it in (reading.first, reading.instant))
            for output, schema in () if reading.failed else inference.columns.items():
                yield Topic.CREATED_COLUMNS, entry_at(reading.instant, Statement(Kind.RAN, schema, output), key)
