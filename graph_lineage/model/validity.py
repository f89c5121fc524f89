"""The rules of validity: which mappings, schemas, tags and grants are in force after each instant."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from graph_lineage.model.timelines import Statement


class Kind:
    """What a statement says. Where two have one stamp, the later word in the alphabet wins."""

    ATTACHED = "ATTACHED"
    DEFINED = "DEFINED"
    DETACHED = "DETACHED"
    DROP = "DROP"
    RAN = "RAN"
    RENAMED_AWAY = "RENAMED_AWAY"
    TRUNCATE = "TRUNCATE"
    WRITTEN = "WRITTEN"


class Flag:
    FIELDS = "fields"
    INPUTS = "inputs"
    RUN_INPUTS = "run inputs"
    OPEN = "open"
    SNAPSHOT = "snapshot"
    """The producer leaves the tags facet out when no tag remains."""
    DELETED = "deleted"
    PLAIN_TAGS = "tags"
    ROLE_TAGS = "role tags"


class Condition(StrEnum):
    """What a dataset or a source can be for a time."""

    ATTACHED = "ATTACHED"
    DROPPED = "DROPPED"
    EMPTIED = "EMPTIED"
    """From a DROP or a TRUNCATE to the next write, which may be at the same instant."""
    GOVERNED = "GOVERNED"


def _has(statements: Sequence[Statement], kind: str) -> bool:
    return any(each.kind == kind for each in statements)


class Lifecycle(Struct, frozen=True, omit_defaults=True):
    dropped: str = ""
    """The name under which it was dropped or renamed away, until it is written or defined again."""
    renamed: bool = False
    drop_pending: bool = False
    lineage_ended_at: int | None = None
    """Set for one step: the instant at which every earlier mapping ends."""


def lifecycle_rule(state: Lifecycle, instant: int, statements: Sequence[Statement]) -> Lifecycle:
    """The DROP that goes with a rename ends nothing until the old name is written again: the new name continues it."""
    kinds = {each.kind for each in statements}
    written, dropping = Kind.WRITTEN in kinds, Kind.DROP in kinds
    renamed = Kind.RENAMED_AWAY in kinds or (state.renamed and not written)
    ends = (state.drop_pending and written) or (dropping and not renamed)
    pending = not ends and (state.drop_pending or dropping)
    dropped = "" if written or Kind.DEFINED in kinds else state.dropped or statements[-1].dataset
    return Lifecycle(dropped, renamed, pending, instant if ends else None)


class Lane(Struct, frozen=True, omit_defaults=True):
    """What one job, or one line of definitions, has in force in one dataset."""

    fields: str = ""
    """The mapping that gives the field edges."""
    inputs: tuple[str, ...] = ()
    """Those that give the dataset edges: one, and a second for the inputs of a long stream."""
    streaming: tuple[str, ...] = ()
    """Those of them that a stream still applies."""
    outranked: tuple[tuple[int, str, str], ...] = ()
    """Set for one step: the instant, mapping and part of each write that lost to another of the same instant."""

    def parts(self) -> set[tuple[str, str]]:
        return {(each, Flag.INPUTS) for each in self.inputs} | ({(self.fields, Flag.FIELDS)} if self.fields else set())


def lane_rule(state: Lane, instant: int, statements: Sequence[Statement]) -> Lane:
    """The latest write replaces the one before. A write survives a DROP or TRUNCATE of its own instant."""
    fields, inputs = state.fields, state.inputs
    writes = [each for each in statements if each.content]
    if len(writes) < len(statements):
        spared = () if _has(statements, Kind.DROP) else state.streaming
        fields, inputs = fields if fields in spared else "", tuple(each for each in inputs if each in spared)
    for write in writes:
        if Flag.FIELDS in write.flags:
            fields = write.content
        elif write.kind == Kind.DEFINED:  # A run with no column lineage leaves the field edges as they are.
            fields = ""
    latest = {Flag.RUN_INPUTS in each.flags: each.content for each in writes if Flag.INPUTS in each.flags}
    inputs = tuple(sorted(latest.values())) or inputs
    still_open = {*state.streaming, *(each.content for each in writes if Flag.OPEN in each.flags)}
    streaming = tuple(sorted(still_open.intersection((fields, *inputs))))
    if len(writes) < 2:
        return Lane(fields, inputs, streaming)
    stated = {(each.content, part) for each in writes for part in (Flag.FIELDS, Flag.INPUTS) if part in each.flags}
    lost = stated - state.parts() - Lane(fields, inputs).parts()
    return Lane(fields, inputs, streaming, tuple((instant, *each) for each in sorted(lost)))


class Described(Struct, frozen=True, omit_defaults=True):
    """The schema, tags or grants in force."""

    content: str = ""
    dataset: str = ""
    """The name under which this content was first stated."""
    defined: bool = False
    """A definition has spoken since the last DROP, so runs have no say."""
    authors: tuple[str, ...] = ()
    """The producers that have stated any."""
    role_authors: tuple[str, ...] = ()


def schema_rule(state: Described, instant: int, statements: Sequence[Statement]) -> Described:
    content, dataset, defined = state.content, state.dataset, state.defined and not _has(statements, Kind.DROP)
    for each in statements:
        if each.kind == Kind.DEFINED or (each.kind == Kind.RAN and not defined):
            content, defined = each.content, each.kind == Kind.DEFINED
            dataset = state.dataset if content == state.content else each.dataset
    return Described(content, dataset, defined)


def tags_rule(state: Described, instant: int, statements: Sequence[Statement], *, roles: bool = False) -> Described:
    """Role tags and ordinary ones are two timelines, as different tools tend to send them. A DROP ends the grants."""
    dropping = _has(statements, Kind.DROP)
    content, dataset, defined = (
        "" if dropping and roles else state.content,
        state.dataset,
        state.defined and not dropping,
    )
    authors, role_authors = set(state.authors), set(state.role_authors)
    for each in statements:
        is_definition = each.kind == Kind.DEFINED
        if each.kind == Kind.DROP or (defined and not is_definition):
            continue
        whole = is_definition and (Flag.SNAPSHOT in each.flags or each.author in role_authors)
        lists_any = Flag.PLAIN_TAGS in each.flags or Flag.ROLE_TAGS in each.flags
        defined |= is_definition and (bool(each.content) or Flag.SNAPSHOT in each.flags)
        if Flag.ROLE_TAGS in each.flags:
            role_authors.add(each.author)
        if each.content:
            authors.add(each.author)
            content, dataset = each.content, state.dataset if each.content == state.content else each.dataset
        elif Flag.DELETED in each.flags or (roles and whole) or (each.author in authors and (lists_any or whole)):
            content = ""
    # Grants hold under every name, so which one stated them is not kept.
    dataset = dataset if content and not roles else ""
    return Described(content, dataset, defined, tuple(sorted(authors)), tuple(sorted(role_authors)))


def roles_rule(state: Described, instant: int, statements: Sequence[Statement]) -> Described:
    return tags_rule(state, instant, statements, roles=True)


class Latest(Struct, frozen=True, omit_defaults=True):
    statements: tuple[Statement, ...] = ()
    """The last of each author, oldest first."""


def latest_rule(state: Latest, instant: int, statements: Sequence[Statement]) -> Latest:
    held = state.statements
    for each in statements:
        held = (*(other for other in held if other.author != each.author), each)
    return Latest(held)
