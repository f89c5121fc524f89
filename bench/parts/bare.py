"""The backward trace as one Cypher statement, sent with Neo4j's driver: what the graph alone costs."""

from statistics import median
from time import perf_counter

import neo4j

from bench.client import BenchError
from bench.plan import Figures
from bench.processes import Bolt
from bench.timing import TIMINGS, Question, with_spread
from bench.warehouse import Column

_WARM_UP_PASSES = 10
_TRACE = """MATCH (start:Field {dataset: $table, name: $name}) WHERE start.namespace = $namespace
MATCH (start)<-[:FLOWS_TO {current: true, direct: true}]-{0,9}(target)
WITH DISTINCT target
MATCH (source)-[:FLOWS_TO {current: true, direct: true}]->(target)
RETURN collect(DISTINCT [source.dataset, source.name, target.dataset, target.name])"""


def measure(bolt: Bolt, namespace: str, questions: list[Question], passes: int) -> Figures:
    with neo4j.GraphDatabase.driver(bolt.uri, auth=(bolt.user, bolt.password)) as driver, driver.session() as session:

        def seconds(question: Question) -> float:
            start = question.about
            assert isinstance(start, Column)
            started = perf_counter()
            edges = session.run(_TRACE, namespace=namespace, table=start.table, name=start.name).single(strict=True)[0]
            taken = perf_counter() - started
            if {(Column(*edge[:2]), Column(*edge[2:])) for edge in edges} != question.expected:
                raise BenchError(f"wrong answer of the bare statement for {start}")
            return taken

        for question in questions * _WARM_UP_PASSES:
            seconds(question)
        return with_spread([{"bare": median(map(seconds, questions * passes))} for _ in range(TIMINGS)])
