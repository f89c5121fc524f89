"""SQL that differs from that of the run, or the definition, before."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from graph_lineage.graph.read_outcomes import Write, sql_texts
from graph_lineage.model.dataset import DatasetView
from graph_lineage.services.changes.change import Change, ChangeKind
from graph_lineage.services.changes.scope import Scope
from graph_lineage.services.changes.sql_text import changed_columns, tokens_of
from graph_lineage.services.changes.streaks import is_in_turn
from graph_lineage.services.lineage.wording import some_names, writer_name


class Restatement(NamedTuple):
    view: DatasetView
    member: str
    time: int
    job: str
    run: str
    before: str
    after: str


def run_sql_changes(scope: Scope, series: Sequence[tuple[DatasetView, list[Write]]]) -> Iterator[Change]:
    """`series` has the writes of one job into one dataset each."""
    stating = [(view, [each for each in writes if each.sql]) for view, writes in series]
    differing = [
        (view, writes)
        for view, writes in stating
        if any(old.sql != new.sql and scope.holds(new.time) for old, new in pairwise(writes))
    ]
    texts = sql_texts(scope.session, {each.sql or "" for _, writes in differing for each in writes})
    tokens = {facet: tokens_of(text, of_run=True) for facet, text in texts.items()}
    for view, writes in differing:
        stated = [each for each in writes if tokens.get(each.sql or "")]
        steps = [(tokens[old.sql or ""], tokens[new.sql or ""]) for old, new in pairwise(stated)]
        for place, (old, new) in enumerate(pairwise(stated)):
            is_change = steps[place][0] != steps[place][1] and not is_in_turn(steps, place)
            if is_change and scope.holds(new.time):
                both = texts[old.sql or ""], texts[new.sql or ""]
                yield sql_change(scope, Restatement(view, new.member, new.time, new.job, new.run, *both))


def sql_change(scope: Scope, stated: Restatement) -> Change:
    view = stated.view
    before, after = (tokens_of(each, of_run=bool(stated.run)) for each in (stated.before, stated.after))
    names = changed_columns(before, after) or ()
    known = [field for name in sorted(names) if (field := view.known_field(name))]
    columns = tuple(known) if len(known) == len(names) else ()
    where = f", in {some_names(each.name for each in columns)}" if columns else ""
    writer = writer_name(scope.session, stated.job, view)
    what = f"writes {view.name.name} with other SQL" if stated.job else "has other SQL"
    return Change(
        ChangeKind.SQL_CHANGED,
        stated.time,
        (stated.member, stated.job, stated.run),
        f"{writer} {what}{where}.",
        view,
        job=stated.job,
        run=stated.run,
        before=stated.before,
        after=stated.after,
        columns=columns,
    )
