"""The processes under test: our server, and the Neo4j behind it."""

import ctypes
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

import httpx
import neo4j
import psutil

from bench.client import BenchError
from graph_lineage.local_neo4j import LocalNeo4j, free_port

_START_SECONDS = 300
_SAMPLE_SECONDS = 0.25


def cpu_seconds(pids: Iterable[int]) -> float:
    """CPU time that these processes have used so far, in all their threads."""
    return sum(map(_cpu_clock, pids))


def _cpu_clock(pid: int) -> float:
    # On Linux psutil counts in steps of 10 ms, which is more than an event may cost. The POSIX clock is exact.
    if sys.platform != "linux":
        return sum(psutil.Process(pid).cpu_times()[:2])
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise BenchError(f"process {pid} ended while its CPU time was measured")
    return time.clock_gettime(clock.value)


class Bolt(NamedTuple):
    uri: str
    user: str
    password: str

    @classmethod
    def of(cls, local: LocalNeo4j) -> Self:
        return cls(local.uri, local.user, local.password)

    def run(self, statement: str) -> list[neo4j.Record]:
        options = {"auth": (self.user, self.password), "notifications_min_severity": "OFF"}
        with neo4j.GraphDatabase.driver(self.uri, **options) as driver, driver.session() as session:
            return list(session.run(statement))

    def require_empty(self, wipe: bool) -> None:
        if wipe:
            self.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 5000 ROWS")
        elif self.run("MATCH (n) RETURN n LIMIT 1"):
            raise BenchError(f"{self.uri} is not empty: --wipe-neo4j deletes everything in it first")


class Server:
    """`graph-lineage serve`, on Neo4j or, without `bolt`, on the embedded engine."""

    def __init__(self, folder: Path, bolt: Bolt | None, flags: tuple[str, ...] = ()) -> None:
        self._flags = flags
        self.data_dir = folder / "server"
        self.bolt = bolt
        self._log = folder / "server.log"
        self._port = free_port()
        self.url = f"http://127.0.0.1:{self._port}"
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        settings = {"HOST": "127.0.0.1", "PORT": str(self._port), "DATA_DIR": str(self.data_dir)}
        if self.bolt:
            settings |= {"NEO4J": self.bolt.uri, "NEO4J_USER": self.bolt.user, "NEO4J_PASSWORD": self.bolt.password}
        # The caller's own settings could point the server at a graph that matters.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GRAPH_LINEAGE_")}
        environment |= {f"GRAPH_LINEAGE_{name}": value for name, value in settings.items()}
        with self._log.open("ab") as log:
            command = [sys.executable, "-m", "graph_lineage", "serve", *self._flags]
            self._process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            self._await_ready()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(120)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    @property
    def pid(self) -> int:
        return self._process.pid

    def pids(self) -> list[int]:
        """The server's process and its children."""
        return [self.pid, *(child.pid for child in psutil.Process(self.pid).children(recursive=True))]

    @contextmanager
    def memory_samples(self) -> Iterator[list[int]]:
        """Resident bytes of the server and its children, sampled while the block runs."""
        samples = [self._resident()]
        done = threading.Event()

        def sample() -> None:
            while not done.wait(_SAMPLE_SECONDS):
                with suppress(psutil.Error):
                    samples.append(self._resident())

        sampler = threading.Thread(target=sample)
        sampler.start()
        try:
            yield samples
        finally:
            done.set()
            sampler.join()

    def _resident(self) -> int:
        return sum(psutil.Process(pid).memory_info().rss for pid in self.pids())

    def _await_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        with httpx.Client(trust_env=False) as http:
            while self._process.poll() is None and time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    reply = http.post(f"{self.url}/graphql", json={"query": "{ namespaces }"})
                    if reply.is_success and not reply.json().get("errors"):
                        return
                time.sleep(0.1)
        raise BenchError(f"the server did not start: {self._log.read_text(errors='replace')[-1000:]}")
