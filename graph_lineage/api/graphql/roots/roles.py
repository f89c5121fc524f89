"""Roles, and what they may do."""

from __future__ import annotations

from datetime import datetime

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.datasets import Dataset, Grant
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.read_catalog import list_roles, role_datasets
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.time import At


def _load_grants(each: list[Role], at: datetime | None = None) -> None:
    granted = role_datasets(each[0].session, (it.name for it in each))
    each[0].session.describer.load_grants((view for it in each for view in granted[it.name]), At(inputs.instant(at)))


@strawberry.type(description="A role that a role tag has named.")
class Role:
    session: strawberry.Private[ReadSession]
    name: str = described("Its name. Letter case counts.")

    @resolver(_load_grants)
    def grants(self, at: inputs.AtArgument = None) -> list[Grant]:
        """What it may do with each dataset."""
        return [
            Grant(dataset=Dataset(session=self.session, view=view, as_of=inputs.instant(at)), grant=grant)
            for view in role_datasets(self.session, [self.name])[self.name]
            for grant in self.session.describer.grants(view, inputs.instant(at))
            if grant.role == self.name
        ]


@strawberry.type
class Query(Root):
    @resolver()
    def roles(self, at: inputs.AtArgument = None) -> list[Role]:
        """The roles that hold a grant, by name."""
        session = self.context.session
        return [
            Role(session=session, name=name) for name, holds in list_roles(session, inputs.instant(at)).items() if holds
        ]

    @resolver()
    def role(self, name: inputs.NameArgument) -> Role | None:
        """A role that holds a grant, or once did."""
        session = self.context.session
        return Role(session=session, name=name) if role_datasets(session, [name])[name] else None
