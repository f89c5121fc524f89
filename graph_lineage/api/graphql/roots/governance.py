"""An auditor's questions."""

from typing import Annotated

import strawberry

from graph_lineage.api.graphql import inputs
from graph_lineage.api.graphql.blind_spots import BlindSpot, blind_spots_of
from graph_lineage.api.graphql.context import Root
from graph_lineage.api.graphql.datasets import Field, FieldPage
from graph_lineage.api.graphql.edges import FieldEdge
from graph_lineage.api.graphql.lineage import Notice, notices_of
from graph_lineage.api.graphql.pages import Paged, text_filter
from graph_lineage.api.graphql.resolving import described, resolver
from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.errors import TooLarge
from graph_lineage.model.time import At
from graph_lineage.model.visibility import Visibility
from graph_lineage.model.words import Words
from graph_lineage.services.access import exposures
from graph_lineage.services.access.audit import Audit
from graph_lineage.services.access.matrix import Matrix
from graph_lineage.services.access.tagged_fields import TagQuestion, tagged_fields

strawberry.enum(
    exposures.ExposureKind,
    description="DOWNSTREAM: the exposed field derives from the restricted one. "
    "SAME_ORIGIN: it derives from a field that the restricted one is an unchanged copy of. "
    "NO_GRANT: either of those, where the role may not select from the protected field's dataset at all.",
)


@strawberry.type(description="A field that gives a role data which is kept from it elsewhere.")
class Exposure:
    session: strawberry.Private[ReadSession]
    found: strawberry.Private[exposures.Exposure]
    at: strawberry.Private[At]
    role: str = described("The role that can read it.")
    kind: exposures.ExposureKind = described("DOWNSTREAM where SAME_ORIGIN holds too, unless only that is certain.")
    certain: bool = described("False if every path has an unnamed aggregate, a guessed edge or another doubt on it.")
    restricted: Field = described("Masked or hidden for the role. For NO_GRANT, protected in a dataset closed to it.")
    exposed: Field = described("Visible to the role.")

    @staticmethod
    def of(session: ReadSession, found: exposures.Exposure, at: At) -> "Exposure":
        return Exposure(
            session=session,
            found=found,
            at=at,
            role=found.role,
            kind=found.kind,
            certain=found.certain,
            restricted=Field(session=session, view=found.restricted, as_of=at.instant),
            exposed=Field(session=session, view=found.exposed, as_of=at.instant),
        )

    @resolver()
    def path(self) -> list[FieldEdge]:
        """The shortest proof, a certain one if any. By an origin: from it to the restricted field, then the exposed."""
        return [FieldEdge(session=self.session, edge=edge, when=self.at) for edge in self.found.path]


@strawberry.type(description="A page of exposures.")
class ExposurePage(Paged):
    session: strawberry.Private[ReadSession]
    audit: strawberry.Private[Audit]
    at: strawberry.Private[At]
    items: list[Exposure] = described("By restricted field, exposed field and role.")

    @resolver()
    def complete(self) -> bool:
        """Whether the pages together are the whole answer: a known role, no blind spot, no event still on its way."""
        return not self.session.stale and self.audit.complete

    @resolver()
    def blind_spots(self) -> list[BlindSpot]:
        """Where there may be more exposures. The same on every page, and for any `text`."""
        return blind_spots_of(self.session, self.audit.blind_spots, self.at)

    @resolver()
    def notices(self) -> list[Notice]:
        """Why there may be more exposures than these: UNKNOWN_ROLE, BLIND_SPOT, APPROXIMATE or STALE."""
        return notices_of(self.session, self.audit.notices())


@strawberry.type(description="One field, against every role.")
class AccessRow:
    field: Field = described("The field.")
    visibility: list[Visibility] = described("One for each of the matrix's `roles`, in their order.")


@strawberry.type(description="What each role can read of each field.")
class AccessMatrix:
    roles: list[str] = described("The roles that hold a grant on any of the datasets, by name.")
    rows: list[AccessRow] = described("By dataset, and then in the schema's order.")


@strawberry.type
class Query(Root):
    @resolver()
    def exposures(
        self,
        role: Annotated[str | None, strawberry.argument(description="Only this role's.")] = None,
        dataset: Annotated[
            inputs.DatasetRef | None,
            strawberry.argument(description="Only those whose restricted or exposed field is in this dataset."),
        ] = None,
        at: inputs.AtArgument = None,
        text: Annotated[str | None, text_filter("its role, or either field's namespace, dataset or name")] = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> ExposurePage:
        """Where a role can read, downstream or through a sibling, data that is kept from it."""
        session, when = self.context.session, At(inputs.instant(at))
        views = [dataset.require(self.context)] if dataset else []
        audit = Audit(session, when, self.context.service.settings.sensitive_tags, role, views, Words.of(text))
        page = audit.page(first, after)
        items = [Exposure.of(session, each, when) for each in page.items]
        return ExposurePage(session=session, audit=audit, at=when, items=items, next=page.next, count=audit.count)

    @resolver()
    def tagged_fields(
        self,
        key: Annotated[str, strawberry.argument(description="The tag's exact key, like `pii`.")],
        value: Annotated[str | None, strawberry.argument(description="Only tags with exactly this value.")] = None,
        inherited: Annotated[bool, strawberry.argument(description="Also the fields that it flows into.")] = True,
        at: inputs.AtArgument = None,
        text: Annotated[str | None, text_filter("its namespace, dataset or name")] = None,
        first: inputs.FirstArgument = 100,
        after: inputs.AfterArgument = None,
    ) -> FieldPage:
        """The fields that carry a tag. `tags(inherited: true)` on each says where it got it from."""
        session, instant = self.context.session, inputs.instant(at)
        page, total = tagged_fields(
            session, TagQuestion(key, value, At(instant), inherited), Words.of(text), first, after
        )
        items = [Field(session=session, view=field, as_of=instant) for field in page.items]
        return FieldPage(items=items, next=page.next, count=lambda: total)

    @resolver()
    def access_matrix(
        self,
        namespace: inputs.NamespaceArgument,
        dataset: Annotated[
            str | None, strawberry.argument(description="A dataset's name. Without it, the whole namespace.")
        ] = None,
        at: inputs.AtArgument = None,
    ) -> AccessMatrix:
        """What each role can read of each field of a dataset or a namespace."""
        session, service = self.context.session, self.context.service
        matrix = Matrix(session, service.naming.dataset(namespace, dataset or ""), inputs.instant(at))
        if len(matrix) > service.settings.max_answer_fields:
            raise TooLarge(f"the matrix has {len(matrix):,} fields, too many for one answer; its export has no cap")
        rows = [
            AccessRow(field=Field(session=session, view=view, as_of=inputs.instant(at)), visibility=cells)
            for view, cells in matrix.rows()
        ]
        return AccessMatrix(roles=matrix.roles, rows=rows)
