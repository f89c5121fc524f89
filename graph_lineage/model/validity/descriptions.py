"""Which schema, tags and grants are in force."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from graph_lineage.model.timelines import Statement
from graph_lineage.model.validity import Flag, Kind


def _has(statements: Sequence[Statement], kind: str) -> bool:
    return any(each.kind == kind for each in statements)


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
    dropped: bool = False


Extend = Callable[[Described, Statement], str]
"""The id of the schema in force once a partial one has added its fields."""


def schema_rule(extend: Extend, state: Described, instant: int, statements: Sequence[Statement]) -> Described:
    """A dropped dataset keeps its last schema, until any other is stated."""
    if _has(statements, Kind.DROP):
        state = Described(state.content, state.dataset, dropped=True)
    for each in statements:
        content, dataset, defined = each.content, each.dataset, each.kind == Kind.DEFINED
        if each.kind == Kind.LISTED and state.content and not state.dropped:
            content, defined = extend(state, each) if content != state.content else content, state.defined
            dataset = dataset if content == each.content else state.dataset
        elif each.kind == Kind.DROP or (state.defined and not defined):
            continue
        state = Described(content, state.dataset if content == state.content else dataset, defined)
    return state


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


class Latest(Struct, frozen=True, omit_defaults=True):
    statements: tuple[Statement, ...] = ()
    """The last of each author, oldest first."""


def latest_rule(state: Latest, instant: int, statements: Sequence[Statement]) -> Latest:
    held = state.statements
    for each in statements:
        held = (*(other for other in held if other.author != each.author), each)
    return Latest(held)
