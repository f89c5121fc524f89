import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from graph_lineage.model.facts import LineageFact
from graph_lineage.model.lineage import Lineage
from graph_lineage.server.opening import open_translator
from graph_lineage.settings import Settings


@pytest.fixture(scope="package")
def translate():
    """One event into facts, with what its SQL gives in place. One SQL worker serves all tests."""

    def translate(event):
        facts = translator.translate(event)
        for output in facts.outputs if facts.answer else ():
            if found := facts.answer.inference.lineages.get(output.name.id):
                output.lineage = LineageFact.of(Lineage.decode(dict(facts.answer.documents)[found[1]]))
        return facts

    with open_translator(Settings()) as translator:
        yield translate


@pytest.fixture
def postgres_port():
    """A new PostgreSQL on loopback, with an empty database `shop`."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL's server programs are not installed")
    programs = Path(initdb).resolve().parent
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run([programs / program, *arguments], cwd=folder, user=user, check=True)

        run("initdb", "--auth=trust", "--username=postgres", "--no-sync", "data")
        run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            run("createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "postgres", "shop")
            yield port
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate")
