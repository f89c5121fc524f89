"""A real PostgreSQL on a free loopback port, from the programs that Debian's package `postgresql` installs."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg

from graph_lineage.local_neo4j import free_port
from tests.support.servers import wait_until

PASSWORD = "Tr0ub4dor-and-3"


def find_programs():
    """The folder of the newest release, or None."""
    if chosen := os.environ.get("GRAPH_LINEAGE_TEST_POSTGRES"):
        return Path(chosen)
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    return initdb and Path(initdb).resolve().parent


class LocalPostgres:
    """A context manager. Its port and data stay the same across `kill` and `start`."""

    def __init__(self, *settings):
        self.port, self._settings, self._programs = free_port(), settings, find_programs()
        self.uri = f"postgresql://lineage:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        # PostgreSQL refuses to run as root.
        self._as_user = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
        self._process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        try:
            (self.folder / "password").write_text(PASSWORD)
            for path in (self.folder, self.folder / "password") if self._as_user else ():
                shutil.chown(path, self._as_user["user"])
            flags = [
                "--username=lineage",
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--no-locale",
                "--no-sync",
                "--encoding=UTF8",
            ]
            assert self._run("initdb", "data", *flags).wait() == 0, self.log
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        settings = ("listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", *self._settings)
        self._process = self._run("postgres", "-D", "data", *(f"--{each}" for each in settings))
        wait_until(self._answers, "PostgreSQL to start")

    def stop(self):
        """As a service manager would."""
        self._end(signal.SIGINT)

    def kill(self):
        """With no checkpoint and nothing flushed, so the next start recovers as from a crash."""
        self._end(signal.SIGQUIT)

    @contextmanager
    def frozen(self):
        with frozen(self._process.pid):
            yield

    def sql(self, statement, *parameters):
        with psycopg.connect(self.uri, autocommit=True, options="-c search_path=graph_lineage") as connection:
            cursor = connection.execute(statement.replace("?", "%s"), parameters or None)
            return cursor.fetchall() if cursor.description else []

    def clear(self):
        self.sql("DROP SCHEMA IF EXISTS graph_lineage CASCADE")

    def _run(self, program, *arguments):
        with (self.folder / "log").open("ab") as log:
            command = [self._programs / program, *arguments]
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **self._as_user)

    def _end(self, how):
        if self._process:
            self._process.send_signal(how)
            self._process.wait()

    def _answers(self):
        assert self._process.poll() is None, self.log
        with suppress(psycopg.OperationalError):
            return self.sql("SELECT 1")


@contextmanager
def frozen(pid):
    """Stops a process and all that it started, as a paused machine would."""
    parent = psutil.Process(pid)
    parent.suspend()
    processes = [parent, *parent.children(recursive=True)]
    try:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        yield
    finally:
        for process in reversed(processes):
            with suppress(psutil.NoSuchProcess):
                process.resume()
