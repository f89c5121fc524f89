"""A server's peak memory under floods of legal requests, each against a new server. Needs Linux.

Exits with 1 if a flood takes it past the limit, or closes the webhook to a small event.
"""

import gzip
import http.client
import itertools
import json
import re
import socket
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import click
import psutil

from bench.soak.workload import endless_events
from graph_lineage.local_neo4j import LocalNeo4j
from tests.support import events as ol
from tests.support.servers import WEBHOOK, ServerProcess

MB = 2**20
LIMIT_MB = 600
BATCH = f"{WEBHOOK}/batch"


def batch(size, seed=1):
    """Ordinary events. The emoji would make Python take four bytes for each character of the whole."""
    texts, events = [json.dumps(ol.define("📈"), ensure_ascii=False).encode()], endless_events(seed)
    while size > 0:
        texts.append(json.dumps(next(events)).encode())
        size -= len(texts[-1]) + 1
    return b"[" + b",".join(texts) + b"]"


def post(port, path, body, chunked=False):
    headers = {"Content-Type": "application/json"}
    pieces = (body[at : at + MB] for at in range(0, len(body), MB))
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=300)) as connection:
            connection.request("POST", path, pieces if chunked else body, headers)
            return connection.getresponse().status
    except (OSError, http.client.HTTPException):
        return "cut"


def hold(port, start):
    """Sends part of a request, and waits for the server to give up."""
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 40) as connection:
        connection.sendall(start)
        connection.recv(1)
        return "closed"
    return "cut"


def floods():
    large = batch(120 * MB)
    yield "3 batches of 120 MB", post, [(BATCH, large)] * 3
    yield "the same, chunked", post, [(BATCH, large, True)] * 3
    yield "the same, gzip", post, [(BATCH, gzip.compress(large, 1))] * 3
    yield "200 batches of 4 MB", post, [(BATCH, batch(4 * MB))] * 200
    yield "900 batches of 400 kB, gzip", post, [(BATCH, gzip.compress(batch(400_000)))] * 900
    query = json.dumps({"query": "{ jobs { next } }", "variables": {"unused": [{}] * 250_000}}).encode()
    yield "900 GraphQL bodies of 1 MB", post, [("/graphql", query)] * 900
    head = (
        f"POST {WEBHOOK} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {MB}\r\n\r\n"
    )
    yield "1,030 half-sent events of 1 MB", hold, [(head.encode() + b" " * (MB - 1),)] * 1030


def peak_mb(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


def measure(server, send, requests):
    small, probes = (json.dumps(ol.run_event("probe", at=at)).encode() for at in itertools.count()), Counter()
    with ThreadPoolExecutor(len(requests)) as threads:
        sent = [threads.submit(send, server.port, *request) for request in requests]
        while not probes or wait(sent, 0.2).not_done:
            probes[post(server.port, WEBHOOK, next(small))] += 1
    time.sleep(3)  # The projection has begun on what was accepted.
    workers = sum(peak_mb(child.pid) for child in psutil.Process(server.process.pid).children(recursive=True))
    return peak_mb(server.process.pid), workers, Counter(it.result() for it in sent), probes


@click.command()
@click.option("--embedded", is_flag=True, help="Use the embedded engine, whose own memory then counts.")
@click.option("--only", default="", help="Run the floods whose names hold this.")
def main(embedded, only):
    failed = False
    with ExitStack() as running:
        folder, env = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="floods-"))), {}
        if not embedded:
            neo4j = running.enter_context(LocalNeo4j(folder / "neo4j", java_options=("-XX:TieredStopAtLevel=1",)))
            env = {"GRAPH_LINEAGE_NEO4J": neo4j.uri, "GRAPH_LINEAGE_NEO4J_PASSWORD": neo4j.password}
        print("| Flood | Server, MB | Its workers, MB | Answers | Small events meanwhile |\n|---|---|---|---|---|")
        for number, (name, send, requests) in enumerate(each for each in floods() if only in each[0]):
            with ServerProcess(folder / str(number), "--read-wait", 5, env=env) as server:
                own, workers, answers, probes = measure(server, send, requests)
            counts = (", ".join(f"{n} × {what}" for what, n in each.most_common()) for each in (answers, probes))  # noqa: RUF001
            print(f"| {name} | {own} | {workers} | {' | '.join(counts)} |", flush=True)
            failed |= own + workers >= LIMIT_MB or set(probes) != {201}
    sys.exit(failed)


if __name__ == "__main__":
    main()
