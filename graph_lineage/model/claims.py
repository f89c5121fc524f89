"""What the writer has to remember to judge a late event: which claims are winning, and with what weight.

None of these grows with history. That is in the timelines.
"""

from msgspec import Struct, field

from graph_lineage.model.mappings import Mapping, Runs
from graph_lineage.model.merging import Claims
from graph_lineage.model.names import DatasetName
from graph_lineage.model.reports import DELETED
from graph_lineage.model.time import DAWN, FOREVER


class SpellingClaims(Struct, omit_defaults=True):
    """About one spelling of a field. A later schema may show that two spellings are two fields."""

    first_seen: int = FOREVER
    last_seen: int = DAWN
    listed: int = 0
    """The weight of the last schema that listed it."""
    type: tuple[int, str] = (0, "")
    description: tuple[int, str] = (0, "")
    inferred: tuple[int, int] | None = None
    """When SQL first and last named it. The times above are those of events."""

    @property
    def stated(self) -> bool:
        return self.first_seen <= self.last_seen

    @property
    def seen(self) -> tuple[int, int]:
        first, last = self.inferred or (FOREVER, DAWN)
        return min(first, self.first_seen), max(last, self.last_seen)

    @property
    def rank(self) -> tuple[int, int]:
        """The spelling that ranks highest is shown."""
        return self.listed, -self.seen[0]


class DatasetClaims(Struct, omit_defaults=True):
    namespace: str
    name: str
    first_seen: int = FOREVER
    last_seen: int = DAWN
    annotated_at: int = DAWN
    """The last note on it, or decision about it."""
    preferred: bool = False
    ignores_case: bool = False
    strict: bool = False
    """A producer that minds letter case has named it."""
    listed_with_other_case: bool = False
    written: int = DAWN
    """Kept for locations only."""
    is_table_folder: bool = False
    mounts: list[str] = field(default_factory=list)
    """The ids of the storage addresses that it has stood for."""
    unlinked: list[str] = field(default_factory=list, name="withheld")
    """The ids of names that it has a link or a decision with, and no SAME_AS. Stored claims fix the JSON key."""
    is_function: bool = False
    renamed: bool = False
    """An event has named it as the old or the new name of a rename."""
    spellings: dict[str, SpellingClaims] = field(default_factory=dict)
    case_collisions: list[str] = field(default_factory=list)
    flat: list[str] = field(default_factory=list)
    own_case_collisions: list[str] = field(default_factory=list)
    own_flat: list[str] = field(default_factory=list)
    """Without those that it shares with its other names."""
    facets: Claims = field(default_factory=dict)
    reports: Claims = field(default_factory=dict)
    """Runs' input and output facets. They are apart from the others, since a run that fails takes its own back."""
    group: str = ""
    """Where links join names, the id of the one that keeps the timelines of them all."""
    group_size: int = 1
    governed: bool = False
    """A role tag has come. Like the size, this is up to date only on the name that keeps the timelines."""
    constrained: bool = False
    """Some name of the group has `unlinked` names, so a new link may not simply join it to another."""
    generation: int = 0
    """How often its group was worked out anew, which invalidates the claims about its fields' aliases."""

    @property
    def dataset_name(self) -> DatasetName:
        return DatasetName(self.namespace, self.name)

    @property
    def latest_facets(self) -> Claims:
        later = {
            name: [weight, "" if facet == DELETED.id else facet]
            for name, (weight, facet) in self.reports.items()
            if name not in self.facets or weight > self.facets[name][0]
        }
        return self.facets | later if later else self.facets


class LinkClaims(Struct, omit_defaults=True):
    """About a pair of names."""

    reasons: list[int] = field(default_factory=list)
    decision: tuple[int, bool] | None = None
    """The stamp of an admin's latest, and whether it keeps them apart."""

    @property
    def separates(self) -> bool:
        return bool(self.decision and self.decision[1])

    @property
    def joins(self) -> bool:
        return not self.separates if self.decision else bool(self.reasons)


class SpellingsClaims(Struct, omit_defaults=True):
    """About the names that have one folded key."""

    names: list[str] = field(default_factory=list)
    """Their ids. A name that is spelled as the key is left out, so most datasets have no such claims."""
    links: list[tuple[str, str, int]] = field(default_factory=list)
    meanings: list[str] = field(default_factory=list)
    """The ids of a few of the inputs that column lineage has meant by such a name."""


class FolderLink(Struct, omit_defaults=True):
    """A symlink between a location and a table."""

    folder: DatasetName
    table: DatasetName
    stated: int = DAWN
    """Last, by anything but a DROP."""
    first_dropped: int = FOREVER
    dropped: int = DAWN
    holds: bool = False


class UseClaims(Struct, omit_defaults=True):
    """About a folder or a table, in all its spellings: what tells whether it has been used again."""

    ends: list[int] = field(default_factory=list)
    """The last few instants at which it was dropped or, for a folder, renamed away."""
    renames: list[int] = field(default_factory=list)
    """A table's. The new name continues the old, which therefore keeps its folder until another table takes it."""
    links: dict[str, FolderLink] = field(default_factory=dict)
    """A folder's. A table may have thousands of folders, so it has only the rest."""
    names: list[str] = field(default_factory=list)
    latest: tuple[int, str] = (DAWN, "")
    """When it was last linked to a folder, and that one's id."""
    ended: list[str] = field(default_factory=list)
    """The ids of the folders whose links have ended, and hold until either end is used again."""


class FieldAliasClaims(Struct, omit_defaults=True):
    target: str = ""
    """Of the fields that are one under a dataset's several names, the one that the others point to."""


class JobClaims(Struct, omit_defaults=True):
    namespace: str
    name: str
    first_seen: int = FOREVER
    last_seen: int = DAWN
    facets: Claims = field(default_factory=dict)
    links: Claims = field(default_factory=dict)
    """The ids of its `parents`, `inputs` and `outputs`, each from the last event that listed any."""
    run_templates: dict[str, str] = field(default_factory=dict)
    """A few that its runs have had, each with the first such run. Both ids are cut short."""


class SourceClaims(Struct, omit_defaults=True):
    namespace: str
    name: str
    first_seen: int = FOREVER
    first_declared: int = FOREVER
    details: Claims = field(default_factory=dict)


class NamespaceClaims(Struct, omit_defaults=True):
    declared: dict[str, int] = field(default_factory=dict)
    """By the name of each source that was attached by an event of its own, until when it is or was attached."""
    mentioned: list[str] = field(default_factory=list)
    databases: dict[str, str] = field(default_factory=dict)
    """By source, the database that its URI names."""


class BacklogClaims(Struct, omit_defaults=True):
    """About the whole graph: the SQL that waits to be read."""

    unanswered: dict[str, str] = field(default_factory=dict)
    """The keys of runs and definitions, each with its kind."""
    spans: list[tuple[str, int, int]] = field(default_factory=list)
    """A dataset's id, and the span in which the scripts that name it saw other columns or names than it has now."""

    @property
    def waiting(self) -> bool:
        return bool(self.unanswered or self.spans)


class MappingClaims(Struct, omit_defaults=True):
    mapping: Mapping
    runs: Runs = Runs()
    open_runs: int = 0
    in_force: list[int] = field(default_factory=list)
    """For a definition, the instants at which it came into force and left it, in turn."""
