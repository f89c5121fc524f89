import pytest

from graph_lineage.settings import Settings
from tests.support import engines
from tests.support.servers import PATIENCE, ThreadedServer


@pytest.fixture(scope="module", params=engines.ENGINES)
def module_server(request, tmp_path_factory):
    """An empty server that a module's tests share, once on each engine."""
    settings = {}
    if request.param == "neo4j":
        database = request.getfixturevalue("neo4j_of_the_run")
        database.clear()
        settings = database.settings
    with ThreadedServer(
        Settings(data_dir=tmp_path_factory.mktemp("changes"), query_timeout=PATIENCE, **settings)
    ) as server:
        yield server
