"""The compose file and the Dockerfile, as far as they can be tried without a Docker engine."""

import json
import os
import re
import shutil
import ssl
import subprocess
import sys

import click
import httpx
import pytest
import trustme
import yaml

from graph_lineage.cli.commands.serve import command as serve
from tests.ops.helpers import log_of, readiness
from tests.support import events as ol
from tests.support.pages import ROOT
from tests.support.servers import WEBHOOK, wait_until

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
SECRETS = {"GRAPH_LINEAGE_NEO4J_PASSWORD": "a-password", "GRAPH_LINEAGE_ADMIN_KEYS": "an-admin-key-of-some-length"}
ADMIN = {"Authorization": f"Bearer {SECRETS['GRAPH_LINEAGE_ADMIN_KEYS']}"}
PUBLIC_NAME = "lineage.example.com"


def test_every_service_is_checked_keeps_its_data_and_stays_on_loopback():
    for name, service in SERVICES.items():
        assert service["healthcheck"]["test"] and (name == "projector" or service["volumes"])
        assert all(re.match(r"(\$\{\w+:-)?127\.0\.0\.1:", port) for port in service.get("ports", ()))


def test_every_variable_is_one_that_serve_reads():
    given = {name for each in ("server", "kafka-consumer", "projector") for name in SERVICES[each]["environment"]}
    given.update(re.findall(r"GRAPH_LINEAGE_\w+", DOCKERFILE))
    assert given <= {it.envvar for it in serve.params if isinstance(it, click.Option)}


def test_the_build_is_given_what_it_copies():
    copied = {name for line in re.findall(r"^COPY (?!--)(.+) \S+$", DOCKERFILE, re.MULTILINE) for name in line.split()}
    assert copied == set(re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert all((ROOT / name).exists() for name in copied)


def health(server):
    """What the image's check and the compose file's complain of."""
    checks = [json.loads(re.search(r" CMD (.+)", DOCKERFILE)[1]), SERVICES["server"]["healthcheck"]["test"][1:]]
    assert {program for program, *_ in checks} == {"python"}
    env = os.environ | {"GRAPH_LINEAGE_PORT": str(server.port)}
    done = [subprocess.run([sys.executable, *it[1:]], env=env, capture_output=True, text=True) for it in checks]
    assert all(it.returncode == bool(it.stderr) for it in done)
    return [it.stderr for it in done]


def test_the_server_runs_with_the_compose_settings_and_passes_both_health_checks(serve_process, neo4j_database):
    written = SERVICES["server"]["environment"].items()
    env = {name: SECRETS.get(name, "") if value.startswith("${") else value for name, value in written}
    server = serve_process(env=env | neo4j_database.environment)
    event = ol.write("load", "b", {"x": "a.x"})
    assert server.post(WEBHOOK, event).status_code == 401
    assert server.post(WEBHOOK, event, **ADMIN).is_success
    wait_until(lambda: not readiness(server), "the server to be ready")
    assert health(server) == ["", ""]
    assert "Invalid HTTP" not in server.output
    server.kill()
    assert all("does not answer" in it for it in health(server))


def test_the_health_checks_pass_with_the_self_signed_certificate_of_the_manual(serve_process, tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("OpenSSL is not installed")
    recipe = re.search(r"^mkdir tls\n.*?(?=^sudo)", (ROOT / "docs/deployment.md").read_text(), re.M | re.S)[0]
    subprocess.run(["sh", "-ec", recipe], cwd=tmp_path, check=True, capture_output=True)
    files = {f"GRAPH_LINEAGE_TLS_{name.upper()}": str(tmp_path / f"tls/{name}.pem") for name in ("cert", "key")}
    server = serve_process(env=files | {"GRAPH_LINEAGE_ADMIN_KEYS": SECRETS["GRAPH_LINEAGE_ADMIN_KEYS"]})
    wait_until(lambda: health(server) == ["", ""], "both checks to pass")
    assert {line["level"].lower() for line in log_of(server)} == {"info"}

    trust = ssl.create_default_context(cafile=tmp_path / "tls/cert.pem")
    with httpx.Client(base_url=server.url.replace("http:", "https:"), verify=trust, trust_env=False) as producer:
        event, named = ol.write("load", "b", {"x": "a.x"}), {"sni_hostname": PUBLIC_NAME}
        assert producer.post(WEBHOOK, json=event, headers=ADMIN, extensions=named).status_code == 201


def test_a_server_that_is_not_ready_fails_only_the_compose_check_over_tls_given_by_flags(serve_process, tmp_path):
    trustme.CA().issue_cert(PUBLIC_NAME).private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "both.pem")
    server = serve_process("--tls-cert", pem, "--tls-key", pem, "--min-free-bytes", 2**62)
    image, compose = health(server)
    assert not image and "/readyz answered 503" in compose and "--min-free-bytes" in compose


@pytest.fixture
def compose_config():
    compose = (
        [shutil.which("docker-compose")] if shutil.which("docker-compose") else [shutil.which("docker"), "compose"]
    )
    if not compose[0] or subprocess.run([*compose, "version"], capture_output=True).returncode:
        pytest.skip("Docker Compose is not installed")
    command = [*compose, "--env-file", os.devnull, "--profile", "*", "config", "--format", "json"]
    return lambda env: subprocess.run(command, cwd=ROOT, env=os.environ | env, capture_output=True, text=True)


def test_compose_takes_the_file_only_with_both_secrets(compose_config):
    assert compose_config(SECRETS).returncode == 0
    for name in SECRETS:
        refused = compose_config(SECRETS | {name: ""})
        assert refused.returncode and name in refused.stderr


def test_compose_gives_every_server_postgresql_only_with_its_password(compose_config):
    def journals(**env):
        services = json.loads(compose_config(SECRETS | env).stdout)["services"].values()
        return {it["environment"]["GRAPH_LINEAGE_JOURNAL"] for it in services if "build" in it}

    assert journals() == {""}
    assert journals(GRAPH_LINEAGE_POSTGRES_PASSWORD="abc") == {"postgresql://lineage:abc@postgres:5432/lineage"}


def test_compose_serves_https_and_other_hosts_only_when_asked(compose_config):
    def server(**env):
        service = json.loads(compose_config(SECRETS | env).stdout)["services"]["server"]
        [port], [mount] = service["ports"], [it for it in service["volumes"] if it["target"] == "/tls"]
        assert mount["read_only"] and port["target"] == 5000
        files = [service["environment"][f"GRAPH_LINEAGE_TLS_{name}"] for name in ("CERT", "KEY")]
        return f"{port['host_ip']}:{port['published']}", mount["source"], files

    assert server() == ("127.0.0.1:5000", "no-tls", ["", ""])
    asked = server(GRAPH_LINEAGE_TLS_DIR="./tls", GRAPH_LINEAGE_PUBLISH="0.0.0.0:443")
    assert asked == ("0.0.0.0:443", str(ROOT / "tls"), ["/tls/cert.pem", "/tls/key.pem"])
