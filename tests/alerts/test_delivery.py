"""At least once, whatever happens to the receiver or the server."""

import pytest
from standardwebhooks import Webhook

from graph_lineage.alerts.search import MAX_AGE
from graph_lineage.alerts.sender import pause_after
from graph_lineage.util.clock import now
from tests.alerts.support import FLAGS, SETTINGS, SILENT, add, failure, rules, wait_for_empty_queues
from tests.ops.helpers import metrics, run
from tests.support.servers import WEBHOOK, wait_until

ROUTE = "/api/v1/admin/alerts"


def test_alerts_outlive_a_kill_and_no_secret_shows(serve_process, receiver, tmp_path):
    admin, reader, path = "admin-key-of-the-test", "read-key-of-the-test", "/services/T0/B0/SECRETPATH"
    keys = {"GRAPH_LINEAGE_ADMIN_KEYS": admin, "GRAPH_LINEAGE_READ_KEYS": reader}
    server = serve_process(*FLAGS, "--log-level", "debug", "--log-requests", env=keys)
    server.http.headers["Authorization"] = f"Bearer {admin}"
    rule, secret = add(server, receiver.url + path, "--api-key", admin)
    receiver.answer = lambda _: SILENT if receiver.requests else 503
    server.send(failure("in flight"))
    wait_until(lambda: len(receiver.requests) == 2, "a second attempt")
    assert server.post(WEBHOOK, failure("just acknowledged")).status_code == 201
    server.kill()

    receiver.answer = lambda _: 204
    server.start()
    assert receiver.wait_for("just acknowledged", path) == ["in flight", "just acknowledged"]
    attempts = receiver.requests[:3]
    assert len({(each.headers["webhook-id"], each.body) for each in attempts}) == 1
    assert all(Webhook(secret).verify(each.body, each.headers) for each in attempts)

    read = {"Authorization": f"Bearer {reader}"}
    assert server.http.get(ROUTE, headers=read).status_code == 403
    for route in (ROUTE, f"{ROUTE}/{rule}/test", f"{ROUTE}/{rule}/remove"):
        assert server.post(route, {}, **read).status_code == 403
    exported = run("export-events", "--data-dir", server.data_dir).stdout
    assert "alerts wait: the receiver answered 503" in server.output and "in flight" in exported
    for text in (server.output, exported, server.http.get(ROUTE).text, server.http.get("/metrics").text):
        assert "SECRETPATH" not in text and secret.removeprefix("whsec_") not in text


def test_a_silent_receiver_holds_up_neither_events_nor_another_receiver(start_server, start_receiver, monkeypatch):
    monkeypatch.setattr("graph_lineage.alerts.posting.TIMEOUT_SECONDS", 3600)
    server, silent, sound = start_server(**SETTINGS), start_receiver(), start_receiver()
    silent.answer = lambda _: SILENT
    add(server, silent.url)
    add(server, sound.url)
    server.send(failure("first"))
    wait_until(lambda: silent.requests, "an attempt")
    server.send(failure("second"))
    assert sound.wait_for("second") == ["first", "second"]
    wait_until(lambda: metrics(server)["alerts_delivered_total"] == 2, "the count")
    wait_until(lambda: metrics(server)["alerts_waiting"] == 2, "the gauge")
    assert len(silent.requests) == 1
    silent.closing.set()


@pytest.mark.slow
def test_a_flood_is_queued_in_parts_oldest_first(start_server, receiver, monkeypatch):
    monkeypatch.setattr("graph_lineage.alerts.search.MOST_AT_ONCE", 2)
    server = start_server(**SETTINGS)
    add(server, receiver.url)
    server.send(failure(job) for job in "abcde")
    assert receiver.wait_for("e") == list("abcde")


def test_an_attempt_has_a_deadline(start_server, receiver, monkeypatch):
    monkeypatch.setattr("graph_lineage.alerts.posting.TIMEOUT_SECONDS", 0.1)
    server, receiver.answer = start_server(**SETTINGS), lambda _: SILENT
    rule, _ = add(server, receiver.url)
    assert "did not answer in 0.1 s" in server.cli("alerts", "test", rule).stderr


@pytest.mark.slow
def test_an_alert_that_is_refused_lets_the_others_pass_and_is_given_up_after_a_week(
    start_server, receiver, monkeypatch
):
    server, receiver.answer = start_server(**SETTINGS), lambda body: 400 if b"poison" in body else 204
    add(server, receiver.url)
    server.send([failure("poison"), failure("fine")])
    assert receiver.wait_for("fine") == ["fine"]
    monkeypatch.setattr("graph_lineage.alerts.alerting.now", lambda: now() + MAX_AGE)
    wait_for_empty_queues(server)
    wait_until(lambda: metrics(server)["alerts_dropped_total"] >= 1, "the count")


@pytest.mark.slow
def test_retry_after_is_obeyed_until_a_test_succeeds(start_server, receiver):
    server = start_server(**SETTINGS)
    receiver.answer, receiver.extra_headers = lambda _: 429, {"Retry-After": "3000"}
    rule, _ = add(server, receiver.url)
    server.send(failure("held"))
    wait_until(lambda: rules(server)[0]["failures"], "an attempt")
    [(_, stored)] = server.service.alerting.rules()
    assert stored.due > now() + 2000 * 10**6
    receiver.answer = lambda _: 204
    assert server.cli("alerts", "test", rule).exit_code == 0
    assert receiver.wait_for("held") == ["held"]


@pytest.mark.parametrize(
    ("failures", "retry_after", "seconds"), [(1, 0, 1), (2, 0, 2), (9, 0, 256), (10**6, 0, 300), (1, 10**9, 3600)]
)
def test_pauses_double_up_to_five_minutes(failures, retry_after, seconds):
    assert pause_after(failures, retry_after) == seconds
