"""Random roles, grants, policies and views in a real server. What a role sees is what its SELECT gives."""

import random
from collections import Counter

import psycopg
import pytest

COLUMNS = ("a", "b", "c")
ROWS = 4
ROLES, TABLES, VIEWS = 7, 5, 12
SEEN = """{ datasets(first: 10000) { items {
  name fields { name access { role visibility rowFiltered } }
} } }"""
CROSS_JOIN = "SELECT x.{p} AS a, y.n AS b, 0 AS c FROM {x} x, (SELECT count({q})::int AS n FROM {whole}) y"
COLUMN_SUBQUERY = "SELECT {p} AS a, (SELECT count({q})::int FROM {whole}) AS b, 0 AS c FROM {x}"
# Every view has one row for each row of `x`. No planner can tell that the conditions always hold.
QUERIES = (
    "SELECT a, b, c FROM {x}",
    "SELECT {p} AS a, {p} + 1 AS b, 0 AS c FROM {x}",
    "SELECT 1 AS a, 2 AS b, 3 AS c FROM {x}",
    "SELECT {p} AS a, 0 AS b, 0 AS c FROM {x} WHERE {q} IS DISTINCT FROM -1",
    "SELECT {p} AS a, length(row_to_json(x)::text) AS b, 0 AS c FROM {x} x",
    CROSS_JOIN,
    COLUMN_SUBQUERY,
    "SELECT a, x.{p} AS b, y.{q} AS c FROM {x} x LEFT JOIN {whole} y USING (a)",
    "SELECT {p} AS a, 0 AS b, 0 AS c FROM {x} UNION ALL SELECT {q}, 0, 0 FROM {whole} WHERE {q} < 0",
    "SELECT {p} AS a, 0 AS b, 0 AS c FROM {x} x WHERE NOT EXISTS (SELECT FROM {whole} y WHERE y.{q} = -1 - x.{p})",
    "WITH used AS (SELECT {p}, {q} AS z FROM {x}), idle AS (SELECT * FROM {whole}) SELECT {p} a, 0 b, 0 c FROM used",
    "SELECT {p} AS a, 0 AS b, ('{whole}'::regclass)::int AS c FROM {x}",
)


class World:
    """Its roles and schemas start with its seed, so that several can share a database."""

    def __init__(self, seed, release):
        self.random, self.release = random.Random(seed), release
        self.roles = [f"w{seed}_r{n}" for n in range(ROLES)]
        self.nobody = f"w{seed}_nobody"
        self.schemas = [f"w{seed}_s{n}" for n in range(2)]
        self.relations, self.tables, self.readable_by_views = [], [], []
        self.over_cross_join = set()

    def chance(self, share):
        return self.random.random() < share

    def grantee(self):
        owner = ["pg_database_owner"] if self.release >= 14 else []
        return self.random.choice([*self.roles, *self.roles, "PUBLIC", *owner])

    def definitions(self):
        yield from self._roles()
        for schema in self.schemas:
            yield f"CREATE SCHEMA {schema} AUTHORIZATION {self.random.choice(self.roles)}"
        # Views read it beside their main source. It has no row security, which would change values and not rows.
        yield from self._table(whole := f"{self.schemas[0]}.whole")
        for number in range(TABLES):
            yield from self._table(name := f"{self.random.choice(self.schemas)}.t{number}")
            self.tables.append(name)
        for number in range(VIEWS):
            yield from self._view(f"{self.random.choice(self.schemas)}.v{number}", whole)
        for relation in self.relations:
            if self.chance(0.7):
                yield f"ALTER TABLE {relation} OWNER TO {self.random.choice(self.roles)}"

    def _roles(self):
        yield f"CREATE ROLE {self.nobody}"
        for index, role in enumerate(self.roles):
            options = (("NOINHERIT", 0.3), ("BYPASSRLS", 0.15), ("SUPERUSER", 0.05))
            yield f"CREATE ROLE {role} {' '.join(option for option, share in options if self.chance(share))}"
            groups = [each for each in self.roles[:index] if self.chance(0.25)]
            groups += [
                it for it in ("pg_read_all_data", "pg_write_all_data") if self.release >= 14 and self.chance(0.1)
            ]
            for group in groups:
                inherit = self.random.choice(["", "WITH INHERIT TRUE", "WITH INHERIT FALSE", "WITH SET FALSE"])
                yield f"GRANT {group} TO {role} {inherit if self.release >= 16 else ''}"

    def _table(self, name):
        parted = self.chance(0.2)
        yield f"CREATE TABLE {name} (gone int, a int, b int, c int) {'PARTITION BY LIST (a)' if parted else ''}"
        yield f"ALTER TABLE {name} DROP COLUMN gone"
        if parted:
            yield f"CREATE TABLE {name}_rest PARTITION OF {name} DEFAULT"
            self.relations.append(f"{name}_rest")
        yield f"INSERT INTO {name} SELECT n, n, n FROM generate_series(1, {ROWS}) n"
        self.relations.append(name)

    def _view(self, name, whole):
        template, (p, q) = self.random.choice(QUERIES), self.random.sample(COLUMNS, 2)
        source = self.random.choice(self.tables + self.readable_by_views)
        query = template.format(x=source, whole=whole, p=p, q=q)
        if template == CROSS_JOIN or source in self.over_cross_join:
            self.over_cross_join.add(name)
        invoker = self.random.choice(["", "(security_invoker)", "(security_invoker = on)", "(security_barrier)"])
        if self.chance(0.1) and not self.readable_by_views:
            yield f"CREATE MATERIALIZED VIEW {name} AS {query}"
        else:
            yield f"CREATE VIEW {name} {f'WITH {invoker}' if invoker and self.release >= 15 else ''} AS {query}"
        self.relations.append(name)
        if template != COLUMN_SUBQUERY:  # Through another view, such a column counts as readable.
            self.readable_by_views.append(name)

    def changes(self):
        for schema in self.schemas:
            for _ in range(4):
                yield self._privilege("USAGE", f"SCHEMA {schema}")
        for relation in self.relations:
            for _ in range(self.random.randrange(6)):
                columns = ", ".join(self.random.sample(COLUMNS, self.random.randint(1, 3)))
                what = ["SELECT", "SELECT", "ALL", f"SELECT ({columns})", f"SELECT ({columns})", f"UPDATE ({columns})"]
                yield self._privilege(self.random.choice(what), relation)
        for table in self.tables:
            yield f"ALTER TABLE {table} {'ENABLE' if self.chance(0.5) else 'DISABLE'} ROW LEVEL SECURITY"
            yield f"ALTER TABLE {table} {'FORCE' if self.chance(0.3) else 'NO FORCE'} ROW LEVEL SECURITY"
            for _ in range(self.random.randrange(3)):
                kind = "RESTRICTIVE" if self.chance(0.3) else "PERMISSIVE"
                command = self.random.choice(["SELECT", "ALL", "ALL", "UPDATE"])
                rule = self.random.choice(["USING (true)", "USING (true)", "USING (a < 3)", "USING (false)"])
                rule = "WITH CHECK (true)" if command != "SELECT" and self.chance(0.2) else rule
                name = f"p{self.random.getrandbits(32)}"
                yield f"CREATE POLICY {name} ON {table} AS {kind} FOR {command} TO {self.grantee()} {rule}"
        yield f"ALTER ROLE {self.random.choice(self.roles)} {self.random.choice(['INHERIT', 'NOINHERIT'])}"
        yield f"ALTER DATABASE shop OWNER TO {self.random.choice(self.roles)}"

    def _privilege(self, what, on):
        return f"GRANT {what} ON {on} TO {self.grantee()}" if self.chance(0.85) else (
            f"REVOKE {what} ON {on} FROM {self.grantee()}"
        )  # fmt: skip


