import re
import socket
import subprocess
import sys

import httpx
import neo4j
import psutil
import pytest
from click.testing import CliRunner

from graph_lineage.cli.main import main
from graph_lineage.local_neo4j import RELEASES, JavaMissing, find_java, free_port, java


def need_java(oldest=17):
    try:
        find_java(oldest)
    except JavaMissing as missing:
        pytest.skip(str(missing))


def fails(*flags):
    result = CliRunner().invoke(main, ["neo4j", *map(str, flags)])
    assert result.exit_code == 1
    return result.output.splitlines()[-1]


def test_a_missing_java_is_said_plainly(tmp_path, monkeypatch):
    monkeypatch.setattr(java, "_USUAL_HOMES", [])
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    assert "needs Java 17 or later, and no Java was found" in fails("--data-dir", tmp_path)


def test_an_old_java_is_named():
    need_java()
    with pytest.raises(JavaMissing, match=r"needs Java 999 or later, and .*java.* is Java \d+"):
        find_java(999)


def test_a_port_in_use_is_named(tmp_path):
    need_java()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on port {port}" in fails("--data-dir", tmp_path, "--port", port)


def test_a_size_that_is_not_one_is_refused(tmp_path):
    assert "the heap must be a size such as" in fails("--data-dir", tmp_path, "--heap", "lots")


@pytest.mark.slow
@pytest.mark.parametrize("version", RELEASES)
def test_the_command_runs_a_private_server_with_the_browser(tmp_path, version):
    need_java(RELEASES[version].oldest_java)
    port = free_port()
    flags = ["--data-dir", str(tmp_path), "--port", str(port), "--neo4j-version", version]
    command = [sys.executable, "-m", "graph_lineage", "neo4j", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as launcher:
        try:
            uri, browser = (re.search(r"\w+://\S+", launcher.stdout.readline())[0] for _ in range(2))
            [server] = psutil.Process(launcher.pid).children()
            password = (tmp_path / "password").read_text().strip()
            with neo4j.GraphDatabase.driver(uri, auth=("neo4j", password)) as driver:
                assert driver.execute_query("CALL dbms.components()").records[0]["versions"] == [version]
            with neo4j.GraphDatabase.driver(uri) as driver, pytest.raises(neo4j.exceptions.AuthError):
                driver.verify_connectivity()
            page = httpx.get(browser, trust_env=False)
            assert "<title>Neo4j Browser</title>" in page.text
            policy = page.headers["content-security-policy"]
            assert policy.startswith("default-src 'self';")
            assert not re.search(r"\w\.\w|https?:|\*", policy), "it allows another host"
            assert {it.laddr.ip.removeprefix("::ffff:") for it in server.net_connections()} == {"127.0.0.1"}
            assert (tmp_path / "password").stat().st_mode & 0o077 == 0
            assert "already running in" in fails(*flags)
        finally:
            launcher.terminate()
    assert launcher.returncode == 0
    assert not server.is_running()
