from contextlib import ExitStack

import pytest

from tests.alerts.support import Receiver


@pytest.fixture
def start_receiver():
    with ExitStack() as running:
        yield lambda: running.enter_context(Receiver())


@pytest.fixture
def receiver(start_receiver):
    return start_receiver()
