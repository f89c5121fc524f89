"""The faults. Each returns once it has seen the behaviour that the operations page promises."""

import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from functools import partial

import psutil

from bench.soak.workload import some_events
from tests.ops.helpers import metrics, readiness
from tests.ops.mutations import mutate
from tests.support import events as ol
from tests.support.postgres import frozen
from tests.support.servers import WEBHOOK, wait_until

PATIENCE = 900
PROBE = ol.define("probe", fields=["x"])


def eventually(condition, what):
    wait_until(lambda: condition() or time.sleep(0.2), what, PATIENCE)


class Faults:
    def __init__(self, servers, neo4j, postgres, chance, backlog_limit):
        self.servers, self.neo4j, self.postgres, self.chance = servers, neo4j, postgres, chance
        self._backlog_limit = backlog_limit
        self.backup = neo4j.data_dir / "older-data"
        self.fuzzed = Counter()
        self.slowest = Counter()

    def kill_server(self):
        server = self.chance.choice(self.servers)
        time.sleep(self.chance.uniform(0, 1.5))
        server.kill()
        server.start()

    def stop_server(self):
        server = self.chance.choice(self.servers)
        server.http.get("/healthz")
        assert server.stop() == 0
        server.start()

    def second_server(self):
        self.servers[0].http.get("/healthz")
        command = [sys.executable, "-m", "graph_lineage", "serve", "--port=0", f"--data-dir={self.servers[0].data_dir}"]
        assert "is using the data folder" in subprocess.run(command, capture_output=True, text=True, timeout=120).stderr

    def fill_disk(self):
        server = self.chance.choice(self.servers)
        server.http.get("/healthz")
        process = psutil.Process(server.process.pid)
        unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, unlimited[1]))
        eventually(lambda: "cannot be written" in (readiness(server, "ingest") or ""), "the journal to fail")
        time.sleep(2)
        process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
        eventually(lambda: not readiness(server, "ingest"), "the journal to recover")

    def fuzz(self):
        originals = [event | {"run": {"runId": "fuzzed"}} for event in some_events(60) if "run" in event]
        for _ in range(100):
            body = mutate(self.chance.choice(originals), self.chance.choice(originals), self.chance)
            server = self.chance.choice(self.servers)
            response = server.http.post(WEBHOOK, content=body, headers={"Content-Type": "application/json"})
            self.fuzzed[response.status_code] += 1

    def kill_neo4j(self):
        """One server is also killed meanwhile, and so starts without its graph."""
        self.neo4j.kill()
        self._see_outage()
        self.kill_server()
        self._see_outage()
        self._bring_back()

    def restart_neo4j(self):
        """It stays away until a backlog is past its limit, and a backup of it is taken meanwhile."""
        self.neo4j.stop()
        shutil.copytree(self.neo4j.data_dir / "data", self.backup)
        self._see_outage()
        server = self.servers[0]
        server.restart_with(GRAPH_LINEAGE_MAX_BACKLOG=str(self._backlog_limit))
        filler = (ol.run_event("filler", at=number / 60) for number in range(10**6))
        while (response := server.post(f"{WEBHOOK}/batch", [next(filler) for _ in range(500)])).is_success:
            pass
        assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
        assert "--max-backlog" in response.text
        server.restart_with(GRAPH_LINEAGE_MAX_BACKLOG="")
        self._bring_back()

    def restore_older_neo4j(self):
        self.neo4j.kill()
        shutil.rmtree(self.neo4j.data_dir / "data")
        shutil.copytree(self.backup, self.neo4j.data_dir / "data")
        self._bring_back()

    def wipe_neo4j(self):
        self.neo4j.kill()
        shutil.rmtree(self.neo4j.data_dir / "data")
        self._bring_back()

    def freeze_neo4j(self):
        with frozen(self.neo4j.pid):
            for server in self.servers:
                eventually(partial(_says, server, "queries", "Neo4j"), "the silence to show")
                with self._timing("status and webhook while Neo4j was frozen"):
                    assert server.status() and server.post(WEBHOOK, PROBE).status_code == 201
        self._await_recovery("queries")

    def restart_postgres(self):
        self.postgres.stop()
        self._see_refusals()
        self.postgres.start()
        self._await_recovery("ingest")

    def kill_postgres(self):
        """One server is also killed meanwhile, and so starts without its journal."""
        self.postgres.kill()
        self.kill_server()
        self._see_refusals()
        self.postgres.start()
        self._await_recovery("ingest")

    def freeze_postgres(self):
        with self.postgres.frozen():
            self._see_refusals()
        self._await_recovery("ingest")

    def freeze_projector(self):
        """With its writer, in the middle of its work. Another server must go on from there."""

        def projected(server):
            return metrics(server)["events_projected_total"]

        leader = wait_until(self._projector, "an election")
        others, before = [it for it in self.servers if it is not leader], projected(leader)
        eventually(lambda: projected(leader) > before or self._projector() is not leader, "a batch")
        before = sum(map(projected, others))
        with frozen(leader.process.pid), self._timing("takeover from a frozen projector, to its first batch"):
            eventually(lambda: sum(map(projected, others)) > before, "a takeover")

    def delete_folder(self):
        server = self.chance.choice(self.servers)
        server.kill()
        shutil.rmtree(server.data_dir.parent)
        server.data_dir.parent.mkdir()
        server.start()

    def _projector(self):
        return next((server for server in self.servers if metrics(server)["projecting"]), None)

    @contextmanager
    def _timing(self, what):
        began = time.monotonic()
        yield
        self.slowest[what] = max(self.slowest[what], time.monotonic() - began)

    def _see_refusals(self):
        for server in self.servers:
            with self._timing("refusal while PostgreSQL was away"):
                response = server.post(WEBHOOK, PROBE)
            assert (response.status_code, response.headers["Retry-After"]) == (503, "1")

    def _await_recovery(self, purpose):
        eventually(lambda: not any(readiness(it, purpose) for it in self.servers), "the servers to recover")

    def _see_outage(self):
        for server in self.servers:
            eventually(partial(_says, server, "queries", "Neo4j"), "the outage to show")
            assert server.post(WEBHOOK, PROBE).status_code == 201
            with self._timing("query while Neo4j was down"):
                assert server.errors("{ jobs { next } }")[0]["extensions"]["code"] == "UNAVAILABLE"

    def _bring_back(self):
        self.neo4j.start()
        self._await_recovery(None)


def _says(server, purpose, words):
    return words in (readiness(server, purpose) or "")
