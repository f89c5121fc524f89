"""The demo in real Neo4j, for comparing Neo4j Browser's saved queries with what GraphQL answers."""

import re
from datetime import UTC, datetime, timedelta

from tests.support import events as ol

NOW = datetime.now(UTC)
CURRENT = {"start": None, "end": None, "at": None}


def ago(days):
    return (NOW - timedelta(days=days)).isoformat()


TIMES = {
    "now": {},
    "since": {"start": ago(2)},
    "window": {"start": ago(12), "end": ago(7)},
    "instant": {"at": ago(7)},
}
# What the demo lacks: a cycle, 2^20 paths through diamonds, and a job that changed its mind.
KNOTS = [
    ol.write("there", "b", {"x": "a.x"}, at=ago(9)),
    ol.write("back", "a", {"x": "b.x"}, at=ago(9)),
    ol.write("moved", "c", {"x": "a.x"}, at=ago(10)),
    ol.write("moved", "c", {"x": "b.x"}, at=ago(8)),
    ol.write("moved", "c", {"x": "other.x"}, at=ago(1)),
    *(ol.write("mix", f"d{n + 1}", {to: [f"d{n}.x", f"d{n}.y"] for to in "xy"}, at=ago(3)) for n in range(20)),
]


def queries_in(folder):
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.cypher"))}


def graphql_time(time):
    return {"window": time} if time.keys() & {"start", "end"} else time


class Demo:
    def __init__(self, server, database):
        self.server, self.database = server, database
        query = "{ datasets(first: 1000) { items { namespace name aliases { namespace name } fields { name } } } }"
        self.datasets = server.query(query)["datasets"]["items"]
        self.shown = {alias["name"]: it["name"] for it in self.datasets for alias in (it, *it["aliases"])}
        self.fields = [((it["namespace"], it["name"]), field["name"]) for it in self.datasets for field in it["fields"]]

    def run(self, query, **parameters):
        with self.database.driver.session() as session:
            return list(session.run(query, parameters))

    def heading(self, query):
        """The parameters that the query's second line suggests."""
        (literal,) = re.findall(r"^// :param (.*)$", query, re.MULTILINE)
        return self.database.cypher(f"RETURN {literal} AS given")[0]["given"]

    def trace(self, query, field, **parameters):
        return self.run(query, **{"depth": None, "indirect": True, **ol.field_ref(field), **parameters})

    def sample(self, every):
        chosen = [
            (("postgres://warehouse:5432", "dwh.reports.board_kpis"), "net_revenue"),
            (("postgres://shop-db:5432", "shop.public.customers"), "email"),
            *(((ol.NAMESPACE, name), "x") for name in ("a", "c", "d10")),
            *[field for field in self.fields if "." in field[1] and field[0][0] != ol.NAMESPACE][:: min(every, 11)],
        ]
        return chosen + [field for field in self.fields if field[0][0] != ol.NAMESPACE][::every]
