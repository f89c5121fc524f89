"""Roles, and what they may do."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.datasets import Dataset, Grant
from graph_lineage.api.graphql.pages import Paged, text_filter
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.read_catalog import granted_datasets, list_roles, revoked_roles, role_datasets
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.dataset import DatasetView
from graph_lineage.model.time import FOREVER, At
from graph_lineage.model.words import Words


def _load_grants(each: list[Role], at: datetime | None = None) -> None:
    granted = role_datasets(each[0].session, (it.name for it in each))
    each[0].session.describer.load_grants((view for it in each for view in granted[it.name]), At(inputs.instant(at)))


@strawberry.type(description="A page of grants.")
class GrantPage(Paged):
    items: list[Grant] = described("The grants, by their dataset's namespace and name.")


@strawberry.type(description="A role that a role tag has named.")
class Role:
    session: strawberry.Private[ReadSession]
    name: str = described("Its name. Letter case counts.")
    as_of: strawberry.Private[int] = FOREVER
    """The time of the question that led to it."""

    @resolver()
    def revoked(self, at: inputs.AsOfArgument = None) -> bool:
        """Whether it had held a grant before, and holds none."""
        return self.name in revoked_roles(self.session, inputs.instant(at, self.as_of))

    @resolver(_load_grants)
    def grants(self, at: inputs.AtArgument = None) -> list[Grant]:
        """What it may do with each dataset."""
        return self._grants(role_datasets(self.session, [self.name])[self.name], inputs.instant(at))

    @resolver()
    def grant_page(
        self,
        at: inputs.AsOfArgument = None,
        text: Annotated[str | None, text_filter("its dataset's namespace or name")] = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> GrantPage:
        """Its `grants`, a page at a time."""
        instant = inputs.instant(at, self.as_of)
        page, total = granted_datasets(self.session, self.name, instant, Words.of(text), first, after)
        self.session.describer.load_grants(page.items, At(instant))
        return GrantPage(items=self._grants(page.items, instant), next=page.next, count=lambda: total)

    def _grants(self, views: list[DatasetView], instant: int) -> list[Grant]:
        return [
            Grant(dataset=Dataset(session=self.session, view=view, as_of=instant), grant=grant)
            for view in views
            for grant in self.session.describer.grants(view, instant)
            if grant.role == self.name
        ]


@strawberry.type
class Query(Root):
    @resolver()
    def roles(
        self,
        at: inputs.AtArgument = None,
        revoked: Annotated[bool, strawberry.argument(description="Also those that once held one.")] = False,
    ) -> list[Role]:
        """The roles that hold a grant, by name."""
        session, instant = self.context.session, inputs.instant(at)
        gone = revoked_roles(session, instant) if revoked else set()
        return [
            Role(session=session, name=name, as_of=instant)
            for name, holds in list_roles(session, instant).items()
            if holds or name in gone
        ]

    @resolver()
    def role(self, name: inputs.NameArgument) -> Role | None:
        """A role that holds a grant, or once did."""
        session = self.context.session
        return Role(session=session, name=name) if name in list_roles(session, FOREVER) else None
