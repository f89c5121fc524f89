"""Servers forked from a process that has done the imports, so that a hundred restarts take little time."""

import multiprocessing
import os

from graph_lineage.cli.main import main
from tests.support.servers import ServerProcess, wait_until

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__,
        *(f"graph_lineage.{it}" for it in ("cli.commands.serve", "graph.neo4j_engine", "journal.postgres.store")),
    ]
)


class ForkedServer(ServerProcess):
    def restart_with(self, **env):
        self.kill()
        self._env |= env
        self.start()

    def start(self):
        self.process = _Child(self._flags, self._env, self.log_file)
        wait_until(self._answers, "`serve` to answer", 900)


class _Child:
    """As much of `subprocess.Popen` as a `ServerProcess` uses."""

    def __init__(self, *arguments):
        self._process = _FORKS.Process(target=_serve, args=arguments)
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds=None):
        self._process.join(seconds)
        return self.poll()


def _serve(flags, env, log_file):
    os.environ.update(env)
    with log_file.open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    main(["serve", *flags])
