"""An event that gets its writer killed, in real processes."""

import json
from contextlib import closing, suppress

import httpx
import pytest

from graph_lineage.graph import recovery
from graph_lineage.graph.recovery import Attempt
from graph_lineage.ingest import attempts
from graph_lineage.ingest.unreadable import NO_LIMITS
from graph_lineage.journal.opening import open_journal
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import ServerProcess, wait_until

# Python imports this as it starts. The process then gets SIGKILL at that event, as from the kernel for its memory.
KILLER = """
import os, sys
if {{"serve", "graph_lineage.server.projection_worker"}} & set(sys.orig_argv):
    from graph_lineage.graph.write.batch import Batch
    from graph_lineage.ingest import attempts
    attempts._PAUSE_SECONDS, add = 0, Batch.add
    def add_or_die(batch, events, answers):
        if any(it.job.name.name == "fatal" for it in events):
            print(file=open({deaths!r}, "a"), flush=True)
            os.kill(os.getpid(), 9)
        return add(batch, events, answers)
    Batch.add = add_or_die
"""


def journal_these(folder, jobs):
    folder.mkdir(exist_ok=True)
    with closing(open_journal(folder)) as journal:
        journal.append([NO_LIMITS.check(ol.write(job, job, {"x": "a.x"})) for job in jobs])


@pytest.mark.parametrize("innocent", [2, pytest.param(45, marks=pytest.mark.slow)])
def test_it_is_named_and_set_aside_and_the_rest_go_on(tmp_path, engine_environment, innocent):
    (tmp_path / "sitecustomize.py").write_text(KILLER.format(deaths=str(tmp_path / "deaths")))
    server = ServerProcess(tmp_path, env=engine_environment | {"PYTHONPATH": str(tmp_path)})
    jobs = [f"job{number}" for number in range(innocent)]
    journal_these(server.data_dir, [*jobs[:-1], "fatal", jobs[-1]])

    def is_through():
        with suppress(AssertionError, httpx.TransportError):  # The embedded engine dies with its server.
            if not server.process or server.process.poll() is not None:
                server.start()
            return not server.status()["pendingEvents"]
        return False

    try:
        wait_until(is_through, "the other events")
        [aside] = json.loads(server.cli("set-aside", "list", "--format=json").stdout)
        [event] = [
            it for it in json.loads(server.cli("events", "list", "--format=json").stdout) if it["name"] == "fatal"
        ]
        assert aside["position"] == innocent and f"died 3 times on event {event['id']}" in aside["reason"]
        assert ask.reached(server, "a.x", "FORWARD") == {f"{job}.x" for job in jobs}
        assert len((tmp_path / "deaths").read_text()) == 4 + (innocent > 32)
    finally:
        server.__exit__()


@pytest.mark.parametrize("last", [Attempt(1, 1000), Attempt(1, 5), Attempt(1, 1, 1), Attempt(0, 1, 2)])
def test_deaths_that_do_not_recur_set_nothing_aside(start_server, monkeypatch, last):
    monkeypatch.setattr(attempts, "_PAUSE_SECONDS", 0)
    first = start_server()
    first.send(ol.write("b", "b", {"x": "a.x"}))
    with recovery.editing(first.service.engine) as notes:
        notes.attempts[first.service.journal.id] = last
    first.stop()
    journal_these(first.settings.data_dir, "cd")
    second = start_server(data_dir=first.settings.data_dir)
    assert ask.reached(second, "a.x", "FORWARD") == {"b.x", "c.x", "d.x"}
    assert second.status()["failedEvents"] == 0
