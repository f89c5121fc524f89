"""Lineage from a script, for the outputs and columns whose producer stated none or is known to be wrong."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

from msgspec import structs

from graph_lineage.model import reasons
from graph_lineage.model.documents import Document
from graph_lineage.model.facts import LineageFact
from graph_lineage.model.lineage import Authority, Lineage, Reference
from graph_lineage.model.names import DatasetName
from graph_lineage.model.schema import Column, Schema
from graph_lineage.model.scripts import Answer, Inference, Script, Table
from graph_lineage.openlineage import sql_parser
from graph_lineage.sql import wire

Analyse = Callable[[wire.Question], wire.Answer]

_NOTHING_STATED = Lineage(authority=Authority.INFERRED)


def ask(analyse: Analyse, script: Script) -> wire.Answer:
    inputs, outputs = ({each.name: each.columns for each in side} for side in (script.inputs, script.outputs))
    others = {each.name: each.columns for each in script.unlisted if each.columns}
    aliases = {each.name: each.aliases for each in (*script.inputs, *script.outputs) if each.aliases}
    tables = (*script.unlisted, *script.outputs, *script.inputs)
    members = {each.name: each.members for each in tables if each.columns}
    incomplete = tuple(each.name for each in tables if each.incomplete)
    dialect = script.dialect or None
    return analyse(wire.Question(script.query, dialect, inputs, outputs, others, aliases, members, incomplete))


def answer(analyse: Analyse, question: str, script: Script) -> Answer:
    found = ask(analyse, script)
    lineages = {
        each.name: _with_unseen_effects(_lineage(each, script, found.lineage), each.name, found)
        for each in script.outputs
    }
    for output, inputs in _inputs(script, lineages, found.lineage).items():
        lineages[output] = with_inputs(lineages[output], inputs)
    facts = {output: LineageFact.of(lineage) for output, lineage in lineages.items() if lineage}
    listed = {each.name for each in (*script.inputs, *script.outputs, *script.unlisted)}
    inference = Inference(sorted(listed.union(found.unlisted, *(each.sources for each in facts.values()))))
    documents, fields = [each.document for each in facts.values()], dict[DatasetName, set[str]]()
    for output, fact in facts.items():
        is_silent = fact.authority == Authority.INFERRED and not fact.outline.states_fields
        inference.lineages[output.id] = (-1 if is_silent else fact.authority, fact.document.id)
        for name, spellings in (*fact.sources.items(), (output, fact.targets)):
            fields.setdefault(name, set()).update(spellings)
    inference.fields = {name.id: sorted(spellings) for name, spellings in fields.items() if spellings}
    for output, columns in found.columns.items():
        documents.append(Document.of(Schema(tuple(map(Column, columns))).encode()))
        inference.columns[output.id] = documents[-1].id
    return Answer(question, inference, documents)


def unstorable(question: str, script: Script) -> Answer:
    """In place of an answer that the graph refused."""
    bare = structs.replace(script, outputs=tuple(Table(each.name) for each in script.outputs))
    return answer(lambda asked: wire.unread(asked, "the graph could not store what it gives"), question, bare)


def with_inputs(lineage: Lineage | None, inputs: Collection[DatasetName]) -> Lineage | None:
    """Only these feed the output, beside the sources of its columns. A producer's own list stands."""
    if not inputs or (lineage and lineage.inputs is not None):
        return lineage
    return replace(lineage or _NOTHING_STATED, inputs=tuple(inputs))


def _lineage(output: Table, script: Script, inferred: Mapping[DatasetName, Lineage]) -> Lineage | None:
    found = inferred.get(output.name)
    if not output.stated:
        return replace(found, inputs=None) if found and _says_anything(found) else None
    stated = Lineage.decode(output.stated.encode())
    if not found or not sql_parser.is_untyped(stated):
        return stated
    if sql_parser.has_gaps(stated, output.columns, script.query):
        stated = replace(stated, unread=found.unread)
    if (found.flows or not found.unread) and sql_parser.may_be_faulty(stated, output.columns, script):
        kept = sql_parser.without_faults(stated, output.name, inferred, script.query) if script.parsed else stated
        stated = sql_parser.filled(kept, found, output.columns)
    if not stated.flows:
        return replace(found, inputs=None) if _says_anything(found) else None
    # That parser states no keys, so the SQL names more columns than it does.
    sources = {(flow.dataset, flow.field.casefold()) for flow in stated.flows}
    named = {*found.references, *(Reference(flow.dataset, flow.field) for flow in found.flows)}
    return replace(stated, references=tuple(it for it in named if (it.dataset, it.field.casefold()) not in sources))


def _with_unseen_effects(lineage: Lineage | None, output: DatasetName, found: wire.Answer) -> Lineage | None:
    """Adds the reasons for which the script may do more than it shows. They hold for stated lineage too."""
    inferred = found.lineage.get(output, _NOTHING_STATED)
    unseen = [*reasons.among(inferred.unread, reasons.UNSEEN_CODE), *found.side_effects.get(output, ())]
    said = lineage or _NOTHING_STATED
    if added := [reason for reason in unseen if not reasons.among(said.unread, [reason])]:
        return replace(said, unread=f"{said.unread} {reasons.sentences(added)}".strip())
    return lineage


def _says_anything(found: Lineage) -> bool:
    return bool(found.flows or found.targets or found.unread or found.references)


def _inputs(
    script: Script, lineages: Mapping[DatasetName, Lineage | None], inferred: Mapping[DatasetName, Lineage]
) -> dict[DatasetName, set[DatasetName]]:
    """For the outputs that are not fed by exactly the event's inputs."""
    listed = {each.name for each in script.inputs}
    read = {output: set(found.inputs) for output, found in inferred.items() if found.inputs}
    if len(lineages) == 1:
        (output,) = lineages
        unlisted = read.get(output, set()) - listed - {output}
        return {output: (listed | unlisted).difference(script.non_tables)} if unlisted or script.non_tables else {}
    # An input feeds the outputs whose statements read it, or all of them if nothing says which.
    sources = (LineageFact.of(each).sources for each in lineages.values() if each)
    unexplained = listed.difference(*read.values(), *sources)
    return {output: inputs | unexplained for output, inputs in read.items()}
