"""Runs every fault under load, then checks that nothing acknowledged was lost. Needs Linux and Java.

The soak exits with 1 unless GraphQL finds every acknowledged run event, nothing is set aside, `verify` finds no
difference, and the rate holds on average, outages included.
"""

import json
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click

from bench.soak.faults import Faults, eventually
from bench.soak.forked import ForkedServer
from bench.soak.producers import Producers
from graph_lineage.local_neo4j import LocalNeo4j
from tests.ops.helpers import readiness, run
from tests.support.postgres import LocalPostgres

BACKLOG_LIMIT = 2000
RATE_WHILE_REFILLING = 20
HEADROOM = 1.04


@click.command()
@click.option("--journal", type=click.Choice(["sqlite", "postgres"]), default="sqlite", show_default=True)
@click.option("--kills", default=100, show_default=True, help="How many times a server gets SIGKILL at random.")
@click.option("--servers", "server_count", default=2, show_default=True)
@click.option("--rate", default=500, show_default=True, help="Events a second that must be acknowledged, on average.")
@click.option("--heartbeats", default=6, show_default=True, help="RUNNING events in each run.")
@click.option("--refills/--no-refills", default=True, show_default=True, help="First restore Neo4j, and wipe it.")
@click.option("--seed", default=1, show_default=True)
@click.option("--folder", type=click.Path(path_type=Path), help="Work here, and keep the logs and data afterwards.")
def main(journal, kills, server_count, rate, heartbeats, refills, seed, folder):
    began, chance = time.monotonic(), random.Random(seed)
    with ExitStack() as running:
        folder = folder or Path(running.enter_context(tempfile.TemporaryDirectory(prefix="soak-")))
        neo4j = running.enter_context(LocalNeo4j(folder / "neo4j", java_options=("-XX:TieredStopAtLevel=1",)))
        env = {"GRAPH_LINEAGE_NEO4J": neo4j.uri, "GRAPH_LINEAGE_NEO4J_PASSWORD": neo4j.password}
        postgres = running.enter_context(LocalPostgres()) if journal == "postgres" else None
        env |= {"GRAPH_LINEAGE_JOURNAL": postgres.uri} if postgres else {}
        servers = [running.enter_context(ForkedServer(folder / f"server-{it}", env=env)) for it in range(server_count)]
        faults = Faults(servers, neo4j, postgres, chance, BACKLOG_LIMIT)
        producers = Producers([server.url for server in servers], seed, threads=16, heartbeats=heartbeats)
        # A refill repeats every event so far, and would hide one that was skipped. So refills come first.
        rounds = [["restart_neo4j", "restore_older_neo4j"], ["wipe_neo4j"]] * refills
        rounds.append(_main_round(kills, bool(postgres), chance))
        checks = []
        for names in rounds:
            producers.rate = rate * HEADROOM if names is rounds[-1] else RATE_WHILE_REFILLING
            with producers:
                for name in names:
                    getattr(faults, name)()
                    click.echo(f"{time.monotonic() - began:6.0f} s  {name:20} {dict(producers.outcomes)}", err=True)
                producers.make_up_for_outages()
            checks.append({"events_a_second": round(producers.achieved_rate), **_check(faults, producers, env)})
            click.echo(checks[-1], err=True)
    passed = (
        all(not check["lost"] and not check["set_aside"] and check["equals_a_clean_replay"] for check in checks)
        and checks[-1]["events_a_second"] >= rate
        and set(producers.outcomes) <= {201, 503, "cut"}
        and set(faults.fuzzed) == {201, 400}
    )
    report = {
        "passed": passed,
        "journal": journal,
        "neo4j": neo4j.release.version,
        "faults": Counter(name for names in rounds for name in names),
        "answers": producers.outcomes,
        "answers_to_fuzzing": faults.fuzzed,
        "slowest_seconds": {what: round(seconds, 2) for what, seconds in faults.slowest.items()},
        "checks": checks,
        "seconds": round(time.monotonic() - began),
    }
    click.echo(json.dumps(report, indent=2))
    sys.exit(0 if passed else 1)


def _main_round(kills, is_shared, chance):
    names = ["kill_server"] * kills + ["kill_neo4j", "freeze_neo4j", "stop_server", "fuzz"]
    if is_shared:
        names += ["restart_postgres", "kill_postgres", "freeze_postgres", "freeze_projector", "delete_folder"]
    else:
        names += ["fill_disk", "second_server"]
    chance.shuffle(names)
    return names


def _check(faults, producers, env):
    servers, began = faults.servers, time.monotonic()
    one_per_journal = servers[: 1 if faults.postgres else None]
    pending = sum(server.status()["pendingEvents"] for server in one_per_journal)
    eventually(lambda: not any(readiness(it) or it.status()["pendingEvents"] for it in servers), "the projection")
    caught_up = time.monotonic()
    # An event on which several kills fell has its last try 30 s after the last of them.
    while any(it.status()["failedEvents"] for it in one_per_journal) and time.monotonic() < began + 45:
        time.sleep(1)
    others = [] if faults.postgres else [f"--other-data-dir={server.data_dir}" for server in servers[1:]]
    with ThreadPoolExecutor(1) as beside:
        lost = beside.submit(producers.lost, servers[0])
        verified = run("verify", "--data-dir", servers[0].data_dir, *others, env=env)
    return {
        "acknowledged": len(producers.acknowledged),
        "lost": len(lost.result()),
        "set_aside": [it["reason"] for server in one_per_journal for it in _set_aside(server)],
        "equals_a_clean_replay": verified.exit_code == 0,
        "verify": verified.output.strip(),
        "pending_when_the_load_ended": pending,
        "seconds_to_catch_up": round(caught_up - began),
        "seconds_to_check": round(time.monotonic() - caught_up),
    }


def _set_aside(server):
    return json.loads(server.cli("set-aside", "list", "--format=json").stdout)


if __name__ == "__main__":
    main()
