"""A real broker, fed by the real OpenLineage client."""

import json
import os
import secrets
import shutil
import sys
import time

import psutil
import pytest
from confluent_kafka import Producer
from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset as columns
from openlineage.client.transport.kafka import KafkaConfig, KafkaTransport

from graph_lineage.ingest.kafka import KafkaFeed
from graph_lineage.ingest.kafka_settings import KafkaSettings, read_options
from graph_lineage.ingest.metrics import Metrics
from graph_lineage.local_neo4j import JavaMissing, find_java
from tests.ops.broker import Broker
from tests.ops.helpers import assert_equals_a_clean_replay, log_of, metrics, run
from tests.support import events as ol
from tests.support import questions as ask
from tests.support.engines import skip_unless_ci
from tests.support.servers import wait_until

QUICK_REBALANCE = ["--kafka-option=session.timeout.ms=3000", "--kafka-option=heartbeat.interval.ms=200"]


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    try:
        find_java(17)
    except JavaMissing as error:
        skip_unless_ci(str(error))
    with Broker(tmp_path_factory.mktemp("kafka")) as running:
        yield running


def emit(broker, topic, numbers):
    config = KafkaConfig(config={"bootstrap.servers": broker.plain, "log_level": "0"}, topic=topic, flush=False)
    transport = KafkaTransport(config)
    client = OpenLineageClient(transport=transport)
    lineage = columns.ColumnLineageDatasetFacet({"x": columns.Fields([columns.InputField(ol.NAMESPACE, "a", "x")])})
    for number in numbers:
        event = RunEvent(
            eventType=RunState.COMPLETE,
            eventTime=ol.time(number),
            run=Run(ol.run_id(number)),
            job=Job(ol.JOBS, f"job{number % 20}"),
            inputs=[InputDataset(ol.NAMESPACE, "a")],
            outputs=[OutputDataset(ol.NAMESPACE, "b", facets={"columnLineage": lineage})],
        )
        client.emit(event)
    assert transport.close(60)


def eventually(condition, what):
    wait_until(lambda: condition() or time.sleep(0.2), what)


def runs_in(server):
    return {it["id"] for it in ask.runs(server, "id")}


@pytest.mark.slow
def test_a_group_loses_nothing_through_a_rebalance_and_a_kill(broker, serve_process, neo4j_database):
    topic, group, env = broker.new_topic(partitions=4), secrets.token_hex(4), neo4j_database.environment
    flags = ["--kafka", broker.plain, "--kafka-topic", topic, "--kafka-group", group, *QUICK_REBALANCE]
    emit(broker, topic, range(100))
    first = serve_process(*flags, env=env)
    eventually(lambda: broker.committed(group, topic) == 100, "the first events")
    second = serve_process(*flags, env=env)
    emit(broker, topic, range(100, 300))
    eventually(lambda: broker.members(group) == [2, 2], "the rebalance")
    emit(broker, topic, range(300, 600))
    first.kill()
    emit(broker, topic, range(600, 800))
    eventually(lambda: broker.committed(group, topic) == 800, "the survivor to take over")
    eventually(lambda: metrics(second)["kafka_partitions"] == 4, "the survivor to hold every partition")

    first.start()  # it may hold events whose offsets it committed, and which it had not projected yet
    for server in (first, second):
        server.settle()
    assert runs_in(second) == {ol.run_id(number) for number in range(800)}
    assert ask.reached(second, "b.x") == {"a.x"}
    assert_equals_a_clean_replay("--data-dir", first.data_dir, "--other-data-dir", second.data_dir, env=env)
    assert second.stop() == 0


@pytest.mark.skipif(sys.platform != "linux", reason="changes the limits of a running process")
def test_no_offset_is_committed_before_the_journal_has_the_event(broker, serve_process, neo4j_database):
    topic, group = broker.new_topic(), secrets.token_hex(4)
    flags = ["--kafka", broker.plain, "--kafka-topic", topic, "--kafka-group", group]
    server = serve_process(*flags, env=neo4j_database.environment)
    process = psutil.Process(server.process.pid)
    unlimited = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (8000, unlimited[1]))  # room for the log, and none for the journal
    emit(broker, topic, range(30))
    eventually(lambda: "events are refused" in server.output, "the journal to fail")
    emit(broker, topic, range(30, 40))
    assert broker.committed(group, topic) == 0
    process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    eventually(lambda: broker.committed(group, topic) == 40, "the consumer to go on")
    server.settle()
    assert len(runs_in(server)) == 40


