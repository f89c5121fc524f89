"""Finds the stored name that a spelling means."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

from graph_lineage.model.claims import SpellingsClaims
from graph_lineage.model.identity import spellings_id
from graph_lineage.model.names import DatasetName
from graph_lineage.model.partitions import split_partition
from graph_lineage.model.systems import exact_key, folded_key, folds_case

if TYPE_CHECKING:
    from graph_lineage.graph.reader import ReadSession


def find_names(session: "ReadSession", names: Iterable[DatasetName]) -> dict[DatasetName, str]:
    """Their ids. A spelling that could mean two datasets is left out, like an unknown one."""
    tables = {name: split_partition(name)[0] for name in names}
    stored = session.find_datasets([each.id for pair in tables.items() for each in pair])
    found = {name: each.id for name, table in tables.items() for each in (table, name) if each.id in stored}
    missing = {name: spellings_id(table) for name, table in tables.items() if name not in found}
    if missing:
        texts = {row[0]: row[1] for row in session.read("read/claims", ids=list(set(missing.values())))}
        stored = session.find_datasets([folded_key(tables[name]).id for name in missing])
        for name, key in missing.items():
            if key in texts or folded_key(tables[name]).id in stored:
                claims = msgspec.json.decode(texts.get(key, "{}"), type=SpellingsClaims)
                found.update((name, each) for each in _meant(session, tables[name], claims))
    return found


def _meant(session: "ReadSession", name: DatasetName, claims: SpellingsClaims) -> list[str]:
    spellings = [folded_key(name).id, *claims.names]
    views = session.find_datasets([*spellings, *claims.meanings])
    members = {each: views[each].members[each] for each in spellings if each in views}
    ids = (
        [each for each, member in members.items() if exact_key(member.name) == exact_key(name)]
        or [each for each, member in members.items() if member.ignores_case or folds_case(name)]
        or [each for each in claims.meanings if each in views]
    )
    return ids[:1] if len({views[each] for each in ids}) == 1 else []
