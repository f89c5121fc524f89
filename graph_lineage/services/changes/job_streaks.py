"""A job's failures in a row. One that writes different datasets in different runs has a streak for each."""

from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

from graph_lineage.graph.read_outcomes import Outcome, listed_by_runs, run_outcomes
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import DAWN, Window
from graph_lineage.services.changes.sql_text import without_run_values
from graph_lineage.services.changes.streaks import Streak, streaks

_Outputs = frozenset[tuple[str, str]]


def job_streaks(
    session: ReadSession, jobs: Collection[str], window: Window, varying: Collection[str] = ()
) -> dict[str, list[Streak]]:
    """`varying`: those of the jobs that are known not to write the same in each run."""
    recent = run_outcomes(session, jobs, window)
    near = {job: _around_failures(outcomes) for job, outcomes in recent.items()}
    outputs = _outputs(session, (run for runs in near.values() for run in runs))
    varying = {*varying, *(job for job, runs in near.items() if len({outputs[it] for it in runs if outputs[it]}) > 1)}
    # Their last success may have put only some failures right, so all their runs are read.
    whole = run_outcomes(session, varying, Window(DAWN, window.end))
    outputs = _outputs(session, (each.run for outcomes in whole.values() for each in outcomes))
    found = {job: list(streaks(outcomes)) for job, outcomes in recent.items()}
    return found | {job: _by_outputs(outcomes, outputs) for job, outcomes in whole.items()}


def _around_failures(outcomes: list[Outcome]) -> set[str]:
    return {each.run for pair in pairwise(outcomes) if pair[0].failed or pair[1].failed for each in pair}


def _outputs(session: ReadSession, runs: Iterable[str]) -> dict[str, _Outputs]:
    """A table that is named after its run is the same output each time."""
    return {
        run: frozenset((it.name.namespace, without_run_values(it.name.name)) for it in views)
        for run, views in listed_by_runs(session, runs, outputs=True).items()
    }


def _by_outputs(outcomes: list[Outcome], outputs: Mapping[str, _Outputs]) -> list[Streak]:
    """A run concerns the streaks that share an output with it. Where either lists none, only the run before counts."""
    ended: list[Streak] = []
    lasting: list[tuple[list[Outcome], set[tuple[str, str]]]] = []
    for previous, outcome in zip([None, *outcomes], outcomes, strict=False):
        listed = outputs[outcome.run]
        concerned = [
            (failures, names)
            for failures, names in lasting
            if (not names.isdisjoint(listed) if names and listed else failures[-1] is previous)
        ]
        if not outcome.failed:
            ended += (Streak.ended_by(failures, outcome) for failures, _ in concerned)
            lasting = [each for each in lasting if each not in concerned]
        elif concerned:
            concerned[0][0].append(outcome)
            concerned[0][1].update(listed)
        else:
            lasting.append(([outcome], set(listed)))
    return [*ended, *(Streak(failures, None) for failures, _ in lasting)]
