"""What follows from the datasets that one event lists together."""

from collections import Counter

from msgspec import structs

from graph_lineage.model.facts import Alias, DatasetFacts, EventFacts, Replacement, Usage
from graph_lineage.model.systems import exact_key, folded_key, is_location


def mark_letter_case(event: EventFacts, *, ignores_case: bool) -> None:
    """An event that lists a name in two letter cases means two tables, unless its producer ignores case."""
    listed = (*event.inputs, *event.outputs)
    if ignores_case:
        for each in listed:
            each.ignores_case = True
    # The first test is the cheap one, and nearly every event fails it.
    elif len({each.name.name.lower().rpartition(".")[2].strip('"`[]') for each in listed}) < len(listed):
        cases = Counter(map(folded_key, {exact_key(each.name) for each in listed}))
        for each in listed:
            each.listed_with_other_case = cases[folded_key(each.name)] > 1


def follow_folder_links(outputs: list[DatasetFacts]) -> None:
    """What a DROP or a rename means for a table that is listed with its folder."""
    for output in [each for each in outputs if each.lifecycle and each.aliases]:
        for name, preferred, _ in output.folder_links:
            if output.renamed_from and not is_location(output.renamed_from):
                # The table may have kept its folder, with the rows that were written there.
                output.replaces = Replacement.NONE
            elif output.lifecycle == "DROP" and all(each.name != name for each in outputs):
                # The two may part later, and each then has to know that it was dropped.
                back = (Alias(output.name, not preferred),)
                outputs.append(DatasetFacts(name, lifecycle="DROP", aliases=back, ignores_case=output.ignores_case))


def with_partitions_together(side: list[DatasetFacts]) -> list[DatasetFacts]:
    """Several partitions of one table are one read or write of it."""
    partitioned = [(each.name, each.usage) for each in side if each.usage and each.usage.partition]
    if len(partitioned) < 2:
        return side
    usages: dict[object, dict[str, Usage]] = {}
    for name, usage in partitioned:
        usages.setdefault(name, {})[usage.partition] = usage
    totals = {name: _total(list(each.values())) for name, each in usages.items() if len(each) > 1}
    return [structs.replace(each, usage=totals[each.name]) if each.name in totals else each for each in side]


def _total(usages: list[Usage]) -> Usage:
    def total(counts: list[int | None]) -> int | None:
        return None if None in counts else min(sum(filter(None, counts)), 2**63 - 1)

    partitions = ", ".join(sorted(each.partition for each in usages))
    return Usage(total([each.rows for each in usages]), total([each.bytes for each in usages]), partitions)
