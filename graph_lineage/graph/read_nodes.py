"""Datasets, jobs and mappings by id, for a `ReadSession` to keep."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from graph_lineage.graph.datetimes import from_text
from graph_lineage.model.catalog import Job
from graph_lineage.model.claims import DatasetClaims
from graph_lineage.model.dataset import DatasetView, Member
from graph_lineage.model.errors import GraphChanged
from graph_lineage.model.mappings import Runs, StoredMapping
from graph_lineage.model.names import DatasetName
from graph_lineage.model.time import DAWN, FOREVER

if TYPE_CHECKING:
    from graph_lineage.graph.reader import ReadSession


def load_datasets(session: "ReadSession", ids: list[str]) -> dict[str, DatasetView]:
    rows = list(session.read("read/datasets", ids=ids))
    joined = [member for _, member in session.read("read/members", ids=list({row[1] for row in rows if row[1]}))]
    rows += session.read("read/datasets", ids=list(set(joined).difference(ids)))
    claims = {
        each: msgspec.json.decode(text, type=DatasetClaims) for each, text in session.read("read/claims", ids=joined)
    }
    groups: dict[str, dict[str, Member]] = {}
    for dataset_id, group, *details in sorted(rows, key=lambda row: row[0]):
        member = groups.setdefault(group or dataset_id, {})[dataset_id] = _member(*details)
        session.count(len(member.fields))

    def view_of(group: str) -> DatasetView:
        return DatasetView(groups[group], {each: claims[each] for each in groups[group] if each in claims})

    # By group first, so that two threads which load one dataset under two names agree on its view.
    views = session.cached("groups", groups, lambda missing: {group: view_of(group) for group in missing})
    if any(not members.keys() <= views[group].members.keys() for group, members in groups.items()):
        raise GraphChanged
    return {member: views[group] for group, members in groups.items() for member in members}


def load_jobs(session: "ReadSession", ids: list[str]) -> dict[str, Job]:
    return {row[0]: _job(*row) for row in session.read("read/jobs", ids=ids)}


def load_mappings(session: "ReadSession", ids: list[str]) -> dict[str, StoredMapping]:
    return {row[0]: _mapping(row) for row in session.read("read/mappings", ids=ids)}


def _member(namespace: str, name: str, first: str, last: str, annotated: str | None, *rest: Any) -> Member:
    kind, sub_type, description, preferred, ignores_case, renamed, case_collisions, flat, names, *described = rest
    times = (from_text(first), from_text(last), from_text(annotated) if annotated else DAWN)
    texts = (kind or "", sub_type or "", description or "")
    lists = (case_collisions or [], flat or [])
    fields = dict(zip(names or (), zip(*described, strict=True), strict=False))
    return Member(DatasetName(namespace, name), *times, *texts, preferred, ignores_case, renamed, *lists, fields)


def _job(job_id: str, namespace: str, name: str, first: str, last: str, description: str | None) -> Job:
    return Job(job_id, namespace, name, from_text(first), from_text(last), description or "")


def _mapping(row: Sequence[Any]) -> StoredMapping:
    details, (started, stated, ended, longest, open_since) = row[:-5], row[-5:]
    times = (from_text(started), from_text(stated), from_text(ended))
    return StoredMapping(Runs(*times, longest, from_text(open_since) if open_since else FOREVER), *details)
