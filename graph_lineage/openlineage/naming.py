"""From the names in an event to identities."""

from collections.abc import Iterable, Mapping
from typing import Any

from graph_lineage.model.names import DatasetName, JobName
from graph_lineage.model.secrets import redact_text
from graph_lineage.openlineage.decoding import whole_text
from graph_lineage.util.lenient import text
from graph_lineage.util.memo import Memo


class Naming:
    """Takes passwords out of names and applies the namespace map. Lookups go through it too."""

    def __init__(self, namespace_map: Mapping[str, str]) -> None:
        self._namespace_map = {redact_text(old): redact_text(new) for old, new in namespace_map.items()}
        self._known: Memo[tuple[str, str], DatasetName] = Memo(4_000_000)

    def namespace(self, namespace: str) -> str:
        namespace = redact_text(whole_text(namespace))
        followed = set()
        while namespace in self._namespace_map and namespace not in followed:
            followed.add(namespace)
            namespace = self._namespace_map[namespace]
        # Namespaces that map to each other are one, under the same spelling from either side.
        return self._first_of_cycle(namespace) if namespace in self._namespace_map else namespace

    def _first_of_cycle(self, namespace: str) -> str:
        cycle = [namespace]
        while (following := self._namespace_map[cycle[-1]]) != namespace:
            cycle.append(following)
        return min(cycle)

    def dataset(self, namespace: str, name: str) -> DatasetName:
        known = self._known.get((namespace, name))
        if known is None:
            known = DatasetName(self.namespace(namespace), redact_text(whole_text(name)))
            self._known.put((namespace, name), known, 100 + len(namespace) + len(name))
        return known

    def job(self, namespace: str, name: str) -> JobName:
        return JobName(redact_text(whole_text(namespace)), redact_text(whole_text(name)))


class EventNaming:
    """Names as one event means them."""

    def __init__(self, naming: Naming, inputs: Iterable[tuple[str, str]], *, ignores_case: bool) -> None:
        self._naming = naming
        self.ignores_case = ignores_case
        spelled = {each: self.dataset(*each) for each in inputs}
        self.inputs = tuple(dict.fromkeys(spelled.values()))
        self._sources: dict[tuple[str, str], DatasetName | None] = dict(spelled)

    def spelled(self, namespace: str, name: str) -> DatasetName:
        return self._naming.dataset(namespace, name)

    def dataset(self, namespace: str, name: str) -> DatasetName:
        return self._naming.dataset(namespace, name.lower() if self.ignores_case else name)

    def reference(self, entry: Mapping[str, Any]) -> DatasetName | None:
        namespace, name = text(entry.get("namespace")), text(entry.get("name"))
        return self.dataset(namespace, name) if namespace and name else None

    def source(self, entry: Mapping[str, Any]) -> DatasetName | None:
        """The dataset that an edge starts from: the input that differs from it only in case, if just one does."""
        spelled = (text(entry.get("namespace")), text(entry.get("name")))
        if spelled not in self._sources:
            self._sources[spelled] = self._among_inputs(self.reference(entry))
        return self._sources[spelled]

    def _among_inputs(self, named: DatasetName | None) -> DatasetName | None:
        if named is None or named in self.inputs:
            return named
        folded = (named.namespace.casefold(), named.name.casefold())
        alike = [each for each in self.inputs if (each.namespace.casefold(), each.name.casefold()) == folded]
        return alike[0] if len(alike) == 1 else named
