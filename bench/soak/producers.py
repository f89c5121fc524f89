"""Producers that, like real ones, never send an event again once it is acknowledged."""

import threading
import time
from collections import Counter
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import orjson

from bench.soak.workload import endless_events, mark_of, marks_in_graph


class Producers:
    """A context manager that can be entered again. Events go to the servers in turn, as through a load balancer."""

    def __init__(self, urls, seed=1, threads=4, rate=None, heartbeats=1):
        self._urls = urls
        self.rate = rate
        """Acknowledged events a second, on average since it was entered. Without one, as many as can be."""
        self._events = enumerate(endless_events(seed, heartbeats))
        self._lock, self._stop = threading.Lock(), threading.Event()
        self._thread_count = threads
        self.acknowledged = []
        """The mark of each event that was answered with 201."""
        self.outcomes = Counter()
        """By status, or `cut` when the connection failed."""

    def __enter__(self):
        self._stop.clear()
        self._began, self._earlier = time.monotonic(), len(self.acknowledged)
        self._threads = [threading.Thread(target=self._produce, daemon=True) for _ in range(self._thread_count)]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()
        self.achieved_rate = (len(self.acknowledged) - self._earlier) / (time.monotonic() - self._began)

    def lost(self, client):
        return set(filter(None, self.acknowledged)) - marks_in_graph(client)

    def make_up_for_outages(self, seconds=30):
        """Goes on until the average rate is reached again, if that happens soon."""
        deadline = time.monotonic() + seconds
        while self._lead() < -0.2 and time.monotonic() < deadline:
            time.sleep(0.1)

    def _lead(self):
        """By how many seconds the acknowledgements are ahead of the rate."""
        return (len(self.acknowledged) - self._earlier) / self.rate - (time.monotonic() - self._began)

    def _produce(self):
        # httpx would take more processor time than the servers do.
        connections = [HTTPConnection(urlsplit(url).netloc, timeout=120) for url in self._urls]
        while not self._stop.is_set():
            if self.rate and (lead := self._lead()) > 0:
                time.sleep(max(lead, 0.02))
                continue
            with self._lock:
                number, event = next(self._events)
            outcome = _send(connections[number % len(connections)], event)
            with self._lock:
                self.outcomes[outcome] += 1
                if outcome == 201:
                    self.acknowledged.append(mark_of(event))
            if outcome != 201:
                time.sleep(0.02)
        for connection in connections:
            connection.close()


def _send(connection, event):
    try:
        connection.request("POST", "/api/v1/lineage", orjson.dumps(event), {"Content-Type": "application/json"})
        response = connection.getresponse()
        response.read()
    except (OSError, HTTPException):
        connection.close()
        return "cut"
    lacks_advice = response.status == 503 and "Retry-After" not in response.headers
    return "503 without Retry-After" if lacks_advice else response.status
