"""One entry of the feed of changes."""

from dataclasses import dataclass
from enum import Enum

from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.names import identity


class ChangeKind(Enum):
    FIELD_ADDED = "FIELD_ADDED"
    FIELD_REMOVED = "FIELD_REMOVED"
    TYPE_CHANGED = "TYPE_CHANGED"
    LINEAGE_CHANGED = "LINEAGE_CHANGED"
    SQL_CHANGED = "SQL_CHANGED"
    DATASET_DROPPED = "DATASET_DROPPED"
    SOURCE_DETACHED = "SOURCE_DETACHED"
    RUN_FAILED = "RUN_FAILED"
    ASSERTION_FAILED = "ASSERTION_FAILED"
    VOLUME_CHANGED = "VOLUME_CHANGED"
    OVERDUE = "OVERDUE"
    GRANT_CHANGED = "GRANT_CHANGED"
    EXPOSURE_OPENED = "EXPOSURE_OPENED"
    EXPOSURE_CLOSED = "EXPOSURE_CLOSED"


CONDITIONS = frozenset(
    {
        ChangeKind.DATASET_DROPPED,
        ChangeKind.SOURCE_DETACHED,
        ChangeKind.RUN_FAILED,
        ChangeKind.ASSERTION_FAILED,
        ChangeKind.VOLUME_CHANGED,
        ChangeKind.OVERDUE,
    }
)
"""The kinds that last until they are put right."""


@dataclass(frozen=True, slots=True)
class Change:
    """As it was known at the end of the window that was asked for."""

    kind: ChangeKind
    time: int
    """For one that repeats, the first time."""
    subject: tuple[str, ...]
    """What tells it from the others of its kind and time. No later event alters it."""
    message: str
    dataset: DatasetView | None = None
    field: FieldView | None = None
    job: str = ""
    """Its id."""
    run: str = ""
    """Its key. For one that repeats, the first run."""
    before: str | None = None
    after: str | None = None
    count: int = 1
    repeated: int | None = None
    """The last time, if there was more than one."""
    ended: int | None = None
    """When it was put right: the job succeeded, the write came, the dataset was made again."""
    due: int | None = None
    """When a write that is overdue was expected."""
    others: tuple[DatasetView, ...] = ()
    """The datasets that it concerns besides `dataset`."""
    columns: tuple[FieldView, ...] = ()
    """Without `field`, the only fields that it bears on. Empty if it may bear on all."""
    role: str = ""
    restricted: FieldView | None = None
    """Of an exposure. `field` is the exposed one."""

    @property
    def id(self) -> str:
        return identity("change", self.kind.value, self.time, *self.subject)

    @property
    def last_time(self) -> int:
        return self.time if self.repeated is None else self.repeated

    @property
    def datasets(self) -> tuple[DatasetView, ...]:
        return (self.dataset, *self.others) if self.dataset else self.others

    @property
    def fields(self) -> tuple[FieldView, ...]:
        """Those of `dataset` that it bears on. Empty for all."""
        return (self.field,) if self.field else self.columns


def oldest_name(view: DatasetView) -> str:
    """Stands for the dataset in an id, since the name that it is shown by changes when another joins it."""
    return min(view.members, key=lambda member: (view.members[member].first_seen, member))