def test_a_consumer_that_failed_keeps_trying_to_join_and_skips_nothing(
    broker, embedded_server, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr("graph_lineage.ingest.kafka._RETRY_SECONDS", 0.02)
    topic, group, service = broker.new_topic(), secrets.token_hex(4), embedded_server.service
    authority, faults = shutil.copy(broker.authority, tmp_path), [RuntimeError("a fault")]
    login = {"sasl.mechanism": "PLAIN", "sasl.username": broker.user, "sasl.password": broker.password}
    options = {"security.protocol": "SASL_SSL", "ssl.ca.location": authority, **login}

    def accept(events):
        if faults:
            os.remove(authority)
            raise faults.pop()
        return service.accept(events)

    emit(broker, topic, range(3))
    with KafkaFeed(KafkaSettings(broker.secure, (topic,), group, options), "test", service.intake, accept, Metrics()):
        wait_until(lambda: caplog.text.count("cannot join its group yet") >= 2, "two attempts")
        shutil.copy(broker.authority, tmp_path)
        wait_until(lambda: len(runs_in(embedded_server)) == 3, "the events that were held")
    assert broker.committed(group, topic) == 3


def test_sasl_over_tls_and_bad_messages(broker, serve_process, tmp_path):
    topic, group = broker.new_topic(), secrets.token_hex(4)
    producer = Producer({"bootstrap.servers": broker.plain, "log_level": 0})
    for message in [b"\xffnot JSON", None, b"", json.dumps({"eventTime": "never"}).encode()]:
        producer.produce(topic, message)
    assert producer.flush(60) == 0
    emit(broker, topic, range(3))
    settings = tmp_path / "kafka.properties"
    lines = ["# as Notepad saves it", "security.protocol = SASL_SSL", "", "sasl.mechanism=PLAIN"]
    settings.write_text("\r\n".join([*lines, f"ssl.ca.location={broker.authority}"]), encoding="utf-16")
    server = serve_process(
        *("--kafka", broker.secure, "--kafka-topic", topic, "--kafka-group", group, "--kafka-config", settings),
        env={"GRAPH_LINEAGE_KAFKA_OPTION": f"sasl.username={broker.user}\nsasl.password={broker.password}"},
    )
    eventually(lambda: broker.committed(group, topic) == 7, "every message")
    server.settle()
    assert len(runs_in(server)) == 3
    reasons = [it["reason"] for it in json.loads(server.cli("set-aside", "list", "--format", "json").stdout)]
    assert [it.partition(":")[0] for it in reasons] == [
        f"Kafka topic {topic}, partition 0, offset {offset}" for offset in (0, 2, 3)
    ]
    assert "eventTime" in reasons[-1]
    assert broker.password not in server.output


@pytest.mark.slow
def test_a_refused_login_is_logged_and_the_webhook_carries_on(broker, serve_process):
    login = ["security.protocol=SASL_SSL", "sasl.mechanism=PLAIN", "sasl.username=lineage", "sasl.password=mistaken"]
    options = [f"--kafka-option={it}" for it in [*login, f"ssl.ca.location={broker.authority}"]]
    server = serve_process("--kafka", broker.secure, "--kafka-topic", broker.new_topic(), *options)
    eventually(lambda: any("Authentication failed" in it["message"] for it in log_of(server)), "the reason")
    assert metrics(server)["kafka_errors_total"] > 0
    server.send(ol.write("load", "b", {"x": "a.x"}))
    assert "mistaken" not in server.output
    assert server.stop() == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "--kafka and --kafka-topic go together"),
        (["--kafka-topic=t", "--kafka-option=enable.auto.commit=true"], "enable.auto.commit stays off"),
        (["--kafka-topic=t", "--kafka-option=group.id=g"], "give group.id with --kafka-group"),
        (["--kafka-topic=t", "--kafka-option=hunter22"], "line 1: write a Kafka setting as name=value"),
        (["--kafka-topic=t", "--demo"], "--demo keeps no events"),
    ],
)
def test_settings_that_cannot_work_are_refused(flags, cause):
    result = run("serve", "--kafka", "127.0.0.1:1", *flags)
    assert result.exit_code != 0
    assert cause in result.stderr
    assert "hunter22" not in result.stderr


def test_one_pair_of_quotes_is_removed():
    lines = ['a = "x y"', "b='\"x\"'", 'c=x"=#']
    assert read_options(lines, "here") == {"a": "x y", "b": '"x"', "c": 'x"=#'}
