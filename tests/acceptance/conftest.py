from contextlib import closing

import pytest

from graph_lineage.server.opening import open_engine
from tests.ops.helpers import readiness
from tests.support.histories import ORDERS, in_parts
from tests.support.servers import wait_until


def _mark_as_older(settings, neo4j):
    statement = "MATCH (meta:LineageMeta) SET meta.format = meta.format - 1"
    if neo4j:
        neo4j.cypher(statement)
    else:
        with closing(open_engine(settings)) as engine:
            engine._execute(statement, {})


@pytest.fixture(params=["in order", pytest.param("reversed", marks=pytest.mark.slow), "shuffled"])
def deliveries(request, make_server, engine_environment, neo4j_if_used):
    """Yields a server that holds these events, after each of the things that must not change its answers."""

    def deliveries(events, parts):
        server = make_server()
        for part in in_parts(ORDERS[request.param](events), parts):
            server.send(part)
        assert server.status()["failedEvents"] == 0
        yield server
        if request.param == "shuffled":
            server.send(events)
            yield server
        if request.param == "reversed":
            server.stop()
            _mark_as_older(server.settings, neo4j_if_used)
            upgraded = make_server(data_dir=server.settings.data_dir)
            wait_until(lambda: readiness(upgraded) is None, "the upgrade")
            yield upgraded
        if request.param == "in order":
            server.stop()
            result = server.cli("rebuild", "--data-dir", server.settings.data_dir, env=engine_environment)
            assert result.exit_code == 0, result.output
            yield make_server(data_dir=server.settings.data_dir)

    return deliveries
