"""What the tests of faults and maintenance share."""

import json

import psutil
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from graph_lineage.cli.main import main
from tests.support.servers import has_ended


def run(*arguments, env=None):
    return CliRunner().invoke(main, [str(it) for it in arguments], env=env, catch_exceptions=False)


def storage_of(server):
    """The flags that name an in-process server's data folder and graph."""
    names = ["data_dir", "journal", "neo4j", "neo4j_user", "neo4j_password"]
    return [f"--{name.replace('_', '-')}={value}" for name in names if (value := getattr(server.settings, name))]


def assert_equals_a_clean_replay(*flags, env=None):
    result = run("verify", *flags, env=env)
    assert result.exit_code == 0, result.output
    assert "The graph matches the journal" in result.stdout, result.output
    assert "pending" not in result.stdout or " 0 events pending" in result.stdout, result.output


def metrics(server):
    """By name without the common prefix, followed by the values of its labels."""
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return {" ".join([it.name.removeprefix("graph_lineage_"), *it.labels.values()]): it.value for it in samples}


def workers(server, kind):
    running = (process for process in psutil.Process(server.process.pid).children() if not has_ended(process))
    return [process for process in running if process.cmdline()[-1].endswith(f".{kind}_worker")]


def log_of(process):
    return [json.loads(line) for line in process.output.splitlines() if line.startswith("{")]


def readiness(server, purpose=None):
    """None when ready, and otherwise the reason."""
    response = server.http.get("/readyz", params={"for": purpose} if purpose else {})
    assert response.status_code == (503 if "reason" in response.json() else 200)
    return response.json().get("reason")
