import pytest

from tests.support.histories import ORDERS, in_parts


@pytest.fixture(params=["in order", pytest.param("reversed", marks=pytest.mark.slow), "shuffled"])
def deliveries(request, make_server, engine_environment):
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
        if request.param == "in order":
            server.stop()
            result = server.cli("rebuild", "--data-dir", server.settings.data_dir, env=engine_environment)
            assert result.exit_code == 0, result.output
            yield make_server(data_dir=server.settings.data_dir)

    return deliveries
