"""The Neo4j of a test run. Community has one database, so tests take turns and each starts by emptying it."""

import os
from contextlib import contextmanager
from typing import NamedTuple

import neo4j
import pytest

from graph_lineage.local_neo4j import DEFAULT_VERSION, JavaMissing, LocalNeo4j, find_java

ENGINES = ["embedded", "neo4j"]
EXISTING = "GRAPH_LINEAGE_TEST_NEO4J"


class Database(NamedTuple):
    uri: str
    user: str
    password: str
    driver: neo4j.Driver

    @property
    def settings(self):
        return {"neo4j": self.uri, "neo4j_user": self.user, "neo4j_password": self.password}

    @property
    def environment(self):
        return {f"GRAPH_LINEAGE_{name.upper()}": value for name, value in self.settings.items()}

    def cypher(self, statement, **parameters):
        with self.driver.session() as session:
            return session.run(statement, parameters).data()

    def claim(self):
        """Marks an empty database as the tests' own, and refuses any other: a wrong address must cost no data."""
        if not self.cypher("SHOW INDEXES YIELD name WHERE name = 'owned_by_tests'"):
            if self.cypher("MATCH (n) RETURN 1 LIMIT 1"):
                pytest.exit(f"tests empty their Neo4j, and {self.uri} holds data that is not theirs")
            self.cypher("CREATE INDEX owned_by_tests FOR (n:OwnedByTests) ON (n.unused)")

    def refresh_statistics(self):
        """For a test of plans, which would otherwise depend on the graphs of earlier tests."""
        self.cypher("CALL db.prepareForReplanning()")

    def clear(self):
        self.cypher("MATCH (n) DETACH DELETE n")


def skip_unless_ci(reason):
    if os.environ.get("CI", "").lower() not in ("", "0", "false"):
        pytest.fail(f"CI must not skip this: {reason}", pytrace=False)
    pytest.skip(reason)


@contextmanager
def local_neo4j(folder):
    version = os.environ.get("GRAPH_LINEAGE_NEO4J_VERSION") or DEFAULT_VERSION
    # A test run is too short for the optimising compiler to pay for itself.
    java_options = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:ReservedCodeCacheSize=256m")
    # Planning is most of Neo4j's work here, and every test changes the statistics and the sizes that it goes by.
    settings = ("dbms.cypher.min_replan_interval=1h",)
    settings += ("internal.cypher.use_parameter_size=false",) * (version == DEFAULT_VERSION)
    server = LocalNeo4j(folder, version=version, page_cache="128m", java_options=java_options, settings=settings)
    try:
        find_java(server.release.oldest_java)
    except JavaMissing as error:
        skip_unless_ci(str(error))
    with server:
        yield server


@contextmanager
def connected(uri, user, password):
    with neo4j.GraphDatabase.driver(uri, auth=(user, password), notifications_min_severity="OFF") as driver:
        database = Database(uri, user, password, driver)
        database.claim()
        yield database
