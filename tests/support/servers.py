"""Servers for tests, on free loopback ports, and a client that speaks to them as a user would."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace

import httpx
import psutil
import uvicorn
from click.testing import CliRunner

from graph_lineage.api.app import create_app
from graph_lineage.cli.main import main
from graph_lineage.local_neo4j import free_port
from graph_lineage.server.service import Service
from graph_lineage.settings import Settings

WEBHOOK = "/api/v1/lineage"
PATIENCE = 120
_JSON = {"Content-Type": "application/json"}
_TLS = httpx.create_ssl_context()  # building one for each client would cost more than most tests


def wait_until(condition, what, seconds=PATIENCE):
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, f"waited {seconds} s in vain for {what}"
        time.sleep(min(0.02 + waited / 10, 0.2))  # Asking costs the server time too.
    return result


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        # Its main thread shows as dead before the others are, and until then its parent sees it running.
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    return True


class Client:
    def __init__(self, url):
        self.url = url
        self.http = httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False, verify=_TLS)

    def post(self, path, body, **headers):
        """`body` as JSON, in ASCII so that it may hold lone surrogates."""
        return self.http.post(path, content=json.dumps(body), headers=_JSON | headers)

    def send(self, events):
        """One event or many. Returns when all are accepted and projected."""
        events = [events] if isinstance(events, dict) else list(events)
        response = self.post(f"{WEBHOOK}/batch", events)
        assert response.status_code == 200, response.text
        assert response.json()["summary"]["successful"] == len(events), response.text
        self.settle()

    def settle(self):
        wait_until(lambda: not self.status()["pendingEvents"], "the projection")

    def status(self):
        return self.query("{ status { pendingEvents failedEvents } }")["status"]

    def answer(self, query, **variables):
        return self.post("/graphql", {"query": query, "variables": variables}).json()

    def query(self, query, **variables):
        """The `data` of an answer that has no errors."""
        answer = self.answer(query, **variables)
        assert "errors" not in answer, answer["errors"]
        return answer["data"]

    def errors(self, query, **variables):
        """The `errors` of an answer that has some."""
        answer = self.answer(query, **variables)
        assert answer.get("errors"), answer
        return answer["errors"]

    def cli(self, *arguments, input=None, env=None):
        """Runs a command against this server. The result has `exit_code`, `stdout` and `stderr`."""
        env = {"GRAPH_LINEAGE_URL": self.url, **(env or {})}
        return CliRunner().invoke(main, [str(it) for it in arguments], input=input, env=env, catch_exceptions=False)


class ThreadedServer(Client):
    """The real application in this process, so that a test can also reach its `service`."""

    def __init__(self, settings):
        # However slow the machine, a query must see what was sent before it, unless the test chose another wait.
        self.settings = replace(settings, read_wait=PATIENCE) if settings.read_wait == Settings.read_wait else settings
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        super().__init__(f"http://127.0.0.1:{self._listener.getsockname()[1]}")
        self._service = self._thread = None

    def __enter__(self):
        try:
            service = Service(self.settings)
            self.service = service.__enter__()
            self._service = service
            self._server = _PromptServer(uvicorn.Config(create_app(self.service), log_config=None, access_log=False))
            self._thread = threading.Thread(target=self._server.run, args=([self._listener],), daemon=True)
            self._thread.start()
            wait_until(lambda: self._server.started or not self._thread.is_alive(), "the server to start")
            assert self._server.started, "the application did not start"
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def settle(self):
        self.service.catch_up(1)  # As a query does, this spares the projector's wait for a larger batch.
        super().settle()

    def stop(self):
        """Frees the data folder, for a command or another server to use."""
        self.http.close()
        thread, service, self._thread, self._service = self._thread, self._service, None, None
        if thread:
            self._server.should_exit = True
        if service:
            service.__exit__(None, None, None)
        if thread:
            thread.join(PATIENCE)
        self._listener.close()


class _PromptServer(uvicorn.Server):
    """Stops at once. Uvicorn's own two pauses would add a fifth of a second to every test."""

    async def main_loop(self):
        while not self.should_exit:
            await asyncio.sleep(0.01)

    async def shutdown(self, sockets=None):
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        await self.lifespan.shutdown()


class ServerProcess(Client):
    """`graph-lineage serve` in a process of its own. Its port and data stay the same across `kill` and `start`."""

    def __init__(self, folder, *flags, env=None, ulimit=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.port, self.data_dir, self.log_file = free_port(), folder / "data", folder / "serve.log"
        super().__init__(f"http://127.0.0.1:{self.port}")
        self._flags = ["--port", str(self.port), "--data-dir", str(self.data_dir), *map(str, flags)]
        self._env = {"GRAPH_LINEAGE_READ_WAIT": str(PATIENCE), **(env or {})}
        self._limited = ["sh", "-c", f'ulimit {ulimit} && exec "$@"', "sh"] if ulimit else []
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        self.http.close()

    @property
    def output(self):
        return self.log_file.read_text()

    def start(self):
        command = [*self._limited, sys.executable, "-m", "graph_lineage", "serve", *self._flags]
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                command, env=os.environ | self._env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        wait_until(self._answers, "`serve` to answer")

    def stop(self):
        """As a service manager would. Returns the exit status."""
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def _answers(self):
        """Over TLS too, where a plain request is answered by hanging up."""
        assert self.process.poll() is None, f"`serve` exited:\n{self.output}"
        try:
            self.http.get("/healthz")
        except httpx.ConnectError:
            time.sleep(0.05)
            return False
        except (httpx.RemoteProtocolError, httpx.ReadError):
            pass
        return self.process.poll() is None
