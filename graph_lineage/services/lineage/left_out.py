"""The fields of a dataset that the column lineage of its writes leaves out."""

from collections.abc import Iterable, Mapping

from graph_lineage.graph.read_blind_spots import absent_fields
from graph_lineage.graph.read_lineage import Links
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.mappings import StoredMapping
from graph_lineage.model.time import FOREVER, When, last_instant


def unlisted(view: DatasetView, mappings: Iterable[StoredMapping]) -> set[str]:
    """The keys of the fields that none of these lists. A struct counts by its children, and lists them."""
    catalog = view.catalog
    listed = {view.field(name).key for each in mappings for name in each.targets}
    keys = catalog.names.keys() - listed
    if not catalog.nested:
        return keys
    return {key for key in keys if not catalog.descendants(key) and listed.isdisjoint(catalog.ancestors(key))}


def _reads(mapping: StoredMapping) -> bool:
    """A CREATE TABLE lists every column, and says nothing of where other writes get them from."""
    return mapping.has_inputs


def left_out_fields(
    session: ReadSession, stating: Mapping[DatasetView, list[StoredMapping]], when: When
) -> dict[DatasetView, frozenset[FieldView]]:
    """Those that the dataset has at that time. A rename brings them all.

    With no schema, it has a field that some write reads, or that an event has named since these writes began.
    """
    absent = absent_fields(session, stating, when)
    found = {
        view: [view.field(key) for key in unlisted(view, filter(_reads, mappings)) - absent[view].keys]
        for view, mappings in stating.items()
        if not any(each.renamed_from for each in mappings)
    }
    unsure = [field for view, fields in found.items() if absent[view].since == FOREVER for field in fields]
    seen = session.describer.load_seen(unsure)
    began = {view: min(each.runs.first_started for each in stating[view]) for view in found}
    old = [field for field in unsure if seen[field].last < began[field.dataset]]
    readers = Links(session, when).of_fields((node for field in old for node in field.node_ids), backward=False)
    lacking = {field for field in old if not any(readers[node] for node in field.node_ids)}
    lacking.update(field for field in unsure if seen[field].first > last_instant(when))
    return {view: frozenset(fields).difference(lacking) for view, fields in found.items()}
