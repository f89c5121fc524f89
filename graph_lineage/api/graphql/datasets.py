"""Datasets, their fields, tags, grants and sources. They refer to each other, so they share a module."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from graph_lineage.api.graphql import loaders
from graph_lineage.api.graphql.arrivals import Arrival, GrantEvent
from graph_lineage.api.graphql.dataset_use import DatasetUse
from graph_lineage.api.graphql.inputs import (
    AfterArgument,
    AsOfArgument,
    AtArgument,
    FirstArgument,
    WindowArgument,
    instant,
    span,
)
from graph_lineage.api.graphql.pages import DatasetText, Paged
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.paging import Page
from graph_lineage.graph.read_blind_spots import absent_fields
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model import catalog, grants, tags
from graph_lineage.model.dataset import DatasetView, FieldView
from graph_lineage.model.time import FOREVER, At, to_datetime
from graph_lineage.model.visibility import Visibility
from graph_lineage.model.words import Words
from graph_lineage.services.access import sources
from graph_lineage.services.access.evidence import arrival_at, grant_events
from graph_lineage.services.access.matrix import grant_instant, granted_fields, load_granted_fields
from graph_lineage.services.access.tags import inherited_tags, own_tags
from graph_lineage.services.access.visibility import access, grant_history, visibility
from graph_lineage.services.facets import dataset_description, dataset_type, owners


@strawberry.type(description="One of a dataset's names.")
class DatasetName:
    namespace: str = described("The namespace.")
    name: str = described("The name within it.")


@strawberry.type(description="A table, view, file or topic. Names that symlinks join are one dataset.")
class Dataset(DatasetUse):
    @resolver()
    def id(self) -> strawberry.ID:
        """A hash of the name that it is shown by."""
        return strawberry.ID(self.view.id)

    @resolver()
    def namespace(self) -> str:
        """The namespace of the name that it is shown by."""
        return self.view.name.namespace

    @resolver()
    def name(self) -> str:
        """Of several names, a table's rather than a path."""
        return self.view.name.name

    @resolver(loaders.load_dated_facets)
    def type(self, at: AsOfArgument = None) -> str | None:
        """TABLE, VIEW or whatever else its producer calls it."""
        return dataset_type(self.session, self.view, instant(at, self.as_of)) or None

    @resolver(loaders.load_dated_facets)
    def description(self, at: AsOfArgument = None) -> str | None:
        """From its documentation facet."""
        return dataset_description(self.session, self.view, instant(at, self.as_of)) or None

    @resolver(loaders.load_owners)
    def owners(self, at: AtArgument = None) -> list[str]:
        """From its ownership facet."""
        return owners(self.session, self.view, instant(at))

    @resolver()
    def aliases(self) -> list[DatasetName]:
        """Its other names."""
        return [DatasetName(namespace=each.namespace, name=each.name) for each in self.view.aliases]

    @resolver()
    def source(self, at: AsOfArgument = None) -> Source | None:
        """Of the sources in its namespace, the one whose alias or database its name starts with, else the only one."""
        node = sources.source_of(self.session, self.view, instant(at, self.as_of))
        return Source.of(self.session, node, instant(at, self.as_of)) if node else None

    @resolver(loaders.load_states)
    def dropped(self, at: AsOfArgument = None) -> bool:
        """Whether it was dropped or renamed away, and has not been written or defined since."""
        return self.session.describer.is_dropped(self.view, instant(at, self.as_of))

    @resolver()
    def first_seen(self) -> datetime:
        """The time of the first event that named it."""
        return to_datetime(self.view.first_seen)

    @resolver()
    def updated_at(self) -> datetime:
        """The time of the last event that named it."""
        return to_datetime(self.view.last_seen)

    @resolver(loaders.load_schemas)
    def fields(self, at: AtArgument = None) -> list[Field]:
        """Its schema's fields in their order, nested ones too. With no schema, those that lineage and tags name."""
        fields = self.session.describer.fields(self.view, instant(at))
        return [Field(session=self.session, view=each, as_of=instant(at)) for each in fields]

    @resolver(loaders.load_schemas)
    def field_count(self, at: AtArgument = None) -> int:
        """How many `fields` it has."""
        describer = self.session.describer
        return len(describer.columns(self.view, instant(at)) or describer.fields(self.view, instant(at)))

    @resolver(loaders.load_dataset_tags)
    def tags(self, at: AtArgument = None) -> list[Tag]:
        """The tags on the dataset as a whole. Role tags show as `grants`."""
        return [Tag.of(each) for each in self.session.describer.tags(self.view, instant(at)).stated if not each.field]

    @resolver(loaders.load_grants)
    def grants(self, at: AtArgument = None) -> list[Grant]:
        """What each role may do with it."""
        then = Dataset(session=self.session, view=self.view, as_of=instant(at))
        return [Grant(dataset=then, grant=each) for each in self.session.describer.grants(self.view, instant(at))]

    @resolver(loaders.load_grant_history)
    def grant_history(self, window: WindowArgument = None) -> list[Grant]:
        """Every grant that held at some time in the window, oldest first. A change ends one and starts the next."""
        return [Grant(dataset=self, grant=each) for each in grant_history(self.session, self.view, span(window))]

    @resolver(loaders.load_events_of_grants)
    def grant_events(self, window: WindowArgument = None) -> list[GrantEvent]:
        """The events behind `grantHistory`, by the time that they claim, with those that made a grant vanish whole."""
        return [GrantEvent.of(each) for each in grant_events(self.session, self.view, span(window))]

    @resolver(lambda each: each[0].session.describer.load_facets(it.view for it in each))
    def facets(self) -> JSON:
        """The latest of each facet, as it was sent but for its secrets."""
        return JSON(self.session.describer.facets(self.view))


