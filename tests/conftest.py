"""Fixtures for every test.

Settings, all optional:
    GRAPH_LINEAGE_TEST_SLOW=1          also run the tests marked `slow`
    GRAPH_LINEAGE_TEST_NEO4J=bolt://…  use this Neo4j, with ..._PASSWORD and ..._USER. It must be empty at first use.
                                       Add `-n0`, as the two workers cannot share it.
    GRAPH_LINEAGE_NEO4J_VERSION        the release to start otherwise
    GRAPH_LINEAGE_TEST_POSTGRES        the folder of the PostgreSQL programs to start, for another release
    GRAPH_LINEAGE_TEST_CORPUS          the folder of public events and their answers
"""

import itertools
import json
import os
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.support")

from graph_lineage.demo import demo_events  # noqa: E402
from graph_lineage.settings import Settings  # noqa: E402
from tests.support import engines  # noqa: E402
from tests.support.postgres import LocalPostgres, find_programs  # noqa: E402
from tests.support.servers import ServerProcess, ThreadedServer  # noqa: E402

ROOT = Path(__file__).parent.parent
_KEPT = ("GRAPH_LINEAGE_TEST_", "GRAPH_LINEAGE_NEO4J_VERSION", "GRAPH_LINEAGE_MAVEN", "GRAPH_LINEAGE_CACHE")
# Neo4j forgets every plan when its statistics are refreshed, an index is dropped, or it restarts. These come last.
_DISCARD_PLANS = ("test_cost.py", "test_browser.py", "test_frozen_folder.py", "test_upgrade.py", "test_graph_faults.py")


def pytest_configure():
    # A developer's own settings must not point a test at their real server or data.
    for name in list(os.environ):
        if name.startswith("GRAPH_LINEAGE_") and not name.startswith(_KEPT):
            del os.environ[name]


def pytest_collection_modifyitems(items):
    """Planning is most of Neo4j's work, so one worker runs all its tests, and starts first. The rest go by file."""
    on_neo4j, others = [it for it in items if _uses_neo4j(it)], [it for it in items if not _uses_neo4j(it)]
    on_neo4j.sort(key=lambda item: (item.path.name in _DISCARD_PLANS, "neo4j_process" in item.fixturenames))
    others.sort(key=lambda item: item.path.name != "test_docs.py")  # A long file at the end would leave a core idle.
    items[:] = on_neo4j + others
    for item in items:
        group = "neo4j" if _uses_neo4j(item) else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))


def _uses_neo4j(item):
    has_fixture = any(name in item.fixturenames for name in ("neo4j_of_the_run", "neo4j_process"))
    return has_fixture or "neo4j" in _parameters(item).values()


def _parameters(item):
    return item.callspec.params if hasattr(item, "callspec") else {}


def pytest_runtest_setup(item):
    given = _parameters(item)
    is_slow = any(all(given.get(name) == it for name, it in mark.kwargs.items()) for mark in item.iter_markers("slow"))
    if is_slow and os.environ.get("GRAPH_LINEAGE_TEST_SLOW") != "1":
        pytest.skip("slow: set GRAPH_LINEAGE_TEST_SLOW=1")


@pytest.fixture(scope="session")
def neo4j_process(tmp_path_factory):
    """A LocalNeo4j that this run started. A test that stops it must start it again."""
    with engines.local_neo4j(tmp_path_factory.mktemp("neo4j")) as process:
        yield process


@pytest.fixture(scope="session")
def neo4j_of_the_run(request):
    if uri := os.environ.get(engines.EXISTING):
        if "PYTEST_XDIST_WORKER" in os.environ:
            pytest.exit(f"parallel workers cannot share the one database of {engines.EXISTING}: add -n0")
        login = os.environ.get(f"{engines.EXISTING}_USER", "neo4j"), os.environ.get(f"{engines.EXISTING}_PASSWORD", "")
    else:
        process = request.getfixturevalue("neo4j_process")
        uri, login = process.uri, (process.user, process.password)
    with engines.connected(uri, *login) as database:
        yield database


@pytest.fixture
def neo4j_database(neo4j_of_the_run):
    """The run's Neo4j, empty: `.cypher(statement)`, `.settings` for a Settings, `.environment` for a process."""
    neo4j_of_the_run.clear()
    return neo4j_of_the_run


@pytest.fixture(scope="session")
def postgres_of_the_run():
    if not find_programs():
        engines.skip_unless_ci("PostgreSQL is not installed: `apt-get install postgresql`")
    # The setting that loses acknowledged commits in a crash, unless the journal overrides it.
    with LocalPostgres("synchronous_commit=off", "wal_writer_delay=10s") as process:
        yield process


@pytest.fixture
def postgres(postgres_of_the_run):
    """The run's PostgreSQL, with no journal: `.uri`, `.sql(statement)`. A test that stops it must start it again."""
    postgres_of_the_run.clear()
    return postgres_of_the_run


@pytest.fixture(params=engines.ENGINES)
def engine(request):
    """Runs a test once on each engine. To pick one: `@pytest.mark.parametrize("engine", ["neo4j"])`."""
    return request.param


@pytest.fixture
def neo4j_if_used(engine, request):
    """`neo4j_database`, or None on the embedded engine."""
    return request.getfixturevalue("neo4j_database") if engine == "neo4j" else None


@pytest.fixture
def engine_settings(neo4j_if_used):
    """The fields of Settings that choose the engine."""
    return neo4j_if_used.settings if neo4j_if_used else {}


@pytest.fixture
def engine_environment(neo4j_if_used):
    """The variables that choose the engine, for a command or `serve_process`."""
    return neo4j_if_used.environment if neo4j_if_used else {}


@pytest.fixture
def start_server(tmp_path):
    """Starts in-process servers, each with a data folder of its own unless told otherwise."""
    folders = (tmp_path / f"data-{number}" for number in itertools.count())
    with ExitStack() as running:
        yield lambda **settings: running.enter_context(
            ThreadedServer(Settings(**{"data_dir": next(folders), **settings}))
        )


@pytest.fixture
def make_server(engine_settings, start_server):
    """Like `start_server`, once on each engine. On Neo4j, all the servers of a test share one graph."""
    return lambda **settings: start_server(**engine_settings | settings)


@pytest.fixture
def server(make_server):
    return make_server()


@pytest.fixture
def embedded_server(start_server):
    return start_server()


@pytest.fixture
def serve_process(tmp_path):
    """Starts `graph-lineage serve` with these flags. For both engines, give `env=engine_environment`."""
    folders = (tmp_path / f"serve-{number}" for number in itertools.count())
    with ExitStack() as running:
        yield lambda *flags, env=None: running.enter_context(ServerProcess(next(folders), *flags, env=env))


@pytest.fixture(scope="session")
def demo_server(tmp_path_factory):
    """The demo on the embedded engine. Tests share it, so they must only read."""
    with ThreadedServer(Settings(data_dir=tmp_path_factory.mktemp("demo"))) as server:
        server.send(demo_events(datetime.now(UTC)))
        yield server


@pytest.fixture
def shop_events():
    """Three days of a small governed shop, 2 to 4 March 2026."""
    return [json.loads(line) for line in (ROOT / "tests/support/governed-shop.ndjson").read_bytes().splitlines()]


@pytest.fixture(scope="session")
def corpus():
    folder = Path(os.environ.get("GRAPH_LINEAGE_TEST_CORPUS") or ROOT.parent / "shared" / "corpus")
    if not (folder / "open").is_dir():
        pytest.skip("no corpus of public events: set GRAPH_LINEAGE_TEST_CORPUS")
    return folder
