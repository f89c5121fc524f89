"""What the writer has to remember to judge a late event: which claims are winning, and with what weight.

None of these grows with history. That is in the timelines.
"""

from msgspec import Struct, field

from graph_lineage.model.mappings import Mapping, Runs
from graph_lineage.model.merging import Claims
from graph_lineage.model.time import DAWN, FOREVER


class SpellingClaims(Struct, omit_defaults=True):
    """About one spelling of a field. A later schema may show that two spellings are two fields."""

    first_seen: int = FOREVER
    last_seen: int = DAWN
    listed: int = 0
    """The weight of the last schema that listed it."""
    type: tuple[int, str] = (0, "")
    description: tuple[int, str] = (0, "")

    @property
    def rank(self) -> tuple[int, int]:
        """The spelling that ranks highest is shown."""
        return self.listed, -self.first_seen


class DatasetClaims(Struct, omit_defaults=True):
    namespace: str
    name: str
    first_seen: int = FOREVER
    last_seen: int = DAWN
    annotated_at: int = DAWN
    preferred: bool = False
    ignores_case: bool = False
    is_function: bool = False
    renamed: bool = False
    """An event has named it as the old or the new name of a rename."""
    spellings: dict[str, SpellingClaims] = field(default_factory=dict)
    case_collisions: list[str] = field(default_factory=list)
    flat: list[str] = field(default_factory=list)
    facets: Claims = field(default_factory=dict)
    group: str = ""
    """Where symlinks join names, the id of the one that keeps the timelines of them all."""
    group_size: int = 1
    governed: bool = False
    """A role tag has come. Like the size, this is up to date only on the name that keeps the timelines."""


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


class SourceClaims(Struct, omit_defaults=True):
    namespace: str
    name: str
    first_seen: int = FOREVER
    declared: bool = False
    details: Claims = field(default_factory=dict)


class NamespaceClaims(Struct, omit_defaults=True):
    declared: dict[str, bool] = field(default_factory=dict)
    """By the name of each source that was attached by an event of its own, whether it is attached now."""
    mentioned: list[str] = field(default_factory=list)


class MappingClaims(Struct, omit_defaults=True):
    mapping: Mapping
    runs: Runs = Runs()
    open_runs: int = 0
    in_force: list[int] = field(default_factory=list)
    """For a definition, the instants at which it came into force and left it, in turn."""
