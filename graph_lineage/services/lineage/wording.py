"""The words of notices and blind spots."""

from collections.abc import Collection, Iterable

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.services.lineage.gaps import Cause, Gap

_MOST_NAMED = 5
_NO_REASON = "Nothing could be inferred from it, or the server runs with --no-infer-sql."


def some_names(names: Iterable[str]) -> str:
    distinct = sorted(set(names))
    more = f" and {len(distinct) - _MOST_NAMED} more" if len(distinct) > _MOST_NAMED else ""
    return ", ".join(distinct[:_MOST_NAMED]) + more


def writer_name(session: ReadSession, job: str, output: DatasetView) -> str:
    """To begin a sentence."""
    return f"The job {session.jobs([job])[job].name}" if job else f"The definition of {output.name.name}"


def gap_message(writer: str, gaps: Collection[Gap]) -> str:
    """For gaps of one job into one output: a sentence for each cause."""
    by_cause = ([gap for gap in gaps if gap.cause is cause] for cause in Cause)
    return " ".join(f"{writer} {_what(alike).removesuffix('.')}." for alike in by_cause if alike)


def _what(gaps: list[Gap]) -> str:
    output, sources = gaps[0].output.name.name, some_names(gap.source.name.name for gap in gaps if gap.source)
    write = f"writes {output} from {sources}" if sources else f"writes {output}"
    match gaps[0].cause:
        case Cause.NO_LINEAGE:
            return f"{write}, and states no column lineage"
        case Cause.OUTDATED:
            return f"{write}, and states column lineage in some runs only: the edges shown are from those"
        case Cause.UNREAD:
            reasons = sorted({gap.mapping.unread for gap in gaps} - {""})[:_MOST_NAMED]
            return f"{write}, and its SQL gave no column lineage, or only part. {' '.join(reasons) or _NO_REASON}"
        case Cause.INPUT_LEFT_OUT:
            return f"reads {sources}, which its column lineage for {output} does not mention"
        case Cause.FIELDS_LEFT_OUT:
            fields = some_names(field.name for gap in gaps for field in gap.left_out or ())
            return f"{write}, and its column lineage leaves out {fields}"


def silence_message(writer: str, output: DatasetView, sources: Iterable[DatasetView], unread: str) -> str:
    names = some_names(it.name.name for it in sources)
    return (
        f"{writer} states column lineage for other outputs only, so {output.name.name} may also come from {names}. "
        f"{unread}"
    ).strip()


def failure_message(writer: str, output: DatasetView) -> str:
    """It gives no number of runs, since `prune` would change that."""
    return f"{writer} failed to write {output.name.name} in every run in the time asked for, and no other job wrote it."


def alias_message(unwritten: DatasetView, written: DatasetView) -> str:
    one, other = (f"{view.name.name} (in {view.name.namespace})" for view in (unwritten, written))
    return (
        f"Nothing writes {one}, but {other} has the same table name and fields, and a writer. "
        "`graph-lineage join` says that they are one table, and `separate` that they are not."
    )
