"""Search by part of a name, in any letter case."""

from collections.abc import Iterator

from graph_lineage.graph.datetimes import bounds
from graph_lineage.graph.paging import check_page_size
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.errors import BadInput
from graph_lineage.model.time import NOW

Hit = DatasetView | FieldView | Job
_Ranked = tuple[tuple[int, int, int, str, str], Hit]

LONGEST_TEXT = 1000


def search(session: ReadSession, text: str, first: int) -> list[Hit]:
    """Whole names first, then last parts, starts and the rest. `orders.amount` finds a field by its dataset too."""
    if len(text) > LONGEST_TEXT:
        raise BadInput(f"the search text is over the limit of {LONGEST_TEXT} characters")
    text = text.strip().casefold()
    if not text or not check_page_size(first):
        return []
    ranked = [*_datasets_and_jobs(session, text, first), *_fields(session, "", text, first)]
    dots = [position for position, character in enumerate(text[:-1]) if character == "." and position]
    for position in dots[-2:]:
        ranked.extend(_fields(session, text[:position], text[position + 1 :], first))
    ranked.sort(key=lambda each: each[0])
    return list(dict.fromkeys(hit for _, hit in ranked))[:first]


def _datasets_and_jobs(session: ReadSession, text: str, first: int) -> Iterator[_Ranked]:
    asked = {"text": text, "afterDot": "." + text, "afterSlash": "/" + text}
    # Twice as many, as two names may be one dataset.
    rows = session.read("read/search_datasets", first=2 * first, **asked)
    views = session.datasets(row[0] for row in rows)
    for dataset_id, place in rows:
        name = views[dataset_id].name
        yield (place, 0, len(name.name), name.name, name.namespace), views[dataset_id]
    rows = session.read("read/search_jobs", first=first, **asked)
    jobs = session.jobs(row[0] for row in rows)
    for job_id, place in rows:
        job = jobs[job_id]
        yield (place, 2, len(job.name), job.name, job.namespace), job


def _fields(session: ReadSession, dataset: str, text: str, first: int) -> Iterator[_Ranked]:
    """A whole name ranks level with a dataset whose last part matches: `orders` finds the table before a column."""
    asked = {"text": text, "dataset": dataset, "first": 2 * first}
    rows = [
        *session.read("read/search_fields", afterDot="." + text, **asked),
        *session.read("read/search_notes", **asked, **bounds(NOW)),
    ]
    views = session.datasets(row[0] for row in rows)
    for dataset_id, name, place in rows:
        field = views[dataset_id].field(name)
        yield (place, 1, len(field.label), field.label, field.dataset.name.namespace), field
