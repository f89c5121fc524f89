"""The SQL that mappings were stated with."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import orjson

from graph_lineage.graph.read_runs import run_bounds
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import DAWN, When, last_instant
from graph_lineage.util.lenient import members, text


class StatedSql(NamedTuple):
    """The greater of two is the later."""

    instant: int = DAWN
    """When its run ended, or its definition came into force."""
    run: str = ""
    query: str = ""


def stated_sql(
    session: ReadSession, mappings: Iterable[StoredMapping], when: When
) -> Mapping[StoredMapping, StatedSql]:
    """For each, what its last run or its definition said: within a window, or up to an instant."""

    def load(missing: list[StoredMapping]) -> dict[StoredMapping, StatedSql]:
        found = {each.id: StatedSql() for each in missing}
        applied = [each.id for each in missing if not each.defined]
        for mapping_id, ended, run, facet in session.read("read/applied_sql", ids=applied, **run_bounds(when)):
            query = text(members(orjson.loads(facet or "null")).get("query"))
            found[mapping_id] = max(found[mapping_id], StatedSql(ended, run, query))
        for mapping_id, sql, instants in session.read("read/defined_sql", ids=[it.id for it in missing if it.defined]):
            starts = (each for each in (instants or ())[::2] if each <= last_instant(when))
            found[mapping_id] = StatedSql(max(starts, default=DAWN), "", sql or "")
        return {each: found[each.id] for each in missing}

    # Not shared between queries, since the cache counts items and a statement may be very long.
    return session.cached_for_query(("stated sql", when), mappings, load)
