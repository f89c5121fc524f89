"""Which timelines an event, or one application of a mapping, adds to."""

from collections.abc import Iterator
from typing import NamedTuple

from graph_lineage.model.facts import DatasetFacts, Note, Replacement, TagsFact
from graph_lineage.model.mappings import Application, Effect, Mapping
from graph_lineage.model.names import identity
from graph_lineage.model.runs import columns_hash, replacement_by
from graph_lineage.model.timelines import Statement
from graph_lineage.model.validity import Flag, Kind


class Topic:
    """A timeline's name starts with one of these."""

    SCHEMA = "schema"
    TAGS = "tags"
    ROLES = "roles"
    ARRIVALS = "arrivals"
    """Of the events that have a say in its grants."""
    LIFECYCLE = "lifecycle"
    NOTE = "note"
    FACET = "facet"
    LANE = "lane"
    JOB_TAGS = "job-tags"
    SOURCE = "source"
    SCRIPTS = "scripts"
    """The SQL that names a dataset."""
    CREATED_COLUMNS = "created-columns"
    """The columns that SQL created it with."""

    # The instants at which lanes are cut.
    ENDINGS = "endings"
    TRUNCATIONS = "truncations"
    """Replacements too. They end only what runs wrote."""
    DECLARATIONS = "declarations"

    DERIVED = (ENDINGS, TRUNCATIONS)
    """These follow from the lifecycle. In a dataset's other timelines, each statement names a dataset."""


DATED_FACETS = ("datasetType", "documentation", "ownership")
"""A dataset's facets that have a timeline. Of the rest, only the latest is kept."""


class LaneName(NamedTuple):
    """Mappings in one lane replace each other. A rename has its own, so a later write does not undo it."""

    job: str
    kind: str
    renamed_from: str
    mapping: str
    """Set where writes add up: each then has a lane of its own."""

    @property
    def key(self) -> str:
        return identity(*self)[:12]

    def __str__(self) -> str:
        return "/".join((Topic.LANE, *self))

    @classmethod
    def parse(cls, name: str) -> "LaneName":
        return cls(*name.split("/")[1:])


Statements = Iterator[tuple[str, Statement]]
"""Each with the name of its timeline."""


def stated_about(facts: DatasetFacts, *, defined: bool, failed: bool) -> Statements:
    """`failed`: an output of a run that failed, which never got the schema and tags that the event lists."""
    kind, dataset = Kind.DEFINED if defined else Kind.RAN, facts.name.id
    dropping = facts.lifecycle == Effect.DROP
    if defined and dropping:
        yield from _drop(dataset)
    elif defined:
        yield Topic.LIFECYCLE, Statement(Kind.DEFINED, dataset=dataset)
    if defined and facts.lifecycle == Effect.TRUNCATE:
        yield Topic.LIFECYCLE, Statement(Kind.TRUNCATE, dataset=dataset)
    if (schema := facts.schema) and not failed and (schema.columns or not facts.partial_schema):
        content = schema.document.id if schema.columns else ""
        yield Topic.SCHEMA, Statement(Kind.LISTED if facts.partial_schema else kind, content, dataset)
    for name in facts.facets.keys() & DATED_FACETS:
        # A run never replaces a definition's type, so the two are different authors.
        author = kind if name == "datasetType" else ""
        yield f"{Topic.FACET}/{name}", Statement(Kind.DEFINED, facts.facets[name].id, dataset, author)
    if (tags := facts.tags) and not dropping and not failed:
        for topic, document in ((Topic.TAGS, tags.plain), (Topic.ROLES, tags.grants)):
            yield topic, Statement(kind, document.id if document else "", dataset, tags.author, _tag_flags(tags))


def _tag_flags(tags: TagsFact) -> tuple[str, ...]:
    return _set_flags(
        {
            Flag.SNAPSHOT: tags.snapshot,
            Flag.DELETED: tags.deleted,
            Flag.PLAIN_TAGS: tags.plain or tags.exhaustive,
            Flag.ROLE_TAGS: tags.grants,
        }
    )


def stated_by_note(note: Note, dataset: str) -> tuple[str, Statement]:
    """Spellings share a timeline, as authors, since a later schema may show that they are two fields."""
    name = f"{Topic.NOTE}/{identity(note.field.casefold(), note.kind, note.key)}"
    return name, Statement(Kind.DEFINED, "" if note.value is None else note.document.id, dataset, note.field)


def stated_by_definition(facts: DatasetFacts) -> Statements:
    """A DatasetEvent may say that the table is a new one."""
    said = replacement_by(facts.lifecycle, facts.renamed_from not in (None, facts.name))
    if facts.replaces is Replacement.IF_JUST_WRITTEN:
        flags = (Replacement.IF_JUST_WRITTEN.value, *filter(None, [said]))
        yield Topic.LIFECYCLE, Statement(Kind.REPLACED, columns_hash(facts), facts.name.id, flags=flags)
    elif said if facts.replaces is None else facts.replaces:
        yield Topic.LIFECYCLE, Statement(Kind.REPLACED, dataset=facts.name.id, flags=(Replacement.CREATE.value,))


def stated_by_mapping(mapping_id: str, mapping: Mapping, application: Application, *, last: bool = True) -> Statements:
    """A run states these twice: at its first event that has them, and at its `last`."""
    output = mapping.output
    if mapping.effect == Effect.DROP:
        yield from _drop(output)
        return
    if mapping.effect == Effect.RENAMED_AWAY:
        yield Topic.LIFECYCLE, Statement(Kind.RENAMED_AWAY, dataset=output)
        return
    if mapping.effect == Effect.TRUNCATE:
        yield Topic.LIFECYCLE, Statement(Kind.TRUNCATE, dataset=output)
    kind = Kind.DEFINED if mapping.defined else Kind.RAN
    writer = identity("writer", mapping.writer) if mapping.writer else mapping.job
    lane = LaneName(
        writer, Kind.RAN if mapping.writer else kind, mapping.renamed_from, mapping_id if mapping.adds_up else ""
    )
    flags = _set_flags({Flag.BARE: not mapping.states_inputs, Flag.UNCONFIRMED: mapping.maybe_renamed})
    if last and not mapping.defined and (mapping.states_inputs or application.replaces):
        flags += tuple(filter(None, [application.replaces]))
        yield Topic.LIFECYCLE, Statement(Kind.WRITTEN, application.columns, output, lane.key, flags, application.family)
    else:
        yield Topic.LIFECYCLE, Statement(Kind.WRITTEN, dataset=output, flags=flags)
    if mapping.states_inputs:
        fields = Flag.UNCONFIRMED if mapping.maybe_renamed else Flag.FIELDS
        flags = _set_flags({fields: mapping.states_fields, Flag.INPUTS: True, Flag.OPEN: application.open or not last})
        yield str(lane), Statement(kind, mapping_id, output, application.siblings, flags, application.family)


def _set_flags(flags: dict[str, object]) -> tuple[str, ...]:
    return tuple(flag for flag, is_set in flags.items() if is_set)


def _drop(dataset: str) -> Statements:
    yield Topic.LIFECYCLE, Statement(Kind.DROP, dataset=dataset)
    for topic in (Topic.SCHEMA, Topic.CREATED_COLUMNS, Topic.TAGS, Topic.ROLES):
        yield topic, Statement(Kind.DROP, dataset=dataset)
