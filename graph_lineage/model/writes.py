"""The mappings that a run or a definition amounts to."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec import structs

from graph_lineage.model.catalog import RunState
from graph_lineage.model.facts import Replacement
from graph_lineage.model.lineage import LineageOutline
from graph_lineage.model.mappings import Application, Effect, Mapping
from graph_lineage.model.merging import claimed
from graph_lineage.model.runs import SQL_FACET, Detail, RunClaims, RunOutput, short_run_id

Outlines = Callable[[str], LineageOutline]
_NO_LINEAGE = LineageOutline()


class Write(NamedTuple):
    """What was said about one output."""

    output: str
    lineage: str = ""
    schema: str = ""
    lifecycle: str = ""
    renamed_from: str = ""
    maybe_renamed: bool = False


def mappings_of(write: Write, job: str, inputs: Iterable[str], outlines: Outlines, *, defined: bool) -> list[Mapping]:
    """One mapping into the output and, for a rename, one that marks the old name."""
    if write.lifecycle == Effect.DROP:
        return [Mapping(write.output, job, defined, effect=Effect.DROP.value)]
    outline = outlines(write.lineage) if write.lineage else _NO_LINEAGE
    sources = outline.sources if outline.explicit_inputs else outline.sources.union(inputs)
    renamed_from = "" if write.renamed_from == write.output else write.renamed_from
    mapping = Mapping(
        write.output,
        job,
        defined,
        inputs=tuple(sorted(sources | {renamed_from} if renamed_from else sources)),
        states_inputs=bool(sources or renamed_from or write.lineage),
        states_fields=outline.states_fields or bool(renamed_from),
        lineage=write.lineage,
        schema=write.schema if outline.has_keys else "",
        effect=Effect.TRUNCATE.value if write.lifecycle == Effect.TRUNCATE else "",
        renamed_from=renamed_from,
        maybe_renamed=write.maybe_renamed and bool(renamed_from),
        inferred=outline.inferred,
    )
    if renamed_from and not write.maybe_renamed:
        return [mapping, Mapping(renamed_from, job, defined, effect=Effect.RENAMED_AWAY.value)]
    return [mapping]


def applications_of(run: RunClaims, outlines: Outlines) -> dict[Mapping, Application]:
    if run.wrote_nothing:
        return {}
    if run.snapshots:
        return _of_snapshots(run, outlines)
    return dict(_applications(run, run.inputs, run.outputs, outlines, long_stream=run.long_stream))


def _of_snapshots(run: RunClaims, outlines: Outlines) -> dict[Mapping, Application]:
    """Each lasts until the next that differs, and does not count together with it."""
    found: dict[Mapping, Application] = {}
    instants = sorted({instant for each in run.snapshots.values() for instant in (each.first, each.last)})
    for snapshot in sorted(run.snapshots.values(), key=lambda each: (each.last, each.first)):
        following = instants[bisect_right(instants, snapshot.last) :][:1]
        for mapping, application in _applications(run, snapshot.inputs, snapshot.outputs, outlines, long_stream=False):
            first = min(snapshot.first, found[mapping].stated) if mapping in found else snapshot.first
            found[mapping] = application._replace(
                started=run.started if first == instants[0] else first,
                stated=first,
                ended=following[0] - 1 if following else run.ended,
                open=run.open and not following,
                siblings="",
            )
    return found


def _applications(
    run: RunClaims, inputs: list[str], outputs: dict[str, RunOutput], outlines: Outlines, *, long_stream: bool
) -> Iterator[tuple[Mapping, Application]]:
    parent, root = (short_run_id((run.detail(it) or ("", ""))[1]) for it in (Detail.PARENT, Detail.ROOT))
    siblings = parent or (short_run_id(run.run_id) if long_stream else "")
    lineages = {output_id: run.lineage_of(output_id, output) for output_id, output in outputs.items()}
    sources = [outlines(lineage).sources for lineage, _ in lineages.values() if lineage]
    sql, feeding = claimed(run.facets, SQL_FACET) or "", _inputs_by_output(run, inputs, outputs, sources)
    for output_id, output in outputs.items():
        schema, lifecycle = claimed(output.claims, "schema") or "", claimed(output.claims, "lifecycle") or ()
        lineage, stated = lineages[output_id]
        write = Write(output_id, lineage, schema, *lifecycle)
        mappings = mappings_of(write, run.job, feeding[output_id], outlines, defined=False)
        lists_inputs = write.lineage and outlines(write.lineage).explicit_inputs
        if long_stream and write.lifecycle != Effect.DROP and not lists_inputs:
            mappings.append(Mapping(output_id, run.job, False, states_inputs=True, run=run.key))
        replaces = output.replacement if run.state is RunState.COMPLETE else ""
        if output_id in mappings[0].inputs:
            replaces = Replacement.REWRITE.value
        writer = f"{run.writer or run.job} {output.slice}" if output.slice else run.writer
        # A run that replaces the table may itself be the parent of those that filled it.
        family = tuple(sorted({parent, root, short_run_id(run.run_id) if replaces else ""} - {""}))
        columns = claimed(output.claims, "columns")
        application = Application(
            run.started, stated, run.ended, run.open, sql, siblings, family, replaces, columns or ""
        )
        for each in mappings:
            # Where the lineage is inferred here, or missing, what the producer could not extract takes nothing from it.
            is_partial = bool(run.detail(Detail.PARTLY_EXTRACTED)) and each.states_fields and not each.inferred
            approximate = run.access[2] or is_partial
            yield structs.replace(each, writer=writer, approximate=approximate, adds_up=run.adds_up), application


def _inputs_by_output(
    run: RunClaims, inputs: list[str], outputs: dict[str, RunOutput], sources: list[frozenset[str]]
) -> dict[str, Iterable[str]]:
    """An input that some output accounts for feeds only such outputs. Lineage adds its own sources later."""
    paired: dict[str, list[str]] = {}
    for input_id, word in run.pairings.items():
        paired.setdefault(word, []).append(input_id)
    partners = {key: paired.get(claimed(output.claims, "pairing"), []) for key, output in outputs.items()}
    others = {*inputs, *run.pairings}.difference(*partners.values(), *sources)
    return {key: partners[key] or others for key in outputs}
