"""The governed portal through which staff read the warehouse, in the shape that duckdb-acl reports it.

Two grants are mistakes, for `exposures` to find. Analysts see `customers.email` masked, yet read it whole in
`newsletter`. Support may not see `customers.birth_date`, yet `callers` shows it from the same origin.
Marketing has no grant on `customers`, so the two of its protected columns that it reads elsewhere are reported too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from graph_lineage.demo import marts, sources, wire
from graph_lineage.demo.history import CRM_RETIRED, NIGHTS
from graph_lineage.demo.staging import WAREHOUSE
from graph_lineage.demo.tables import Table, columns
from graph_lineage.demo.wire import Json, facet
from graph_lineage.model.names import DatasetName, JobName

PORTAL = "acl://prod"
_PRODUCER = "https://fernhill.example/acl-otel"

customers = Table(
    PORTAL, "portal.sales.customers", "team:analytics", "Customers, as each role may see them.",
    columns("""
        customer_id     | BIGINT  | c.customer_id
        full_name       | VARCHAR | c.full_name
        email           | VARCHAR | c.email
        phone           | VARCHAR | c.phone
        birth_date      | DATE    | c.birth_date
        address         | STRUCT
        address.street  | VARCHAR | c.street
        address.city    | VARCHAR | c.city
        address.country | VARCHAR | c.country
        may_email       | BOOLEAN | c.may_email
        plan            | VARCHAR | c.plan
    """),
    reads={"c": marts.customers},
    kind="VIEW",
)  # fmt: skip
callers = Table(
    PORTAL, "portal.support.callers", "team:support", "For checking who is on the phone.",
    columns("""
        customer_id   | BIGINT  | c.customer_id
        phone         | VARCHAR | c.phone
        date_of_birth | DATE    | c.birth_date | Asked as a security question
    """),
    reads={"c": marts.customers},
    kind="VIEW",
)  # fmt: skip
newsletter = Table(
    PORTAL, "portal.marketing.newsletter", "team:marketing", "Who gets this week's newsletter.",
    columns("""
        recipient | VARCHAR | c.email
        country   | VARCHAR | c.address.country
        plan      | VARCHAR | c.plan
    """),
    reads={"c": customers},
    where="c.may_email",
)  # fmt: skip


def _view(name: str, table: Table) -> Table:
    copied = tuple(it._replace(expression=f"t.{it.name}") for it in table.columns)
    return Table(PORTAL, name, table.owner, table.description, copied, reads={"t": table}, kind="VIEW")


revenue = _view("portal.finance.revenue", marts.daily_revenue)
margins = _view("portal.finance.margins", marts.product_margin)
audiences = _view("portal.marketing.audiences", marts.customer_value)
churn = _view("portal.marketing.churn", marts.churn_risk)


def events(nights: Sequence[datetime]) -> Iterator[Json]:
    yield from _attachments(nights)
    defined = set()
    for age, table, tags in _grants():
        created = {} if table.name in defined else {"lifecycleStateChange": wire.lifecycle("CREATE")}
        defined.add(table.name)
        definition = table if table.kind == "VIEW" else replace(table, reads={})
        yield wire.dataset_event(_office_hours(nights[age]), wire.described(definition, tags, **created), _PRODUCER)
    for age in range(2, NIGHTS, 7):
        yield _mailing(_office_hours(nights[age]))


def _grants() -> Iterator[tuple[int, Table, list[Json]]]:
    """Each definition: how many days ago, of which table, and with which role tags."""
    analyst = _role("analyst", "customer_id address.city address.country may_email plan", masked="email")
    others = analyst + _role("auditor", _all(customers), rls=True) + _role("mailer", "email address may_email plan")
    support = "customer_id full_name phone address plan"
    yield NIGHTS, customers, others + _role("support", f"{support} email")
    yield 10, customers, others + _role("support", support, masked="email")
    yield 21, callers, _role("support", _all(callers))
    senders = _role("marketing", _all(newsletter)) + _role("mailer", can="insert,delete")
    yield NIGHTS, newsletter, senders
    yield 5, newsletter, senders + _role("analyst", _all(newsletter))
    staff = _role("finance", _all(revenue)) + _role("analyst", _all(revenue))
    yield NIGHTS, revenue, staff + _role("contractor", "day orders")
    yield 12, revenue, staff
    yield NIGHTS, margins, _role("finance", _all(margins))
    yield NIGHTS, audiences, _role("marketing", _all(audiences)) + _role("analyst", _all(audiences))
    yield NIGHTS, churn, _role("marketing", _all(churn), rls=True)


def _all(table: Table) -> str:
    return " ".join(it.name for it in table.columns if "." not in it.name)


def _role(name: str, visible: str = "", *, masked: str = "", can: str = "select", rls: bool = False) -> list[Json]:
    key = f"acl.role.{name}"
    tags = [(key, can, ""), *([(f"{key}.rls", "true", "")] if rls else [])]
    tags += [(key, "visible", field) for field in visible.split()]
    tags += [(key, "masked", field) for field in masked.split()]
    return [wire.tag(*it, source="DUCKDB_ACL") for it in tags]


def _attachments(nights: Sequence[datetime]) -> Iterator[Json]:
    def source(namespace: str, alias: str, kind: str, **facets: Json) -> Json:
        facets["dataSource"] = facet(name=alias, uri=namespace)
        facets["datasetType"] = facet(datasetType="SOURCE", subType=kind)
        return wire.named(DatasetName(namespace, alias), **facets)

    crm = (sources.CRM, "crm", "MYSQL")
    for attached in ((sources.SHOP, "shop", "POSTGRES"), (WAREHOUSE, "dwh", "POSTGRES"), crm):
        yield wire.dataset_event(nights[NIGHTS], source(*attached), _PRODUCER)
    detached = source(*crm, lifecycleStateChange=wire.lifecycle("DROP"))
    yield wire.dataset_event(_office_hours(nights[CRM_RETIRED]), detached, _PRODUCER)


def _mailing(at: datetime) -> Json:
    name = JobName(f"{PORTAL}/client/gateway", "refresh_newsletter")
    return wire.run_event(
        "COMPLETE",
        at,
        wire.named(name, sql=facet(query=f"INSERT INTO {newsletter.name}\n{newsletter.sql()}")),
        wire.run_id(name, at),
        inputs=[customers],
        outputs=[wire.described(newsletter)],
        producer=_PRODUCER,
        duckdb_acl=facet(client="gateway", subject="svc-mailer", roles=["mailer"]),
    )


def _office_hours(night: datetime) -> datetime:
    return night + timedelta(hours=10)
