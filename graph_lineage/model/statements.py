"""Which timelines an event, or one application of a mapping, adds to."""

from collections.abc import Iterator
from typing import NamedTuple

from graph_lineage.model.facts import DatasetFacts, Note, TagsFact
from graph_lineage.model.mappings import Application, Effect, Mapping
from graph_lineage.model.names import identity
from graph_lineage.model.timelines import Statement
from graph_lineage.model.validity import Flag, Kind


class Topic:
    """A timeline's name starts with one of these."""

    SCHEMA = "schema"
    TAGS = "tags"
    ROLES = "roles"
    LIFECYCLE = "lifecycle"
    NOTE = "note"
    LANE = "lane"
    JOB_TAGS = "job-tags"
    SOURCE = "source"

    # The instants at which lanes are cut.
    ENDINGS = "endings"
    TRUNCATIONS = "truncations"
    DECLARATIONS = "declarations"

    DERIVED = (ENDINGS,)
    """These follow from the lifecycle. In a dataset's other timelines, each statement names a dataset."""


class LaneName(NamedTuple):
    """Mappings in one lane replace each other. A rename has its own, so a later write does not undo it."""

    job: str
    kind: str
    renamed_from: str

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
        yield Topic.TRUNCATIONS, Statement(Kind.TRUNCATE, dataset=dataset)
    if facts.schema and not facts.partial_schema and not failed:
        yield Topic.SCHEMA, Statement(kind, facts.schema.document.id if facts.schema.columns else "", dataset)
    if (tags := facts.tags) and not dropping and not failed:
        for topic, document in ((Topic.TAGS, tags.plain), (Topic.ROLES, tags.grants)):
            yield topic, Statement(kind, document.id if document else "", dataset, tags.author, _tag_flags(tags))


def _tag_flags(tags: TagsFact) -> tuple[str, ...]:
    flags = {
        Flag.SNAPSHOT: tags.snapshot,
        Flag.DELETED: tags.deleted,
        Flag.PLAIN_TAGS: tags.plain,
        Flag.ROLE_TAGS: tags.grants,
    }
    return tuple(flag for flag, is_set in flags.items() if is_set)


def stated_by_note(note: Note, dataset: str) -> tuple[str, Statement]:
    """Spellings share a timeline, as authors, since a later schema may show that they are two fields."""
    name = f"{Topic.NOTE}/{identity(note.field.casefold(), note.kind, note.key)}"
    return name, Statement(Kind.DEFINED, "" if note.value is None else note.document.id, dataset, note.field)


def stated_by_mapping(mapping_id: str, mapping: Mapping, application: Application) -> Statements:
    """Each holds at two instants: when the run first stated it, and at the run's last event."""
    if mapping.effect == Effect.DROP:
        yield from _drop(mapping.output)
        return
    if mapping.effect == Effect.RENAMED_AWAY:
        yield Topic.LIFECYCLE, Statement(Kind.RENAMED_AWAY, dataset=mapping.output)
        return
    yield Topic.LIFECYCLE, Statement(Kind.WRITTEN, dataset=mapping.output)
    if mapping.effect == Effect.TRUNCATE:
        yield Topic.TRUNCATIONS, Statement(Kind.TRUNCATE, dataset=mapping.output)
    if mapping.states_fields or mapping.states_inputs:
        flags = {
            Flag.FIELDS: mapping.states_fields,
            Flag.INPUTS: mapping.states_inputs,
            Flag.RUN_INPUTS: mapping.run,
            Flag.OPEN: application.open,
        }
        kind = Kind.DEFINED if mapping.defined else Kind.RAN
        statement = Statement(
            kind, mapping_id, mapping.output, flags=tuple(flag for flag, is_set in flags.items() if is_set)
        )
        yield str(LaneName(mapping.job, kind, mapping.renamed_from)), statement


def _drop(dataset: str) -> Statements:
    yield Topic.LIFECYCLE, Statement(Kind.DROP, dataset=dataset)
    yield from ((topic, Statement(Kind.DROP, dataset=dataset)) for topic in (Topic.SCHEMA, Topic.TAGS, Topic.ROLES))
