"""What one write transaction has loaded and changed."""

from collections.abc import Callable, Iterable, Sequence
from typing import Generic, Protocol, TypeVar

from graph_lineage.graph.documents import DocumentCache, Documents
from graph_lineage.graph.engine import Execute
from graph_lineage.graph.packing import pack, unpack
from graph_lineage.model.lineage import Lineage, LineageOutline
from graph_lineage.model.memo import Memo
from graph_lineage.model.records import DatasetRecord, JobRecord, SourceRecord

_BYTES_IN_MEMORY_PER_BYTE = 6


class _Encodable(Protocol):
    def encode(self) -> bytes: ...


Record = TypeVar("Record", bound=_Encodable)


class WriterMemory:
    """What the writer keeps between transactions. It holds only while nobody else has written."""

    def __init__(self) -> None:
        self.token = ""
        self.datasets: Memo[str, DatasetRecord] = Memo(16_000_000)
        self.jobs: Memo[str, JobRecord] = Memo(4_000_000)
        self.sources: Memo[str, SourceRecord] = Memo(2_000_000)
        self.stored_documents: Memo[str, bool] = Memo(30_000)
        self.documents: DocumentCache = Memo(8_000_000)


class Records(Generic[Record]):
    def __init__(
        self, run: Execute, statement: str, decode: Callable[[bytes], Record], memory: Memo[str, Record]
    ) -> None:
        self._run = run
        self._statement = statement
        self._decode = decode
        self._memory = memory
        self.loaded: dict[str, Record] = {}
        self._absent: set[str] = set()
        self.new: set[str] = set()
        self.changed: set[str] = set()

    def __getitem__(self, record_id: str) -> Record:
        return self.loaded[record_id]

    def load(self, ids: Iterable[str]) -> dict[str, Record]:
        wanted = list(ids)
        missing = set()
        for record_id in wanted:
            if record_id not in self.loaded and record_id not in self._absent:
                if (remembered := self._memory.get(record_id)) is None:
                    missing.add(record_id)
                else:
                    self.loaded[record_id] = remembered
        for record_id, packed in self._run(self._statement, ids=list(missing)):
            content = unpack(packed)
            self.loaded[record_id] = self._decode(content)
            self._remember(record_id, content)
        self._absent.update(missing.difference(self.loaded))
        return {record_id: self.loaded[record_id] for record_id in wanted if record_id in self.loaded}

    def to_change(self, record_id: str, blank: Callable[[], Record]) -> Record:
        """The record, which must have been asked for with `load`, or a new one."""
        self.changed.add(record_id)
        if record_id not in self.loaded:
            self.loaded[record_id] = blank()
            self.new.add(record_id)
        return self.loaded[record_id]

    def packed(self, record_id: str) -> bytes:
        content = self.loaded[record_id].encode()
        self._remember(record_id, content)
        return pack(content)

    def updates(self) -> Sequence[dict[str, object]]:
        return [{"id": each, "record": self.packed(each)} for each in self.changed - self.new]

    def _remember(self, record_id: str, content: bytes) -> None:
        self._memory.put(record_id, self.loaded[record_id], 1500 + _BYTES_IN_MEMORY_PER_BYTE * len(content))


def decode_outline(content: bytes) -> LineageOutline:
    return LineageOutline.of(Lineage.decode(content))


class Workspace:
    def __init__(self, run: Execute, memory: WriterMemory, *, grouped: bool) -> None:
        self.run = run
        self.grouped = grouped
        """Whether the engine takes the grouped statements of `drawing`."""
        self.datasets = Records(run, "read/datasets", DatasetRecord.decode, memory.datasets)
        self.jobs = Records(run, "read/jobs", JobRecord.decode, memory.jobs)
        self.sources = Records(run, "read/sources", SourceRecord.decode, memory.sources)
        self.documents = Documents(memory.documents, run)
        self.stored_documents = memory.stored_documents
        self.readers_changed: set[str] = set()
        self.outlines: dict[str, LineageOutline] = {}

    def outline(self, lineage_id: str) -> LineageOutline:
        return self.outlines.get(lineage_id) or self.documents.one(lineage_id, decode_outline)
