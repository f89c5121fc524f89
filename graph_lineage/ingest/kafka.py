"""Consumes OpenLineage's Kafka transport. An offset is committed only after the journal has its message."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Self

from graph_lineage.ingest.intake import Intake
from graph_lineage.ingest.kafka_settings import KafkaSettings
from graph_lineage.ingest.metrics import Metrics
from graph_lineage.ingest.unreadable import check_message, envelope
from graph_lineage.journal.store import NewEvent
from graph_lineage.model.errors import BadInput, LineageError, Unavailable

if TYPE_CHECKING:
    from confluent_kafka import Consumer, KafkaError, Message

_log = logging.getLogger(__name__)

_MOST_MESSAGES = 500
_POLL_SECONDS = 0.1
_RETRY_SECONDS = 1.0

Accept = Callable[[Sequence[NewEvent]], Future[None]]


class KafkaFeed:
    """A context manager: a member of the consumer group, on a thread of its own."""

    def __init__(
        self, settings: KafkaSettings, instance: str, intake: Intake, accept: Accept, metrics: Metrics
    ) -> None:
        self._settings, self._instance, self._intake, self._accept = settings, instance, intake, accept
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="kafka", daemon=True)
        self._paused = False
        self._reported: set[int] = set()
        self._partitions = 0
        self._errors = metrics.counter("kafka_errors", "Errors of the Kafka client, such as a broker out of reach.")
        metrics.watch("kafka_partitions", "Kafka partitions that this server holds.", lambda: self._partitions)

    def __enter__(self) -> Self:
        self._consumer = self._join()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.leave()
        self._thread.join(15)

    def leave(self) -> None:
        """Finish the batch under way, and hand the partitions to the rest of the group."""
        self._stopping.set()

    def _join(self) -> "Consumer":
        try:
            from confluent_kafka import Consumer, KafkaException
        except ImportError:
            raise LineageError(
                "--kafka needs the `kafka` extra: `uv sync --extra kafka`, or `pip install '.[kafka]'`"
            ) from None
        config: dict[str, Any] = {"log_level": 3, **self._settings.client_config(self._instance)}
        try:
            consumer = Consumer({**config, "error_cb": self._report, "logger": logging.getLogger("kafka")})
            consumer.subscribe(list(self._settings.topics))
        except KafkaException as error:
            raise BadInput(f"Kafka's client refused its settings: {error.args[0].str()}") from None
        return consumer

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._consume()
            except Exception:
                # A new member starts from the committed offsets, so nothing that was held is skipped.
                self._errors.inc()
                _log.exception("the Kafka consumer failed, and joins its group again")
                if not self._rejoin():
                    return
        self._consumer.close()

    def _rejoin(self) -> bool:
        """Tries until it has a new consumer. False if the server stops first, which leaves none to close."""
        try:
            self._consumer.close()
        except Exception:
            _log.exception("the failed Kafka consumer could not leave its group")
        self._partitions = 0
        while not self._stopping.wait(_RETRY_SECONDS):
            try:
                self._consumer = self._join()
                return True
            except Exception as error:  # such as a certificate file that is being replaced
                self._errors.inc()
                _log.warning("the Kafka consumer cannot join its group yet: %s", error)
        return False

    def _consume(self) -> None:
        stored: dict[tuple[str, int], int] = {}
        while not self._stopping.is_set():
            if self._paused:
                self._consumer.resume(self._consumer.assignment())
                self._paused = False
            messages = self._poll(_POLL_SECONDS)
            if messages and self._store(messages):
                stored |= {(it.topic() or "", it.partition() or 0): (it.offset() or 0) + 1 for it in messages}
            if stored and self._commit(stored):
                stored.clear()

    def _poll(self, seconds: float) -> list["Message"]:
        messages = []
        for message in self._consumer.consume(_MOST_MESSAGES, seconds):
            if error := message.error():
                self._report(error)
            else:
                messages.append(message)
        if (held := len(self._consumer.assignment())) != self._partitions:
            _log.info("holding %d Kafka partitions", held)
            self._partitions = held
            self._reported.clear()
            self._paused = True  # a partition that was taken away while paused comes back paused
        return messages

    def _store(self, messages: list["Message"]) -> bool:
        """While the journal refuses, hold the messages and go on polling, paused, so as to stay in the group."""
        events = self._events(messages)
        while True:
            try:
                self._accept(events).result()
                return True
            except Unavailable:
                if self._stopping.is_set():
                    return False
            self._paused = True
            self._consumer.pause(self._consumer.assignment())
            late = self._poll(_RETRY_SECONDS)  # from partitions assigned since the pause
            messages += late
            events += self._events(late)

    def _events(self, messages: list["Message"]) -> list[NewEvent]:
        events = []
        for message in messages:
            if (body := message.value()) is None:  # a tombstone of a compacted topic
                continue
            try:
                event = check_message(body, self._intake)
            except Exception:
                origin = f"Kafka topic {message.topic()}, partition {message.partition()}, offset {message.offset()}"
                event = envelope(body, origin)
            events.append(event._replace(sender=f"kafka:{message.topic()}"))
        return events

    def _commit(self, next_offsets: dict[tuple[str, int], int]) -> bool:
        """Whoever took a partition over reads some of its messages again, which adds nothing to the graph."""
        from confluent_kafka import KafkaException, TopicPartition

        held = {(each.topic, each.partition) for each in self._consumer.assignment()}
        try:
            if offsets := [TopicPartition(*where, offset) for where, offset in next_offsets.items() if where in held]:
                self._consumer.commit(offsets=offsets, asynchronous=False)
        except KafkaException as error:  # usual during a rebalance
            _log.debug("Kafka offsets are not committed yet: %s", error.args[0].str())
            return False
        return True

    def _report(self, error: "KafkaError") -> None:
        if error.fatal():
            raise Unavailable(error.str())
        self._errors.inc()
        if error.code() not in self._reported:
            self._reported.add(error.code())
            _log.warning("Kafka: %s", error.str())
