import pytest


@pytest.fixture(autouse=True)
def as_dbt_ol_was_recorded(monkeypatch):
    monkeypatch.delenv("OPENLINEAGE_NAMESPACE", raising=False)
