"""A project's relations and what each depends on, under the names that dbt-ol gives them."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from graph_lineage.importers.dbt.artifacts import Manifest, Node, SemanticNode
from graph_lineage.model.errors import BadInput

_STORED = ("model", "snapshot", "seed", "source")


@dataclass(frozen=True)
class Relation:
    """One table or view. Several nodes can stand for it, as when a source names a seed's table."""

    name: str
    nodes: tuple[Node, ...]
    """The one that builds it comes first."""
    parents: tuple[str, ...]
    tests: tuple[Node, ...]

    @property
    def node(self) -> Node:
        return self.nodes[0]

    @property
    def is_built(self) -> bool:
        return _is_built(self.node)

    @property
    def has_job(self) -> bool:
        return self.is_built and self.node.resource_type != "seed"


def is_ephemeral(node: Node) -> bool:
    return node.config.materialized == "ephemeral"


def _is_built(node: Node) -> bool:
    """A model of another project, which this one refers to, has no file here."""
    return node.resource_type != "source" and bool(node.original_file_path or node.compiled_code)


def _qualified(node: Node, last: str) -> str:
    return ".".join(filter(None, (node.database, node.schema_name, last)))


def relation_name(node: Node) -> str:
    return _qualified(node, node.identifier or node.alias or node.name)


def job_name(node: Node) -> str:
    """That of `dbt-ol run` and `dbt-ol snapshot`."""
    name = _qualified(node, node.unique_id.partition(".")[2])
    return f"{name}.snapshot" if node.resource_type == "snapshot" else name


class Project:
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        nodes = manifest.nodes | manifest.sources
        self._all: dict[str, Node | SemanticNode] = {**nodes, **manifest.metrics, **manifest.semantic_models}
        self._stored = {key: it for key, it in nodes.items() if it.resource_type in _STORED and not is_ephemeral(it)}

    def parents(self, node: Node) -> tuple[str, ...]:
        """The relations that it reads, also through ephemeral models and metrics."""
        return tuple(sorted(set(map(relation_name, self._read_by(node)))))

    def _built_parents(self, node: Node) -> tuple[str, ...]:
        return tuple(sorted({relation_name(each) for each in self._read_by(node) if _is_built(each)}))

    def _read_by(self, node: Node) -> list[Node]:
        pending, seen = list(node.depends_on.nodes), set()
        while pending:
            key = pending.pop()
            if key not in seen and key not in self._stored and key in self._all:
                pending += self._all[key].depends_on.nodes
            seen.add(key)
        return [self._stored[key] for key in seen if key in self._stored]

    def relations(self) -> list[Relation]:
        """Each after those that it reads."""
        by_name: dict[str, list[Node]] = defaultdict(list)
        for node in sorted(self._stored.values(), key=lambda it: (not _is_built(it), it.unique_id)):
            by_name[relation_name(node)].append(node)
        tests = self._tests()
        relations = {
            name: Relation(name, tuple(nodes), self.parents(nodes[0]), tuple(tests[name]))
            for name, nodes in by_name.items()
        }
        # A model can read another's table as a source, and so close a circle that dbt does not see.
        for reads in (self.parents, self._built_parents):
            order = TopologicalSorter({name: () for name, each in relations.items() if not each.has_job})
            for name, each in relations.items():
                order.add(name, *(parent for parent in reads(each.node) if parent != name))
            with suppress(CycleError):
                return [relations[name] for name in order.static_order()]
        raise BadInput("the manifest's models depend on each other in a circle, which dbt does not allow")

    def _tests(self) -> dict[str, list[Node]]:
        tests = defaultdict(list)
        for _, test in sorted(self.manifest.nodes.items()):
            if test.resource_type == "test":
                # A test of a source is attached to nothing. dbt lists what a generic test is about last.
                tested = test.depends_on.nodes[-1:] if test.test_metadata.name else test.depends_on.nodes
                for key in self._stored.keys() & ([test.attached_node] if test.attached_node else tested):
                    tests[relation_name(self._stored[key])].append(test)
        return tests
