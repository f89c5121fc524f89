"""One local Neo4j process: its folder, settings and password, and its start and stop."""

import os
import random
import re
import secrets
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from graph_lineage.local_neo4j.java import find_java
from graph_lineage.local_neo4j.maven import cache_folder, fetch_jars
from graph_lineage.local_neo4j.releases import DEFAULT_VERSION, release_of
from graph_lineage.model.errors import BadInput, Unavailable

_HOST = "127.0.0.1"
_START_SECONDS = 600
_STOP_SECONDS = 120
_OPENED_PACKAGES = ["java.nio", "java.io", "sun.nio.ch"]
# Neo4j's own distribution sets these for speed.
_JAVA_OPTIONS = [
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:+TrustFinalNonStaticFields",
    "-Dio.netty.tryReflectionSetAccessible=true",
]
# Neo4j's own policy lets Browser's page load scripts, fonts and guides from other hosts. This one names none.
_BROWSER_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; connect-src 'self' ws: wss:; "
    "base-uri 'none'; object-src 'none'; frame-ancestors 'none'"
)


def free_port() -> int:
    """From below the ports that the system hands out, one of which could be taken before a slow server binds it."""
    for port in random.sample(range(20_000, 32_000), 100):
        with suppress(OSError), socket.create_server((_HOST, port)):
            return port
    raise Unavailable(f"found no free port on {_HOST}")


