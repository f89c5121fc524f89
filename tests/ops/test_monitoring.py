"""Every query in docs/examples/monitoring: GraphQL on a real server, and PromQL in a Prometheus that scrapes it."""

import json
import re
import shutil
import subprocess
from contextlib import suppress
from datetime import datetime
from functools import reduce

import httpx
import pytest
import yaml

from graph_lineage.local_neo4j import free_port
from tests.support.engines import skip_unless_ci
from tests.support.events import START, write
from tests.support.pages import ROOT
from tests.support.servers import WEBHOOK, ServerProcess, wait_until

FOLDER = ROOT / "docs/examples/monitoring"
DASHBOARD = json.loads((FOLDER / "dashboard.json").read_text())
TARGETS = [(panel["title"], target) for panel in DASHBOARD["panels"] for target in panel.get("targets", ())]
GRAPHQL = {title: target for title, target in TARGETS if "expr" not in target}
PROMQL = {f"{title} {target['refId']}": target["expr"] for title, target in TARGETS if "expr" in target}
[GROUP] = yaml.safe_load((FOLDER / "alert-rules.yml").read_text())["groups"]
RULES = {rule["alert"]: rule for rule in GROUP["rules"]}

BUCKET = 'graph_lineage_request_seconds_bucket{route="webhook",le='
# For each rule, its series with their values for half an hour: when all is well, and when it must fire.
SERIES = {
    "LineageServerDown": {"up{": ("1x30", "0x30")},
    "LineageNotAccepting": {"graph_lineage_accepting{": ("1x30", "0x30")},
    "LineageEventsRefused": {'graph_lineage_events_refused_total{reason="unavailable",': ("3x30", "0+1x30")},
    "LineageBadEvents": {'graph_lineage_events_refused_total{reason="invalid",': ("3x30", "0+1x30")},
    "LineageGraphNotReady": {"graph_lineage_graph_ready{": ("1x30", "0x30")},
    "LineageNoProjector": {"graph_lineage_projecting{": ("1x30", "0x30")},
    "LineageBacklogOld": {"graph_lineage_backlog_age_seconds{": ("20x30", "0+60x30")},
    "LineageEventsSetAside": {"graph_lineage_set_aside_events{": ("0x30", "1x30")},
    "LineageDiskFilling": {"graph_lineage_disk_free_bytes{": ("9000000000-1000x30", "9000000000-9000000x30")},
    "LineageWebhookSlow": {
        f'{BUCKET}"1.0",': ("0+60x30", "0+30x30"),
        f'{BUCKET}"2.5",': ("0+60x30", "0+60x30"),
        f'{BUCKET}"+Inf",': ("0+60x30", "0+60x30"),
    },
    "LineageAlertReceiverFailing": {"graph_lineage_alert_receivers_failing{": ("0x30", "1x30")},
    "LineageAlertSearchStalled": {"graph_lineage_alert_search_age_seconds{": ("10x30", "0+60x30")},
    "LineageAlertsDropped": {"graph_lineage_alerts_dropped_total{": ("2x30", "0x20 1x10")},
}


def program(name):
    return shutil.which(name) or skip_unless_ci(f"{name} is not installed: `apt-get install prometheus`")


@pytest.fixture(scope="module")
def monitored(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("monitored")) as server:
        server.send(map(json.loads, (ROOT / "tests/support/governed-shop.ndjson").read_bytes().splitlines()))
        assert server.post(WEBHOOK, write("no column lineage", "copy", inputs=["origin"], at=1)).is_success
        server.send(write("broken", "copy", state="FAIL", at=2))
        yield server