@strawberry.type(description="A column, or a nested part of one.")
class Field:
    session: strawberry.Private[ReadSession]
    view: strawberry.Private[FieldView]
    as_of: strawberry.Private[int] = FOREVER
    """The time of the question that led to it."""

    @resolver()
    def id(self) -> strawberry.ID:
        """A hash of its dataset and its name."""
        return strawberry.ID(self.view.id)

    @resolver()
    def name(self) -> str:
        """As its schema spells it. A nested field's is its whole path, like `address.city` or `items[].price`."""
        return self.view.name

    @resolver()
    def dataset(self) -> Dataset:
        """The dataset that it belongs to."""
        return Dataset(session=self.session, view=self.view.dataset, as_of=self.as_of)

    @resolver(loaders.load_described)
    def type(self, at: AsOfArgument = None) -> str | None:
        """From the last schema that had given it one by then."""
        return self.session.describer.described(self.view, instant(at, self.as_of)).type or None

    @resolver(loaders.load_described)
    def description(self, at: AsOfArgument = None) -> str | None:
        """From the last schema that had given it one by then."""
        return self.session.describer.described(self.view, instant(at, self.as_of)).description or None

    @resolver(loaders.load_absent)
    def removed(self, at: AsOfArgument = None) -> bool:
        """Whether an earlier schema of its dataset had it, and the schema of that time does not."""
        dataset = self.view.dataset
        return self.view.key in absent_fields(self.session, [dataset], At(instant(at, self.as_of)))[dataset].removed

    @resolver(loaders.load_seen)
    def first_seen(self) -> datetime:
        """The time of the first event that named it."""
        return to_datetime(self.session.describer.seen(self.view).first)

    @resolver(loaders.load_seen)
    def last_seen(self) -> datetime:
        """The time of the last event that named it."""
        return to_datetime(self.session.describer.seen(self.view).last)

    @resolver(loaders.load_field_tags)
    def tags(
        self,
        at: AtArgument = None,
        inherited: Annotated[bool, strawberry.argument(description="Also the tags that flow into it.")] = False,
    ) -> list[Tag]:
        """Its tags, from producers and from people. Role tags show as `visibility` and `access`."""
        session, view = self.session, self.view
        own = own_tags(session, view.dataset, instant(at)).get(view, ())
        received = inherited_tags(session, [view], instant(at))[view] if inherited else ()
        passed_on = (Tag.of(tag, Field(session=session, view=origin, as_of=instant(at))) for tag, origin in received)
        return [*map(Tag.of, own), *passed_on]

    @resolver(loaders.load_properties)
    def properties(self, at: AtArgument = None) -> JSON:
        """What people have noted about it with `annotateField`."""
        return JSON(self.session.describer.properties(self.view, instant(at)))

    @resolver(loaders.load_field_visibility)
    def visibility(
        self,
        roles: Annotated[list[str], strawberry.argument(description="The roles, in their exact letter case.")],
        at: AtArgument = None,
    ) -> Visibility:
        """What someone who holds all these roles can read of it."""
        return visibility(self.session, self.view, roles, instant(at))

    @resolver(loaders.load_field_visibility)
    def access(self, at: AtArgument = None) -> list[FieldAccess]:
        """Every role that can read it whole, in part or masked."""
        return [FieldAccess(**each._asdict()) for each in access(self.session, self.view, instant(at))]


@strawberry.type(description="A label on a dataset or a field.")
class Tag:
    key: str = described("Its name, like `pii`.")
    value: str | None = described("Its value, if it has one.")
    source: str | None = described("Who or what set it. USER for one from `annotateField`.")
    inherited_from: Field | None = described("The field upstream that carries it. Null for a field's own tag.")

    @staticmethod
    def of(tag: tags.Tag, origin: Field | None = None) -> Tag:
        return Tag(key=tag.key, value=tag.value or None, source=tag.source or None, inherited_from=origin)


@strawberry.type(description="What one role can read of one field.")
class FieldAccess:
    role: str = described("The role's name.")
    visibility: Visibility = described("VISIBLE, MASKED or PARTIAL.")
    row_filtered: bool = described("Whether the role sees only some rows.")


