import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from graph_lineage.model.errors import Unavailable
from graph_lineage.model.lineage import IDENTITY, Authority, Flow, Lineage
from graph_lineage.model.names import DatasetName
from graph_lineage.sql import limits
from graph_lineage.sql.inference import SqlInference
from graph_lineage.sql.wire import Question
from tests.support.servers import has_ended, wait_until

A, T = DatasetName("db", "a"), DatasetName("db", "t")
COPY = {T: Lineage((Flow(A, "x", "x", (IDENTITY,)),), ("x",), (A,), Authority.INFERRED)}
SLOW = "select " + " + ".join(["x"] * 45_000) + " as x from a"


def infer(inference, sql="select x from a"):
    return inference.analyse(Question(sql, None, {A: ()}, {T: ()})).lineage


def reason_for(inference, sql):
    (lineage,) = infer(inference, sql).values()
    assert not lineage.flows
    return lineage.unread


def workers(parent=None):
    children = (child for child in psutil.Process(parent).children() if child.status() != psutil.STATUS_ZOMBIE)
    return {child for child in children if "graph_lineage.sql.worker" in child.cmdline()}


@pytest.fixture(scope="module")
def inference():
    with closing(SqlInference(cpu_seconds=60, wall_seconds=120)) as shared:
        yield shared


def test_the_worker_starts_when_needed_is_replaced_when_lost_and_is_spared_repeats():
    others = workers()
    with closing(SqlInference()) as inference:
        assert workers() == others
        assert infer(inference) == COPY
        (worker,) = workers() - others
        worker.kill()
        assert infer(inference, "select a.x from a") == COPY
        inference.close()
        assert infer(inference) == COPY
        assert workers() == others


def test_the_same_text_with_another_schema_is_another_question(inference):
    for column in ("x", "y"):
        assert inference.analyse(Question("select * from a", None, {A: (column,)}, {T: ()})).lineage[T].targets == (
            column,
        )


def test_any_text_reaches_the_worker_and_comes_back(inference):
    assert infer(inference, 'select x as "é\n\0\ud800" from a')[T].targets == ("é\n\0\ud800",)


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("select x from a -- " + "." * limits.MAX_CHARACTERS, "1,000,000 characters"),
        ("select " + "x," * 50_001 + "x from a", "100,000 tokens"),
        ("select " + "(" * 2000 + "x" + ")" * 2000 + " from a", "more than 100 deep"),
        (
            "with c0 as (select x from a)"
            + "".join(f", c{n + 1} as (select *, *, *, * from c{n})" for n in range(40))
            + " select x from c40",
            "2,000,000 steps",
        ),
        ("select 'x from a", "not closed"),
    ],
    ids=lambda value: value[:20],
)
def test_a_script_past_a_limit_gives_no_lineage_and_says_why(inference, caplog, sql, reason):
    assert not any(lineage.flows for lineage in infer(inference, sql).values())
    assert reason in caplog.text
    assert infer(inference, f"select x from a -- after {reason}") == COPY


def test_nesting_up_to_the_limit_is_followed(inference):
    assert infer(inference, "select x from (" * 100 + "select x from a" + ") s" * 100) == COPY


def test_processor_time_is_bounded():
    with closing(SqlInference(cpu_seconds=0.1)) as inference:
        assert "0.1 s of processor time" in reason_for(inference, SLOW)
        assert infer(inference) == COPY


def test_a_worker_that_does_not_answer_is_ended_and_the_question_is_given_up_only_after_retries():
    others = workers()
    with closing(SqlInference(wall_seconds=0.01)) as inference:
        for _ in range(2):
            with pytest.raises(Unavailable):
                infer(inference, SLOW)
        assert "4 times without an answer" in reason_for(inference, SLOW)
        assert workers() == others


def test_the_server_never_imports_the_parser_and_its_worker_ends_with_it():
    program = """
import sys
from graph_lineage.model.names import DatasetName as D
from graph_lineage.sql.inference import SqlInference
from graph_lineage.sql.wire import Question
inference = SqlInference()
answer = inference.analyse(Question("select x from a", None, {D("", "a"): ()}, {D("", "t"): ()}))
print(len(answer.lineage), "sqlglot" in sys.modules)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", program], text=True, **pipes) as server:
        assert server.stdout.readline() == "1 False\n"
        (worker,) = workers(server.pid)
        server.kill()
    wait_until(lambda: has_ended(worker), "the worker to end")