@pytest.fixture(scope="module")
def prometheus(monitored, tmp_path_factory):
    """Asks its API, once it has scraped twice. It has the shipped configuration, with our port and shorter waits."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    text = (FOLDER / "prometheus.yml").read_text().replace(":5000", f":{monitored.port}").replace("15s", "1s")
    (folder / "prometheus.yml").write_text(text)
    shutil.copy(FOLDER / "alert-rules.yml", folder)
    flags = [f"--config.file={folder}/prometheus.yml", f"--storage.tsdb.path={folder}/data"]
    command = [program("prometheus"), *flags, f"--web.listen-address={address}"]

    def ask(path, **parameters):
        answer = http.get(path, params=parameters).json()
        assert answer["status"] == "success", answer
        return answer["data"]

    def has_scraped():
        assert process.poll() is None, "Prometheus exited"
        with suppress(httpx.TransportError, json.JSONDecodeError):
            return ask("query", query="count_over_time(graph_lineage_accepting[5m]) > 1")["result"]

    with (
        subprocess.Popen(command) as process,
        httpx.Client(base_url=f"http://{address}/api/v1", trust_env=False) as http,
    ):
        try:
            wait_until(has_scraped, "two scrapes")
            yield ask
        finally:
            process.kill()


@pytest.mark.parametrize("title", GRAPHQL)
def test_each_table_has_rows_and_every_column_has_values_of_its_type(monitored, title):
    target, start = GRAPHQL[title], round(START.timestamp() * 1000)
    query = target["url_options"]["body_graphql_query"]
    query = query.replace("${__from}", str(start)).replace("${__to}", str(start + 90 * 86_400_000))
    headers = {each["key"]: each["value"] for each in target["url_options"]["headers"]}
    answer = monitored.post(target["url"], {"query": query}, **headers).json()
    assert "errors" not in answer, answer

    def select(value, selector):
        return reduce(lambda outer, key: outer and outer[key], selector.split("."), value)

    for column in target["columns"]:
        values = [select(row, column["selector"]) for row in select(answer, target["root_selector"])]
        assert (values := [value for value in values if value is not None]), column
        assert all(isinstance(value, int | float if column["type"] == "number" else str) for value in values)
        if column["type"] == "timestamp":
            assert all(datetime.fromisoformat(value).tzinfo for value in values)


@pytest.mark.parametrize("title", PROMQL)
def test_each_graph_has_data(prometheus, title):
    [variable] = [each for each in DASHBOARD["templating"]["list"] if each["name"] == "job"]
    series, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]).groups()
    [job] = prometheus(f"label/{label}/values", **{"match[]": series})
    assert prometheus("query", query=PROMQL[title].replace("$job", job).replace("$__rate_interval", "5m"))["result"]


@pytest.mark.parametrize("name", RULES)
def test_each_rule_is_loaded_and_measures_something_that_the_server_reports(prometheus, name):
    [group] = prometheus("rules")["groups"]
    assert name in {rule["name"] for rule in group["rules"]}
    measure, _threshold = re.split(r" (?:==|>|<) ", RULES[name]["expr"])
    assert prometheus("query", query=measure)["result"]


def test_each_rule_fires_on_its_own_fault_and_on_no_other(tmp_path):
    def case(faulty):
        series = [
            {"series": f'{start}job="graph-lineage",instance="a"}}', "values": values[name == faulty]}
            for name, each in SERIES.items()
            for start, values in each.items()
        ]
        firing = [{"labels": f'{{alertname="{faulty}"}}', "value": 1}] if faulty else []
        asked = {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "30m"}
        return {"interval": "1m", "input_series": series, "promql_expr_test": [asked | {"exp_samples": firing}]}

    assert SERIES.keys() == RULES.keys()
    cases = {"rule_files": [str(FOLDER / "alert-rules.yml")], "tests": [case(name) for name in (None, *RULES)]}
    (tmp_path / "cases.yml").write_text(yaml.safe_dump(cases))
    done = subprocess.run(
        [program("promtool"), "test", "rules", tmp_path / "cases.yml"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_provisioned_data_sources_are_those_that_the_panels_ask():
    provisioned = {each["type"] for each in yaml.safe_load((FOLDER / "datasources.yml").read_text())["datasources"]}
    chosen = {f"${{{it['name']}}}": it["query"] for it in DASHBOARD["templating"]["list"] if it["type"] == "datasource"}
    assert set(chosen.values()) == provisioned
    assert all(chosen[target["datasource"]["uid"]] == target["datasource"]["type"] for _, target in TARGETS)
