"""Managing rules: the list of hosts, bad input, and who can see a secret."""

import re

import pytest
from standardwebhooks import Webhook

from graph_lineage.alerts.signatures import new_secret
from graph_lineage.alerts.targets import allowed_target
from graph_lineage.model.errors import BadInput
from tests.alerts.support import SETTINGS, add, failure, rules
from tests.ops.helpers import metrics, run
from tests.support import events as ol
from tests.support.servers import wait_until

HOSTS = ("hooks.example.com", "*.corp.example", "pager.example:8443", "[::1]")


@pytest.mark.parametrize(
    "url",
    [
        "https://hooks.example.com/a?b",
        "http://HOOKS.example.com:81",
        "https://user:password@a.b.corp.example/",
        "https://pager.example:8443/",
        "http://[::1]:9/",
    ],
)
def test_a_listed_host_is_allowed(url):
    assert allowed_target(url, HOSTS).host


@pytest.mark.parametrize(
    "url",
    [
        "https://hooks.example.com.other.example/SECRET",
        "https://hooks.example.com@other.example/SECRET",
        "https://hooks.example.com\\@other.example/SECRET",
        "https://other.example/hooks.example.com/SECRET",
        "https://other.example#@hooks.example.com/SECRET",
        "https://xhooks.example.com/SECRET",
        "https://corp.example/SECRET",
        "https://notcorp.example/SECRET",
        "https://pager.example/SECRET",
        "https://hooks.example.com:99999/SECRET",
        "https://hooks.example.com/SECRET\r\nHost: other.example",
        "https://xn--/SECRET",
        "ftp://hooks.example.com/SECRET",
        "hooks.example.com/SECRET",
        "https://hooks.example.com/SECRET" + "x" * 2000,
    ],
    ids=lambda url: url[:60],
)
def test_any_other_is_refused_without_quoting_its_path(url):
    with pytest.raises(BadInput) as refusal:
        allowed_target(url, HOSTS)
    assert "SECRET" not in str(refusal.value)


def test_no_host_is_allowed_by_default(embedded_server, receiver):
    done = embedded_server.cli("alerts", "add", receiver.url, "--kind", "all")
    assert done.exit_code == 1 and "is not among the server's --alert-hosts" in done.stderr
    assert rules(embedded_server) == []


def test_a_rule_is_added_tested_listed_and_removed(start_server, receiver):
    server, secret = start_server(**SETTINGS), new_secret()
    for flags, complaint in {
        ("--kind", "BROKEN"): "some of ",
        ("--kind", "all", "--upstream"): "need a dataset",
        ("--kind", "all", "--dataset", "nowhere"): "no dataset is named nowhere",
        ("--kind", "all", "--tag", "pii="): "KEY=VALUE",
        ("--kind", "all", "--role", ""): "scope.role",
        ("--kind", "all", "--secret", "hunter2"): "whsec_",
        ("--kind", "all", "--slack", "--secret", secret): "not signed",
    }.items():
        assert complaint in server.cli("alerts", "add", receiver.url, *flags).stderr

    rule, shown = add(server, f"{receiver.url}/path", "--tag", "pii", "--secret", secret, kind="run-failed,OVERDUE")
    assert shown is None
    assert add(server, f"{receiver.url}/path", "--tag", "pii", kind="OVERDUE,RUN_FAILED") == (rule, None)
    described = {"id": rule, "kinds": ["OVERDUE", "RUN_FAILED"], "scope": {"tag": "pii"}, "format": "json"}
    assert rules(server) == [described | {"target": receiver.url, "waiting": 0, "failures": 0, "problem": None}]
    assert "tag=pii" in server.cli("alerts", "list").stdout

    assert server.cli("alerts", "test", rule).exit_code == 0
    assert Webhook(secret).verify(receiver.requests[0].body, receiver.requests[0].headers)["kind"] == "TEST"
    receiver.answer = lambda _: 404
    assert "the receiver answered 404" in server.cli("alerts", "test", rule).stderr

    assert server.cli("alerts", "remove", rule).exit_code == 0
    assert rules(server) == []
    assert "no such alert rule" in server.cli("alerts", "remove", rule).stderr


def test_a_name_that_no_event_has_given_is_accepted_with_a_warning(start_server, receiver):
    server = start_server(**SETTINGS)
    server.send(ol.define("t", fields=["x"], tags=[ol.tag("PII", field="x"), *ol.grant("analyst")]))

    def warned_of(*flags):
        done = server.cli("alerts", "add", receiver.url, "--kind", "all", *flags)
        assert done.exit_code == 0
        return re.findall(r"Warning: no event has named the rule's (\w+)", done.stderr)

    assert warned_of("--namespace", ol.NAMESPACE, "--tag", "pii=true", "--role", "analyst") == []
    assert warned_of("--dataset", "t", "--tag", "pii") == []
    assert warned_of("--namespace", "bd", "--tag", "pi", "--role", "anlyst") == ["namespace", "tag", "role"]
    asked = {"kinds": ["ALL"], "url": receiver.url, "scope": {"namespace": ol.NAMESPACE, "dataset": "later"}}
    answer = server.http.post("/api/v1/admin/alerts", json=asked).json()
    assert answer["warnings"] == ["no event has named the rule's dataset, so it matches nothing yet"]
    assert len(rules(server)) == 4


def test_a_redirect_is_not_followed(start_server, receiver, start_receiver):
    server, elsewhere = start_server(**SETTINGS), start_receiver()
    receiver.answer, receiver.extra_headers = lambda _: 307, {"Location": elsewhere.url}
    rule, _ = add(server, receiver.url)
    assert "307, and redirects are not followed" in server.cli("alerts", "test", rule).stderr
    assert elsewhere.requests == []


def test_a_host_taken_off_the_list_gets_nothing_until_it_is_back(start_server, receiver, tmp_path):
    server = start_server(**SETTINGS, data_dir=tmp_path / "data")
    rule, _ = add(server, receiver.url)
    server.stop()
    server = start_server(**SETTINGS | {"alert_hosts": ()}, data_dir=tmp_path / "data")
    server.send(failure("held"))
    assert "--alert-hosts" in wait_until(lambda: rules(server)[0]["problem"], "an attempt")
    wait_until(lambda: metrics(server)["alert_receivers_failing"] == 1, "the metric")
    assert server.cli("alerts", "test", rule).exit_code == 1
    assert receiver.requests == []
    server.stop()
    start_server(**SETTINGS, data_dir=tmp_path / "data")
    assert receiver.wait_for("held") == ["held"]


def test_with_no_rule_nothing_is_read_or_stored(start_server, monkeypatch):
    searches = []
    monkeypatch.setattr("graph_lineage.alerts.search.Search.run", lambda *given: searches.append(given))
    server = start_server(**SETTINGS)
    server.send(failure("unwatched"))
    assert rules(server) == []
    with server.service.journal.reading() as execute:
        assert not server.service.journal.has_table(execute, "alert_rules")
    assert searches == []


@pytest.mark.parametrize("flag", ["--alert-hosts=https://hooks.example.com", "--alert-hosts=*", "--public-url=a|b"])
def test_a_bad_setting_is_refused(flag):
    assert "write " in run("serve", flag, "--demo", "--role=query").stderr
