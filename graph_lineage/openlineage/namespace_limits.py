"""Whether an event stays within some namespaces. Its facts are judged, so no way of saying a thing is missed."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from graph_lineage.model.facts import DatasetFacts, EventFacts
from graph_lineage.model.names import DatasetName
from graph_lineage.model.systems import system_of
from graph_lineage.openlineage.naming import Naming

_OWNERS_FACETS = frozenset({"tags", "documentation", "ownership", "datasetType"})
"""They count on an input too. A reader's `schema` and `dataSource` only add, and nearly every producer sends them."""


def overreach(facts: EventFacts, patterns: Sequence[str], naming: Naming) -> tuple[str, str] | None:
    """The first namespace that the event changes and no pattern allows, and what the event does there."""
    if facts.job and not _matches(facts.job.name.namespace, patterns):
        return facts.job.name.namespace, "has its job"
    usual = [_usual_pattern(naming.namespace(each)) for each in patterns]
    for dataset, change in _changes(facts):
        if not _matches(system_of(dataset.namespace)[1], usual):
            return dataset.namespace, change
    return None


def _changes(facts: EventFacts) -> Iterator[tuple[DatasetName, str]]:
    for source in facts.sources:
        if source.declared:
            yield DatasetName(source.namespace, source.alias), "declares a source"
    for output in facts.outputs:
        yield output.name, "writes or defines a dataset"
        if output.renamed_from:
            yield output.renamed_from, "renames a dataset"
        if output.writable and output.lineage:
            yield from ((name, "defines a table whose writes go to a dataset") for name in output.lineage.sources)
    for read in facts.inputs:
        yield from ((read.name, change) for change in _changes_by_reader(read))
    for each in (*facts.inputs, *facts.outputs):
        for alias in each.aliases:
            yield from ((name, "links the name of a dataset") for name in (each.name, alias.name))


def _changes_by_reader(read: DatasetFacts) -> Iterator[str]:
    for name, facet in read.facets.items():
        if not facet.id:
            yield "deletes a facet of an input"
        elif name in _OWNERS_FACETS:
            yield f"sets the {name} facet of an input"
    if read.listed_with_other_case:
        yield "separates two letter cases of an input's name"


def _usual_pattern(pattern: str) -> str:
    """Spelled as the namespaces that it is compared with. A last `*` covers any port, not only the default one."""
    usual = system_of(pattern)[1]
    return usual[: usual.rindex("*") + 1] if pattern.endswith("*") else usual


def _matches(namespace: str, patterns: Iterable[str]) -> bool:
    """Only `*` is special, since addresses hold `?` and brackets."""
    return any(fnmatchcase(namespace, each.replace("[", "[[]").replace("?", "[?]")) for each in patterns)
