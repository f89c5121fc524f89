"""The examples of docs/producers.md: from recorded events, and by running the page's own commands."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import questions as ask

ROOT = Path(__file__).parents[2]
SECTIONS = {"dbt": "dbt", "spark": "Spark", "airflow": "Airflow", "chain": "One chain across two tools"}
SETTINGS_OF_PRODUCERS = ("OPENLINEAGE", "AIRFLOW", "DBT_", "SPARK_", "PYSPARK_", "VIRTUAL_ENV")


class Recorded:
    """Events captured from the examples, less their RUNNING events and most run facets."""

    folder, port = Path("/srv"), 5432

    def run(self, example, server):
        lines = (Path(__file__).parent / "recorded" / f"{example}.ndjson").read_text().splitlines()
        server.send(map(json.loads, lines))

    def run_dbt_tests(self, server, *, structured):
        self.run("dbt", server)
        self.run("dbt-tests-structured" if structured else "dbt-tests", server)


class Live:
    def __init__(self, request):
        self.folder, self._request = request.getfixturevalue("tmp_path"), request
        shutil.copytree(ROOT / "docs/examples", self.folder / "docs/examples")

    @property
    def port(self):
        return self._request.getfixturevalue("postgres_port")

    def run_dbt_tests(self, server, *, structured):
        copy = f"cp {shlex.quote(str(Path(__file__).with_name('dbt_tests.yml')))} models"
        self.run("dbt", server, f"{copy}\ndbt-ol {'--consume-structured-logs' * structured} test || true")

    def run(self, example, server, then=""):
        section = (ROOT / "docs/producers.md").read_text().partition(f"\n## {SECTIONS[example]}\n")[2]
        script = re.search(r"```sh\n(cd docs/examples.*?)```", section, re.DOTALL)[1] + then
        if ":5432" in script:
            script = script.replace(":5432", f":{self.port}")
        conf = self.folder / "docs/examples/spark/spark.conf"
        conf.write_text(conf.read_text().replace("http://127.0.0.1:5000", server.url))
        env = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS_OF_PRODUCERS)}
        env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{env['PATH']}"
        env |= {
            "GRAPH_LINEAGE_URL": server.url,
            "UV_PYTHON": "3.11",
            "DO_NOT_TRACK": "1",
            "SPARK_LOCAL_IP": "127.0.0.1",
        }
        script = script.replace("http://127.0.0.1:5000", server.url)
        subprocess.run(["bash", "-ec", script], cwd=self.folder, env=env, check=True)
        server.settle()


@pytest.fixture(params=["recorded", pytest.param("live", marks=[pytest.mark.slow, pytest.mark.timeout(1800)])])
def examples(request):
    return Recorded() if request.param == "recorded" else Live(request)


def direct(server, field, direction="BACKWARD"):
    assert server.status()["failedEvents"] == 0
    return ask.hops(server, field, direction, indirect=False)


def test_dbt(examples, embedded_server):
    server = embedded_server
    examples.run("dbt", server)
    value = (("duckdb://shop.duckdb", "shop.main.best_customers"), "lifetime_value")
    assert direct(server, value) == {
        "shop.main.customer_value.lifetime_value": 1,
        "shop.main.stg_orders.amount": 2,
        "shop.main.raw_orders.amount_cents": 3,
    }
    edges = ask.lineage(server, value, indirect=False, edge_details="inferred")["edges"]
    assert {edge["source"]["name"]: edge["inferred"] for edge in edges} == {
        "lifetime_value": True,
        "amount": True,
        "amount_cents": False,
    }
    assert "shop.main.raw_customers.id" in ask.reached(server, value)


@pytest.mark.parametrize("structured", [False, True])
def test_dbt_tests_are_assertions(examples, embedded_server, structured):
    """Of the tests in dbt_tests.yml."""
    examples.run_dbt_tests(embedded_server, structured=structured)
    runs = ask.runs(
        embedded_server, "state assertions { kind success severity actual field { name } dataset { name } }"
    )
    found = {
        (it["dataset"]["name"], it["field"]["name"], it["kind"]): (it["success"], it["severity"], it["actual"])
        for run in runs
        for it in run["assertions"]
    }
    assert found == {
        ("shop.main.stg_customers", "country", "not_null"): (True, "error", "0"),
        ("shop.main.stg_customers", "country", "unique"): (False, "error", "1"),
        ("shop.main.stg_orders", "order_id", "unique"): (True, "error", "0"),
        ("shop.main.stg_orders", "amount", "accepted_values"): (False, "warn", "1"),
    }


def test_spark(examples, embedded_server):
    server = embedded_server
    examples.run("spark", server)
    home = examples.folder / "docs/examples/spark"
    by_name = (f"file:{home}/spark-warehouse", "shop.country_revenue"), "revenue"
    by_path = ("file", f"{home}/spark-warehouse/shop.db/country_revenue"), "revenue"
    expected = {"shop.paid_orders.amount": 1, f"{home}/data/orders.csv.amount_cents": 2}
    assert direct(server, by_name) == direct(server, by_path) == expected
    assert direct(server, (("file", f"{home}/data/orders.csv"), "amount_cents"), "FORWARD") == {
        "shop.paid_orders.amount": 1,
        "shop.country_revenue.revenue": 2,
        f"{home}/largest_orders.largest_order": 2,
    }
    assert {f"{home}/data/customers.csv.id", f"{home}/data/orders.csv.status"} <= ask.reached(server, by_name)


def test_airflow_and_then_spark(examples, start_server):
    database = f"postgres://localhost:{examples.port}"
    server = start_server(namespace_map={f"postgres://127.0.0.1:{examples.port}": database})
    examples.run("airflow", server)
    totals = database, "shop.public.customer_totals"
    assert direct(server, (totals, "total")) == {
        "shop.public.paid_orders.amount": 1,
        "shop.public.orders.amount_cents": 2,
    }
    assert ask.field(server, (totals, "_0"), "name") is None
    runs = ask.runs(server, "state job { name } parent { state job { name } }")
    dag = {"state": "COMPLETE", "job": {"name": "shop"}}
    assert {run["job"]["name"] for run in runs if run["parent"] == dag and run["state"] == "COMPLETE"} == {
        "shop.load",
        "shop.paid_orders",
        "shop.customer_totals",
    }

    examples.run("chain", server)
    assert direct(server, (("file", f"{examples.folder}/docs/examples/chain/country_report"), "revenue")) == {
        "shop.public.customer_totals.total": 1,
        "shop.public.paid_orders.amount": 2,
        "shop.public.orders.amount_cents": 3,
    }
