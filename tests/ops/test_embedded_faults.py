"""The embedded engine on a machine that is short of something. Only damage may cost the graph."""

import os
import shutil
import subprocess
import sys
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from graph_lineage.graph.embedded import FILE_NAME, open_embedded
from graph_lineage.model.errors import LineageError
from graph_lineage.settings import Settings
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.servers import ServerProcess, ThreadedServer

linux = pytest.mark.skipif(sys.platform != "linux", reason="sets the limits of a process")

OPEN = """
import os, resource, sys, pathlib, psutil, ladybug
from graph_lineage.graph import embedded, ladybug_engine
os.chdir(sys.argv[1])
{fault}
for wipe in (False, True):
    try:
        embedded.open_embedded(pathlib.Path(), wipe=wipe).close()
    except Exception as error:
        print(error)
"""
FAULTS = {
    "address space": "resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**24,) * 2)",
    "permissions": "os.chmod(embedded.FILE_NAME, 0); os.chmod('.', 0o555); os.getuid() or os.setuid(65534)",
    "files": "resource.setrlimit(resource.RLIMIT_NOFILE, (3, 3))",
    "disk": "resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))",
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    with ThreadedServer(Settings(data_dir=folder)) as server:
        server.send(ol.write("load", "b", {"x": "a.x"}))
    return folder


@pytest.fixture
def folder(written, tmp_path):
    return shutil.copytree(written, tmp_path / "data")


@linux
def test_it_starts_in_16_gb_of_address_space(folder):
    with (folder / FILE_NAME).open("rb") as graph, ServerProcess(folder.parent, ulimit=f"-v {16 * 2**20}") as server:
        server.send(ol.write("copy", "c", {"x": "b.x"}))
        assert ask.reached(server, "c.x") == {"a.x", "b.x"}
        assert os.fstat(graph.fileno()).st_nlink == 1


@linux
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_of_the_machine_is_named_and_deletes_nothing(folder, fault):
    before = (folder / FILE_NAME).read_bytes()
    command = [sys.executable, "-c", OPEN.format(fault=FAULTS[fault]), folder]
    said = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    # Opening a sound graph writes nothing, so a full disk stops only the wipe.
    assert said.count("cannot start in ., and nothing was deleted: ") == (1 if fault == "disk" else 2), said
    folder.chmod(0o700)
    (folder / FILE_NAME).chmod(0o600)
    assert (folder / FILE_NAME).read_bytes() == before


@pytest.mark.parametrize("damage", [lambda _: b"junk" * 5000, lambda it: it[: len(it) // 2]], ids=["junk", "cut short"])
def test_a_damaged_graph_is_rebuilt(folder, start_server, damage, caplog):
    (folder / FILE_NAME).write_bytes(damage((folder / FILE_NAME).read_bytes()))
    assert ask.reached(start_server(data_dir=folder), "b.x") == {"a.x"}
    assert "rebuilt from the journal" in caplog.text


def test_without_ladybug_the_default_says_what_to_do(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "ladybug", None)
    with pytest.raises(LineageError, match=r"cannot be loaded.*--neo4j"):
        open_embedded(folder, wipe=True)
    assert (folder / FILE_NAME).exists()


@pytest.mark.slow
def test_every_command_loads_without_ladybug():
    script = "import sys; sys.modules['ladybug'] = None; from graph_lineage.cli.main import main; main(['--help'])"
    assert "backup" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("machine", "version", "wanted"),
    [
        ("x86_64", "#1 SMP PREEMPT_DYNAMIC Debian 6.1.76-1 (2024-02-01)", True),
        ("aarch64", "#23-Ubuntu SMP", True),
        ("AMD64", "10.0.22631", True),
        ("arm64", "Darwin Kernel Version 24.1.0: Thu Oct 10 21:03:15 PDT 2024", True),
        ("arm64", "Darwin Kernel Version 23.6.0: Mon Jul 29 21:14:30 PDT 2024", False),
        ("x86_64", "Darwin Kernel Version 21.6.0: Mon Aug 22 20:17:10 PDT 2022", False),
        ("armv7l", "#1 SMP", False),
    ],
)
def test_ladybug_is_required_only_where_it_has_a_wheel(machine, version, wanted):
    [ladybug] = [it for it in map(Requirement, metadata.requires("graph-lineage")) if it.name == "ladybug"]
    system = {"platform_machine": machine, "platform_version": version, "python_version": "3.12"}
    assert ladybug.marker.evaluate(system | {"python_full_version": "3.12.0"}) == wanted
