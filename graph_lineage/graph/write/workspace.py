"""What one write transaction has read, and what it is going to write."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

from graph_lineage.graph.engine import Execute
from graph_lineage.graph.write.run_store import RunStore
from graph_lineage.graph.write.stores import ClaimStore, DocumentStore
from graph_lineage.graph.write.timeline import PageRow
from graph_lineage.graph.write.timeline_store import TimelineStore
from graph_lineage.model.claims import DatasetClaims
from graph_lineage.model.fields import field_key
from graph_lineage.model.lineage import Lineage, LineageOutline
from graph_lineage.model.names import field_id
from graph_lineage.model.schema import Schema
from graph_lineage.model.timelines import Statement
from graph_lineage.model.validity.descriptions import Described
from graph_lineage.util.memo import Memo

_ORDER = """
    save_datasets save_jobs save_sources create_fields update_fields touch_fields
    create_facets create_schemas merge_owners merge_tags merge_properties merge_states merge_roles
    merge_assertions merge_run_tags
    create_mappings update_mappings update_definitions create_runs update_runs

    unlink unlink_runs unlink_parts unlink_hosts unlink_distinct
    link_parts link_columns link_hosts link_aliases link_distinct move_field_aliases link_field_aliases
    link_dataset_facets link_job_facets link_run_facets link_mapping_facets link_dataset_owners link_job_owners
    link_job_parents link_job_inputs link_job_outputs link_declarations link_references
    link_run_parents link_run_children link_inputs link_outputs
    measure_inputs measure_outputs set_input_partitions set_output_partitions
    create_applications update_applications create_reports create_results update_results link_run_tags

    extend_stream_feeds delete_edges move_edges delete_intervals
    create_in_force create_has_schema create_dataset_states create_source_states
    create_dataset_tags create_field_tags create_job_tags create_field_properties create_dataset_properties
    create_grants create_sees create_saw delete_grant_events create_grant_events
    create_flows create_keys create_feeds create_stream_feeds create_renames

    delete_runs delete_mappings delete_unused_facets delete_unused_assertions delete_unused_run_tags delete_unused
""".split()  # noqa: SIM905
"""The statements under `write/` that take queued rows: nodes, links, intervals, and then what nothing uses any more."""
_ITEMS_IN_A_ROW = 500


class WriterMemory:
    """What the writer keeps between transactions. It holds only while nobody else has written."""

    def __init__(self) -> None:
        self.token = ""
        self.claims: Memo[str, str] = Memo(32_000_000)
        self.runs: Memo[str, str] = Memo(3_000_000)
        """Their claims are kept apart, since most are never read again and would push out the others."""
        self.last_pages: Memo[str, PageRow] = Memo(20_000_000)
        self.stored_documents: Memo[str, bool] = Memo(30_000)
        self.documents: Memo[tuple[str, object], Any] = Memo(8_000_000)


def decode_outline(content: bytes) -> LineageOutline:
    return LineageOutline.of(Lineage.decode(content))


class Workspace:
    def __init__(self, execute: Execute, memory: WriterMemory) -> None:
        self.execute = execute
        self.claims = ClaimStore(execute, memory.claims)
        self.documents = DocumentStore(execute, memory.documents, memory.stored_documents)
        self.runs = RunStore(execute, memory.runs, self.documents)
        self.timelines = TimelineStore(execute, memory.last_pages, partial(_extended_schema, self.documents))
        self.outlines: dict[str, LineageOutline] = {}
        self.touched: set[str] = set()
        """The dataset names whose times or runs this write may have changed. Materialized views follow these two."""
        self.changed: set[str] = set()
        """Those whose names, fields or intervals it has changed."""
        self._rows: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
        self._field_ids: dict[tuple[str, str], str] = {}
        self._queued_once: set[tuple[str, str]] = set()

    def queue(self, statement: str, **row: Any) -> None:
        self._rows[statement].append(row)

    def queue_alike(self, statement: str, items: Sequence[dict[str, Any]], **shared: Any) -> None:
        """Rows with a list of `items`, so that what they share is sent, parsed and looked up once."""
        for start in range(0, len(items), _ITEMS_IN_A_ROW):
            self.queue(statement, items=items[start : start + _ITEMS_IN_A_ROW], **shared)

    def queue_once(self, statement: str, node_id: str, **row: Any) -> None:
        if (statement, node_id) not in self._queued_once:
            self._queued_once.add((statement, node_id))
            self.queue(statement, id=node_id, **row)

    def flush(self) -> None:
        for statement in sorted(self._rows, key=_ORDER.index):
            self.execute(f"write/{statement}", rows=self._rows.pop(statement))
        self.claims.save()
        self.runs.save()
        self.timelines.save()

    def stamp(self, version: int) -> None:
        rows = [
            {"id": each, "version": version, "changed": version if each in self.changed else 0}
            for each in self.touched | self.changed
        ]
        self.execute("write/stamp_datasets", rows=rows)

    def dataset(self, dataset_id: str) -> DatasetClaims:
        return self.claims.get(dataset_id, DatasetClaims)

    def group_of(self, dataset_id: str) -> str:
        """The owner of the dataset's timelines."""
        return self.dataset(dataset_id).group or dataset_id

    def field_id(self, dataset_id: str, spelling: str) -> str:
        key = (dataset_id, field_key(spelling, self.dataset(dataset_id).case_collisions))
        return self._field_ids.get(key) or self._field_ids.setdefault(key, field_id(*key))

    def outline(self, lineage_id: str) -> LineageOutline:
        return self.outlines.get(lineage_id) or self.documents.get(lineage_id, decode_outline)


def _extended_schema(documents: DocumentStore, state: Described, listed: Statement) -> str:
    whole, part = (documents.get(each.content, Schema.decode) for each in (state, listed))
    if not state.defined and not whole.missing_from(part):
        return listed.content
    name = "" if listed.dataset == state.dataset else listed.dataset
    added = tuple(column._replace(dataset=name) for column in part.missing_from(whole))
    return documents.add(Schema(whole.columns + added).encode()) if added else state.content