@strawberry.type(description="What a grant lets its role read of one field.")
class GrantedField:
    field: Field = described("The field.")
    visibility: Visibility = described("As in the access matrix.")


def _load_granted_fields(each: list[Grant]) -> None:
    reached = ((it.dataset.view, grant_instant(it.grant, it.dataset.as_of)) for it in each)
    for then, views in loaders.by_instant(reached, None).items():
        load_granted_fields(each[0].dataset.session, views, then)


@strawberry.type(description="What one role may do with one dataset, over the time in which that stayed the same.")
class Grant:
    grant: strawberry.Private[grants.Grant]
    dataset: Dataset = described("The dataset.")

    @resolver()
    def role(self) -> str:
        """The role's name."""
        return self.grant.role

    @resolver()
    def capabilities(self) -> list[str]:
        """Such as `select` and `insert`. Only `select` lets the role read."""
        return list(self.grant.capabilities)

    @resolver()
    def row_filtered(self) -> bool:
        """Whether the role sees only some rows."""
        return self.grant.row_filtered

    @resolver()
    def visible_fields(self) -> list[str]:
        """The paths tagged visible."""
        return [self.dataset.view.field(path).name for path in self.grant.visible]

    @resolver()
    def masked_fields(self) -> list[str]:
        """The paths tagged masked."""
        return [self.dataset.view.field(path).name for path in self.grant.masked]

    @resolver(_load_granted_fields)
    def access(self) -> list[GrantedField]:
        """Each field of the dataset, as `accessMatrix` has it for this role at the time asked for, within the grant."""
        session, then = self.dataset.session, grant_instant(self.grant, self.dataset.as_of)
        return [
            GrantedField(field=Field(session=session, view=field, as_of=then), visibility=seen)
            for field, seen in granted_fields(session, self.dataset.view, self.grant.role, then)
        ]

    @resolver()
    def since(self) -> datetime:
        """When it began."""
        return to_datetime(self.grant.since)

    @resolver()
    def until(self) -> datetime | None:
        """When it changed or ended. Null while it holds."""
        return None if self.grant.until == FOREVER else to_datetime(self.grant.until)

    @resolver(lambda each: loaders.load_events_of_grants([it.dataset for it in each]))
    def since_arrival(self) -> Arrival | None:
        """Of the event that began it. Of several at that instant, the last to arrive."""
        return self._arrival_at(self.grant.since)

    @resolver(lambda each: loaders.load_events_of_grants([it.dataset for it in each]))
    def until_arrival(self) -> Arrival | None:
        """Of the event that changed or ended it. Null while it holds."""
        return self._arrival_at(self.grant.until)

    def _arrival_at(self, instant: int) -> Arrival | None:
        found = arrival_at(self.dataset.session, self.dataset.view, instant)
        return Arrival.of(found) if found else None


@strawberry.type(description="A database or a store that holds datasets.")
class Source:
    session: strawberry.Private[ReadSession]
    instant: strawberry.Private[int]
    namespace: str = described("The namespace that its datasets share.")
    alias: str = described("The name that it was attached by.")
    uri: str | None = described("Its address, without any password.")
    kind: str | None = described("Such as POSTGRES.")
    attached: bool = described("Whether it is attached, at the instant asked for.")

    @staticmethod
    def of(session: ReadSession, node: catalog.Source, instant: int) -> Source:
        return Source(
            session=session,
            instant=instant,
            namespace=node.namespace,
            alias=node.name,
            uri=node.details_at(instant).uri or None,
            kind=node.details_at(instant).kind or None,
            attached=node.is_attached(instant),
        )

    @resolver()
    def datasets(self, first: FirstArgument = 100) -> list[Dataset]:
        """The first of `datasetPage`."""
        return self._page(Words(), first, None).items

    @resolver()
    def dataset_page(
        self, text: DatasetText = None, first: FirstArgument = 100, after: AfterArgument = None
    ) -> DatasetPage:
        """The datasets of its namespace that were known at the instant asked for, and belonged to it then."""
        return self._page(Words.of(text), first, after)

    def _page(self, words: Words, first: int, after: str | None) -> DatasetPage:
        held = sources.SourceDatasets(self.session, self.namespace, self.alias, self.instant, words)
        return DatasetPage.of(self.session, held.page(first, after), held.count, self.instant)


@strawberry.type(description="A page of datasets.")
class DatasetPage(Paged):
    items: list[Dataset] = described("The datasets, by namespace and name.")

    @staticmethod
    def of(session: ReadSession, page: Page[DatasetView], count: Callable[[], int], as_of: int) -> DatasetPage:
        items = [Dataset(session=session, view=each, as_of=as_of) for each in page.items]
        return DatasetPage(items=items, next=page.next, count=count)


@strawberry.type(description="A page of fields.")
class FieldPage(Paged):
    items: list[Field] = described("The fields, by namespace, dataset and name.")