def selected(connection, world):
    """Whether rows are missing, for each column that a role can select. A role with no grant stands for `public`.

    None where SELECT cannot tell: if one side of a join is plainly empty, the planner skips the other and its checks.
    """
    found = {}
    for role in (*world.roles, world.nobody):
        connection.execute(f"SET ROLE {role}")
        for relation in world.relations:
            for column in COLUMNS:
                try:
                    rows = connection.execute(f"SELECT {column} FROM {relation}", prepare=False).fetchall()
                except psycopg.errors.InsufficientPrivilege:
                    continue
                undecided = not rows and relation in world.over_cross_join
                for name in (role, "public") if role == world.nobody else (role,):
                    found[name, f"shop.{relation}", column] = None if undecided else len(rows) < ROWS
        connection.execute("RESET ROLE")
    return found


def reported(server, worlds):
    roles = {f"shop.{it}": {*world.roles, world.nobody, "public"} for world in worlds for it in world.relations}
    found = {}
    for dataset in server.query(SEEN)["datasets"]["items"]:
        for field in dataset["fields"]:
            for access in (each for each in field["access"] if each["role"] in roles[dataset["name"]]):
                assert access["visibility"] == "VISIBLE"
                found[access["role"], dataset["name"], field["name"]] = access["rowFiltered"]
    return found


@pytest.mark.parametrize(
    "seeds", [range(4), *(pytest.param(range(n, n + 4), marks=pytest.mark.slow) for n in range(4, 40, 4))], ids=str
)
def test_visibility_is_what_set_role_and_select_give(database, embedded_server, seeds):
    worlds = [World(seed, database.release) for seed in seeds]
    database.run(";".join(statement for world in worlds for statement in world.definitions()))
    for _ in range(2):  # The second import has to take away as well as give.
        database.run(";".join(statement for world in worlds for statement in world.changes()))
        database.import_to(embedded_server)
        truth = {key: it for world in worlds for key, it in selected(database.connection, world).items()}
        ours = reported(embedded_server, worlds)
        decided = (key for key in truth | ours if truth.get(key, True) is not None)
        assert {key: (ours.get(key), truth.get(key)) for key in decided if ours.get(key) != truth.get(key)} == {}
        outcomes = Counter(truth.values())
        asked = sum(len(world.relations) for world in worlds) * len(COLUMNS) * (ROLES + 2)
        assert min(outcomes[True], outcomes[False], asked - len(truth)) > 0, "the worlds are too plain to tell"