class LocalNeo4j:
    """`with LocalNeo4j(folder) as neo4j:` gives a running server at `neo4j.uri`, on loopback.

    Ports that are not given are free ones. They and the password stay the same across `stop`, `kill` and `start`.
    """

    user = "neo4j"

    def __init__(
        self,
        data_dir: Path | str,
        port: int | None = None,
        *,
        http_port: int | None = None,
        version: str = DEFAULT_VERSION,
        heap: str = "1g",
        page_cache: str = "512m",
        browser: bool = False,
        maven_mirror: str | None = None,
        progress: bool = False,
        java_options: tuple[str, ...] = (),
        settings: tuple[str, ...] = (),
    ) -> None:
        for what, size in [("heap", heap), ("page cache", page_cache)]:
            if not re.fullmatch(r"[1-9][0-9]*[kKmMgG]", size):
                raise BadInput(f"the {what} must be a size such as 512m or 4g, not {size!r}")
        self.data_dir = Path(data_dir).resolve()
        self.port = port or free_port()
        self.http_port = (http_port or free_port()) if browser else None
        self.release = release_of(version)
        self.password_file = self.data_dir / "password"
        self.log_file = self.data_dir / "logs" / "console.log"
        self._heap, self._page_cache, self._java_options = heap, page_cache, java_options
        self._maven_mirror, self._progress, self._own_settings = maven_mirror, progress, settings
        self._lock = FileLock(self.data_dir / "launcher.lock", thread_local=False)
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def uri(self) -> str:
        return f"bolt://{_HOST}:{self.port}"

    @property
    def browser_url(self) -> str | None:
        return f"http://{_HOST}:{self.http_port}/browser/" if self.http_port else None

    @property
    def password(self) -> str:
        """Generated on first use, and kept in a file that only its owner can read."""
        if not self.password_file.exists():
            self.data_dir.mkdir(parents=True, exist_ok=True)
            self.password_file.touch(0o600)
        if not self.password_file.stat().st_size:
            self.password_file.write_text(secrets.token_hex(16) + "\n")
        return self.password_file.read_text(encoding="utf-8-sig").strip()

    @property
    def pid(self) -> int | None:
        """None unless the server is running."""
        return self._process.pid if self._process and self._process.poll() is None else None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Return once the server takes queries."""
        if self.pid:
            return
        java = find_java(self.release.oldest_java)
        try:
            self._claim()
            self._launch(java)
            self._await_ready()
        except BaseException as error:
            self.kill()
            if isinstance(error, OSError):
                raise Unavailable(f"cannot start Neo4j in {self.data_dir}: {error}") from error
            raise

    def stop(self) -> None:
        """Shut down cleanly."""
        if self._process:
            self._process.terminate()
            self.wait(_STOP_SECONDS)
        self.kill()

    def kill(self) -> None:
        """End the process at once, as a crash would."""
        if self._process:
            self._process.kill()
            self._process.wait()
        self._lock.release(force=True)

    def wait(self, seconds: float | None = None) -> int | None:
        """The exit status, or None if the server still runs after `seconds`."""
        try:
            return self._process.wait(seconds) if self._process else 0
        except subprocess.TimeoutExpired:
            return None

    def _claim(self) -> None:
        self.log_file.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise Unavailable(f"a Neo4j is already running in {self.data_dir}") from None
        for port in filter(None, [self.port, self.http_port]):
            try:
                socket.create_server((_HOST, port)).close()
            except OSError as error:
                raise Unavailable(f"cannot listen on port {port}: {os.strerror(error.errno or 0)}") from error

    def _launch(self, java: str) -> None:
        cache = cache_folder().resolve() / f"neo4j-{self.release.version}"
        jars = fetch_jars(self.release.jar_list, cache, mirror=self._maven_mirror, progress=self._progress)
        conf = self.data_dir / "conf"
        conf.mkdir(exist_ok=True)
        (conf / "neo4j.conf").write_text("\n".join(self._settings()) + "\n")
        jvm = [java, f"-Xmx{self._heap}", "-XX:+ExitOnOutOfMemoryError", "-Dfile.encoding=UTF-8"]
        jvm += [*_JAVA_OPTIONS, *self._java_options]
        jvm += [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED_PACKAGES]
        jvm += ["-cp", str(jars / "*")]
        if not (self.data_dir / "data" / "dbms" / "auth.ini").exists():
            self._set_password(jvm)
        server = [self.release.entry_point, "--console-mode", f"--home-dir={self.data_dir}", f"--config-dir={conf}"]
        with self.log_file.open("wb") as log:
            self._process = subprocess.Popen([*jvm, *server], stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def _set_password(self, jvm: list[str]) -> None:
        # Java reads the arguments from a private file, so the password never shows in the process list.
        arguments = self.data_dir / "conf" / "set-password.args"
        arguments.touch(0o600)
        quoted = self.password.replace("\\", "\\\\").replace('"', '\\"')
        arguments.write_text(f'org.neo4j.cli.AdminTool dbms set-initial-password -- "{quoted}"\n', encoding="utf-8")
        homes = {"NEO4J_HOME": str(self.data_dir), "NEO4J_CONF": str(arguments.parent)}
        try:
            command = [*jvm, "-XX:TieredStopAtLevel=1", f"@{arguments}"]
            done = subprocess.run(command, env=os.environ | homes, capture_output=True, text=True)
        finally:
            arguments.unlink()
        if done.returncode:
            raise Unavailable(f"cannot set Neo4j's password: {' '.join((done.stderr or done.stdout).split())[:300]}")

    def _settings(self) -> list[str]:
        settings = [
            "# Written at each start.",
            f"server.default_listen_address={_HOST}",
            f"server.default_advertised_address={_HOST}",
            f"server.http.enabled={'true' if self.http_port else 'false'}",
            f"server.memory.pagecache.size={self._page_cache}",
            "server.bolt.enabled=true",
            "server.https.enabled=false",
            "dbms.security.auth_enabled=true",
            "db.tx_log.preallocate=false",
            "db.tx_log.rotation.retention_policy=keep_none",
            "dbms.usage_report.enabled=false",
            "server.bolt.telemetry.enabled=false",
            "client.allow_telemetry=false",
            f"dbms.security.http_static_content_security_policy_header={_BROWSER_POLICY}",
            *self.release.settings,
            *self._own_settings,
        ]
        for connector, port in [("bolt", self.port), ("http", self.http_port)]:
            if port:
                settings += [f"server.{connector}.{kind}_address={_HOST}:{port}" for kind in ("listen", "advertised")]
        return settings

    def _await_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not re.search(r"Started\.$", log := self.log_file.read_text(errors="replace"), re.MULTILINE):
            if not self.pid:
                causes = re.findall(r"^(?:Caused by: |.* ERROR )(.+)", log, re.MULTILINE) or log.splitlines() or [""]
                raise Unavailable(f"Neo4j exited while starting: {causes[-1][:300]} (see {self.log_file})")
            if time.monotonic() > deadline:
                raise Unavailable(f"Neo4j was not ready after {_START_SECONDS} s (see {self.log_file})")
            time.sleep(0.1)
