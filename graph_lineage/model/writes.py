"""The mappings that a run or a definition amounts to."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from graph_lineage.model.lineage import LineageOutline
from graph_lineage.model.mappings import Application, Effect, Mapping
from graph_lineage.model.merging import claimed
from graph_lineage.model.runs import SQL_FACET, RunClaims

Outlines = Callable[[str], LineageOutline]
_NO_LINEAGE = LineageOutline()


class Write(NamedTuple):
    """What was said about one output."""

    output: str
    lineage: str
    schema: str
    lifecycle: str
    renamed_from: str


def mappings_of(
    write: Write, job: str, inputs: Iterable[str], outlines: Outlines, *, defined: bool, approximate: bool = False
) -> list[Mapping]:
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
        approximate=approximate,
        inferred=outline.inferred,
    )
    if renamed_from:
        return [mapping, Mapping(renamed_from, job, defined, effect=Effect.RENAMED_AWAY.value)]
    return [mapping]


def applications_of(run: RunClaims, outlines: Outlines) -> dict[Mapping, Application]:
    if run.failed:
        return {}
    applications, approximate = {}, run.access[2]
    for output_id, output in run.outputs.items():
        lifecycle, renamed_from = claimed(output.claims, "lifecycle") or ("", "")
        write = Write(output_id, output.lineage, claimed(output.claims, "schema") or "", lifecycle, renamed_from)
        stated = output.stated_at if write.lineage else output.named_at
        mappings = mappings_of(write, run.job, run.inputs, outlines, defined=False, approximate=approximate)
        if (
            run.long_stream
            and lifecycle != Effect.DROP
            and not (write.lineage and outlines(write.lineage).explicit_inputs)
        ):
            mappings.append(
                Mapping(output_id, run.job, False, states_inputs=True, approximate=approximate, run=run.key)
            )
        application = Application(run.started, stated, run.ended, run.open, claimed(run.facets, SQL_FACET) or "")
        applications.update(dict.fromkeys(mappings, application))
    return applications
