"""The `columnLineage` facet, old and new, and the `lineage` facet that outranks it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import orjson

from graph_lineage.model.lineage import IDENTITY, Authority, Flow, Lineage, Transformation
from graph_lineage.model.names import DatasetName, JobName
from graph_lineage.model.secrets import redact_text
from graph_lineage.openlineage import spark
from graph_lineage.openlineage.naming import EventNaming
from graph_lineage.util.lenient import flag, is_deleted, members, objects, text

JobReads = Callable[[JobName | None], Sequence[DatasetName]]

_UNEXPLAINED_KEY = (Transformation("INDIRECT"),)
_KEY_SUBTYPES = frozenset({"JOIN", "FILTER", "GROUP_BY", "SORT"})
_FEWEST_FIELDS_THAT_SHARE_KEYS = 8
_LONGEST_REMEMBERED = 500


def read_column_lineage(facet: Any, naming: EventNaming) -> Lineage | None:
    if is_deleted(facet):
        return Lineage()
    fields = {target: members(entry) for target, entry in members(members(facet).get("fields")).items() if target}
    flows = spark.corrected_keys(facet, list(_flows(members(facet).get("dataset"), "", naming, _UNEXPLAINED_KEY)))
    for target, entry in fields.items():
        flows.extend(_flows(entry.get("inputFields"), target, naming, _older_form(entry)))
    return Lineage(tuple(flows), tuple(fields)) if flows or any(fields.values()) else None


def read_explicit_lineage(entry: Any, naming: EventNaming, reads_of: JobReads | None = None) -> Lineage | None:
    """A dataset's `lineage` facet, or one entry of a job's. A job among the sources stands for what it reads."""
    reads_of = reads_of or (lambda _: naming.inputs)
    if is_deleted(entry):
        return Lineage()
    sources = members(entry).get("inputs")
    fields = {target: members(each) for target, each in members(members(entry).get("fields")).items() if target}
    if not fields and not isinstance(sources, list):
        return None
    flows = list(_flows(sources, "", naming, _UNEXPLAINED_KEY))
    inputs = _datasets(sources, naming, reads_of)
    for target, each in fields.items():
        flows.extend(_flows(each.get("inputs"), target, naming, ()))
        inputs.extend(_datasets(each.get("inputs"), naming, reads_of))
    return Lineage(tuple(flows), tuple(fields), tuple(inputs), Authority.EXPLICIT)


def read_job_lineage(
    facet: Any, own: JobName, naming: EventNaming
) -> tuple[list[DatasetName], dict[DatasetName, Lineage]] | None:
    """What the job itself reads, and the lineage of each dataset that the facet names as a target."""
    if not isinstance(members(facet).get("entries"), list) or is_deleted(facet):
        return None
    entries = objects(facet["entries"])
    sources: dict[JobName, list[dict[str, Any]]] = defaultdict(list)
    for entry in filter(_is_job, entries):
        sources[_job(entry, naming) or own].extend(objects(entry.get("inputs")))

    @cache
    def reads_of(job: JobName | None) -> list[DatasetName]:
        """Through the jobs that feed it, too."""
        jobs, seen = [job or own], {job or own}
        names: list[DatasetName] = []
        for each in jobs:
            datasets = _datasets(sources[each], naming, lambda _: ())
            names += datasets or (naming.inputs if each == own else ())
            feeding = {_job(source, naming) or own for source in sources[each] if _is_job(source)} - seen
            jobs += sorted(feeding)
            seen |= feeding
        return list(dict.fromkeys(names))

    targets: dict[DatasetName, Lineage] = {}
    for entry in entries:
        name = None if _is_job(entry) else naming.reference(entry)
        if name and (lineage := read_explicit_lineage(entry, naming, reads_of)):
            targets[name] = targets.get(name, Lineage()).joined(lineage)
    return _datasets(sources[own], naming, lambda _: ()), targets


def with_shared_keys_once(lineage: Lineage, columns: Sequence[str]) -> Lineage:
    """Some producers repeat a write's join and filter keys on every column. Those are keys of the whole write."""
    targets = {target.casefold() for target in lineage.targets}
    if len(targets) < _FEWEST_FIELDS_THAT_SHARE_KEYS or any(name.casefold() not in targets for name in columns):
        return lineage
    single = {
        flow._replace(transformations=(step,))
        for flow in lineage.flows
        for step in flow.transformations
        if _is_key(step)
    }
    counts = Counter(flow._replace(target="") for flow in single if flow.target)
    shared = {key for key, count in counts.items() if count == len(lineage.targets)}
    if not shared:
        return lineage
    flows = list(shared)
    for flow in lineage.flows:
        own = tuple(
            step for step in flow.transformations if flow._replace(target="", transformations=(step,)) not in shared
        )
        if own or not flow.transformations:
            flows.append(flow._replace(transformations=own))
    return replace(lineage, flows=tuple(flows))


def _is_key(step: Transformation) -> bool:
    return step.type == "INDIRECT" and step.subtype in _KEY_SUBTYPES


def _is_job(entry: dict[str, Any]) -> bool:
    return text(entry.get("type")).upper() == "JOB"


def _job(entry: dict[str, Any], naming: EventNaming) -> JobName | None:
    """None is the event's own job."""
    namespace, name = (text(entry.get(key)) for key in ("namespace", "name"))
    return naming.job(namespace, name) if name else None


def _datasets(sources: Any, naming: EventNaming, reads_of: JobReads) -> list[DatasetName]:
    names: list[DatasetName] = []
    for entry in objects(sources):
        if _is_job(entry):
            names.extend(reads_of(_job(entry, naming)))
        elif name := naming.source(entry):
            names.append(name)
    return names


def _flows(sources: Any, target: str, naming: EventNaming, default: tuple[Transformation, ...]) -> Iterator[Flow]:
    for entry in objects(sources):
        field = text(entry.get("field"))
        if field and (dataset := naming.source(entry)):
            yield Flow(
                dataset, field, target, _stated_steps(entry.get("transformations")) or _older_form(entry) or default
            )


def _stated_steps(listed: Any) -> tuple[Transformation, ...]:
    if not listed:
        return ()
    content = orjson.dumps(listed)
    return (_remembered_steps if len(content) <= _LONGEST_REMEMBERED else _steps)(content)


def _steps(content: bytes) -> tuple[Transformation, ...]:
    steps = (
        Transformation(
            redact_text(text(entry.get("type"))).upper() or "DIRECT",
            redact_text(text(entry.get("subtype"))).upper(),
            redact_text(text(entry.get("description"))),
            flag(entry.get("masking")),
        )
        for entry in objects(orjson.loads(content))
    )
    return tuple(dict.fromkeys(steps))


# Most edges of most events carry one of a handful of transformations.
_remembered_steps = lru_cache(maxsize=1024)(_steps)


def _older_form(entry: dict[str, Any]) -> tuple[Transformation, ...]:
    if "transformationType" not in entry and "transformationDescription" not in entry:
        return ()
    kind, description = text(entry.get("transformationType")).upper(), text(entry.get("transformationDescription"))
    if not kind and not description:
        return ()
    description = redact_text(description)
    if kind == "IDENTITY":
        return (IDENTITY._replace(description=description),)
    if kind == "MASKED":
        return (Transformation("DIRECT", "TRANSFORMATION", description, masking=True),)
    if kind in ("DIRECT", "INDIRECT"):
        return (Transformation(kind, "", description),)
    return (Transformation("DIRECT", redact_text(kind), description),)
