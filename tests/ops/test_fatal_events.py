"""An event that gets its writer killed, in real processes."""

import json
import random
import time
from contextlib import closing, suppress

import httpx
import pytest

from graph_lineage.graph import recovery
from graph_lineage.graph.recovery import Attempt
from graph_lineage.ingest import attempts
from graph_lineage.ingest.unreadable import NO_LIMITS
from graph_lineage.journal.opening import open_journal
from tests.graph.test_sql_schemas import sql_run
from tests.ops.helpers import readiness, workers
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import WEBHOOK, ServerProcess, has_ended, wait_until

# Python imports this as it starts. The process then gets SIGKILL at that event, as from the kernel for its memory.
KILLER = """
import os, sys
if {{"serve", "graph_lineage.server.projection_worker"}} & set(sys.orig_argv):
    from graph_lineage.graph.write.batch import Batch
    from graph_lineage.ingest import attempts
    attempts._PAUSE_SECONDS, attempts._STABLE_SECONDS, add = 0, 0, Batch.add
    def add_or_die(batch, events, answers):
        if any(it.job and it.job.name.name == "fatal" for it in events) or "fatal_column" in repr(answers):
            print(file=open({deaths!r}, "a"), flush=True)
            os.kill(os.getpid(), 9)
        return add(batch, events, answers)
    Batch.add = add_or_die
"""


def journal_these(folder, jobs):
    folder.mkdir(exist_ok=True)
    with closing(open_journal(folder)) as journal:
        journal.append([NO_LIMITS.check(ol.write(job, job, {"x": "a.x"})) for job in jobs])


@pytest.fixture
def restarted(tmp_path, engine_environment):
    """A server that is not yet started, whose `settle` starts it as often as it takes."""
    (tmp_path / "sitecustomize.py").write_text(KILLER.format(deaths=str(tmp_path / "deaths")))
    server = ServerProcess(tmp_path, env=engine_environment | {"PYTHONPATH": str(tmp_path)})

    def is_through():
        with suppress(AssertionError, httpx.TransportError):  # The embedded engine dies with its server.
            if not server.process or server.process.poll() is not None:
                server.start()
            return not readiness(server) and not server.status()["pendingEvents"]
        return False

    server.settle = lambda: wait_until(is_through, "the other events", 300)
    yield server
    server.__exit__()


@pytest.mark.parametrize("innocent", [2, pytest.param(45, marks=pytest.mark.slow)])
@pytest.mark.slow(engine="embedded")
def test_it_is_named_and_set_aside_and_the_rest_go_on(restarted, tmp_path, innocent):
    jobs = [f"job{number}" for number in range(innocent)]
    journal_these(restarted.data_dir, [*jobs[:-1], "fatal", jobs[-1]])
    restarted.settle()
    [aside] = json.loads(restarted.cli("set-aside", "list", "--format=json").stdout)
    event = json.loads(restarted.cli("events", "list", "fatal", "--namespace=db", "--format=json").stdout)[0]["id"]
    assert aside["position"] == innocent and f"died 3 times on event {event}" in aside["reason"]
    assert "once more" not in aside["reason"]
    assert ask.reached(restarted, "a.x", "FORWARD") == {f"{job}.x" for job in jobs}
    assert len((tmp_path / "deaths").read_text()) == 5 + (innocent > 32)


@pytest.mark.slow
def test_sql_that_kills_the_writer_after_its_event_is_left_unread(restarted, tmp_path):
    restarted.settle()
    restarted.send([ol.define("a", fields=["fatal_column"]), ol.define("b", fields=["x"])])
    events = [sql_run(f"{it}2", f"INSERT INTO {it}2 SELECT * FROM {it}", [it], at=1) for it in "ab"]
    with suppress(httpx.TransportError):
        restarted.post(f"{WEBHOOK}/batch", events)
    restarted.settle()
    assert len((tmp_path / "deaths").read_text()) == 4
    assert ask.reached(restarted, "b2.x") == {"b.x"}
    assert restarted.status()["failedEvents"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["neo4j"])
def test_a_writer_that_is_killed_again_and_again_sets_nothing_aside(serve_process, engine_environment):
    server, chance = serve_process(env=engine_environment), random.Random(1)
    for number in range(12):
        assert server.post(WEBHOOK, ol.write(f"j{number}", f"t{number}", {"x": "a.x"})).is_success
        [writer] = wait_until(lambda: workers(server, "projection"), "a writer")
        time.sleep(chance.uniform(0, 3))
        writer.kill()
        wait_until(lambda it=writer: has_ended(it), "its end")
    server.settle()
    assert (server.status()["failedEvents"], len(ask.reached(server, "a.x", "FORWARD"))) == (0, 12)


@pytest.mark.parametrize(
    "last", [Attempt(1, 1000), Attempt(1, 5), Attempt(1, 1, 1), Attempt(0, 1, 2), Attempt(1, 1, 2)]
)
def test_deaths_that_do_not_recur_leave_nothing_aside(start_server, monkeypatch, last):
    monkeypatch.setattr(attempts, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(attempts, "_STABLE_SECONDS", 0)
    first = start_server()
    first.send(ol.write("b", "b", {"x": "a.x"}))
    with recovery.editing(first.service.engine) as notes:
        notes.attempts[first.service.journal.id] = last
    first.stop()
    journal_these(first.settings.data_dir, "cd")
    second = start_server(data_dir=first.settings.data_dir)
    assert ask.reached(second, "a.x", "FORWARD") == {"b.x", "c.x", "d.x"}
    assert second.status()["failedEvents"] == 0
