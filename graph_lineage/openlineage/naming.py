"""From the names that events and questions give to the names that are stored."""

import hmac
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

from graph_lineage.model.names import DatasetName, JobName
from graph_lineage.model.partitions import is_table_of_its_own, split_partition
from graph_lineage.model.secrets import redact_name, redact_sql
from graph_lineage.model.systems import exact_key, is_location, is_table
from graph_lineage.openlineage import wire
from graph_lineage.openlineage.decoding import whole_text
from graph_lineage.openlineage.mounts import Mounts, storage_address
from graph_lineage.util.lenient import members, objects, text
from graph_lineage.util.memo import Memo

_MOST_PARTS = 32


class Naming:
    """Takes secrets out of names and applies the namespace map. Lookups go through it too."""

    def __init__(self, namespace_map: Mapping[str, str], load_key: Callable[[], bytes] = secrets.token_bytes) -> None:
        """`load_key` is called when a name first needs a tag. Without its key, no guess can be tried against a tag."""
        self._key = cache(load_key)
        self._namespace_map = {self._shown(old): self._shown(new) for old, new in namespace_map.items()}
        self._known: Memo[tuple[str, str], DatasetName] = Memo(4_000_000)
        self.on_name: Callable[[str, str], None] | None = None
        """Hears each dataset name as it was sent, at least once."""

    def _digest(self, hidden: str) -> str:
        return hmac.new(self._key(), hidden.encode(errors="replace"), "sha256").hexdigest()

    def _shown(self, name: str) -> str:
        return redact_name(whole_text(name), self._digest)

    def namespace(self, namespace: str) -> str:
        namespace = self._shown(namespace)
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
            known = DatasetName(self.namespace(namespace), self._shown(name))
            if self.on_name:
                self.on_name(namespace, name)
            self._known.put((namespace, name), known, 100 + len(namespace) + len(name))
        return known

    def job(self, namespace: str, name: str) -> JobName:
        return JobName(self._shown(namespace), self._shown(name))

    def identifier(self, sent: str) -> str:
        """A run's id, or an operation's name. Two of those stay two, even where only a password differs."""
        return redact_name(sent, self._digest, logins_differ=True)

    def sql(self, sql: str, dialect: str) -> str:
        """To read lineage from: a table that is named by its URL is spelled as `dataset` spells it."""
        return redact_sql(sql, dialect, self._digest)


class EventNaming:
    """Names as one event means them: a partition as its table, a mounted path as its storage address."""

    def __init__(
        self,
        naming: Naming,
        inputs: Sequence[wire.Dataset] = (),
        outputs: Sequence[wire.Dataset] = (),
        mounts: Mounts = (),
        *,
        ignores_case: bool,
    ) -> None:
        self._naming, self._mounts, self.ignores_case = naming, mounts, ignores_case
        self.job, self.identifier, self.sql = naming.job, naming.identifier, naming.sql
        self._whole = frozenset(self._tables_like_partitions([*inputs, *outputs]))
        spelled = {(each.namespace, each.name): self.dataset(each.namespace, each.name) for each in inputs}
        self.inputs = tuple(dict.fromkeys(spelled.values()))
        self._sources: dict[tuple[str, str], DatasetName | None] = dict(spelled)
        self._resolved: dict[DatasetName, DatasetName] = {}
        # An edge from an output means that output, even if its name looks like a short form of an input's.
        written = (self.dataset(each.namespace, each.name) for each in outputs if inputs)
        self._like_inputs = frozenset(each for each in written if self._among_inputs(each) != each)
        self.context = (ignores_case, mounts, self._whole, self._like_inputs)
        """All that `dataset` and `source` depend on, beside the inputs."""

    def _tables_like_partitions(self, datasets: Sequence[wire.Dataset]) -> Iterator[DatasetName]:
        for dataset in datasets:
            for entry in objects(members(members(dataset.facets).get("symlinks")).get("identifiers")):
                if "=" in (name := text(entry.get("name"))) or "=" in dataset.name:
                    own = self._address(dataset.namespace, dataset.name)
                    link = self._address(text(entry.get("namespace")), name)
                    yield from (one for one, other in ((own, link), (link, own)) if is_table_of_its_own(one, other))

    def _address(self, namespace: str, name: str) -> DatasetName:
        sent = self._naming.dataset(namespace, name)
        address = storage_address(sent, self._mounts) if self._mounts else None
        return self._naming.dataset(*address) if address else sent

    def _split(self, namespace: str, name: str) -> tuple[DatasetName, str]:
        address = self._address(namespace, name)
        return (address, "") if address in self._whole else split_partition(address)

    def dataset(self, namespace: str, name: str) -> DatasetName:
        return self._split(namespace, name)[0]

    def partition(self, namespace: str, name: str) -> str:
        return self._split(namespace, name)[1] if name else ""

    def mounted(self, namespace: str, name: str) -> DatasetName | None:
        """The path under a mount, if `dataset` gives its storage address."""
        if not self._mounts or (sent := self._naming.dataset(namespace, name)) == self._address(namespace, name):
            return None
        return sent if self._address(namespace, name) in self._whole else split_partition(sent)[0]

    def reference(self, entry: Mapping[str, Any]) -> DatasetName | None:
        namespace, name = text(entry.get("namespace")), text(entry.get("name"))
        return self.dataset(namespace, name) if namespace and name else None

    def source(self, entry: Mapping[str, Any]) -> DatasetName | None:
        """The dataset that an edge starts from: the one input that its name can mean, if just one fits."""
        spelled = (text(entry.get("namespace")), text(entry.get("name")))
        if spelled not in self._sources:
            named = self.reference(entry)
            meant = self._sources[spelled] = (
                named if not named or named in self._like_inputs else self._among_inputs(named)
            )
            if named and meant and meant != named:
                self._resolved[named] = meant
        return self._sources[spelled]

    def take_resolved(self) -> tuple[tuple[DatasetName, DatasetName], ...]:
        """The names that `source` has taken for an input since the last call, each with that input."""
        resolved, self._resolved = self._resolved, {}
        if resolved:
            self._sources.clear()
        return tuple(resolved.items())

    def _among_inputs(self, named: DatasetName) -> DatasetName:
        if named in self._inputs_by_key.get(("exact", *(key := exact_key(named))), ()):
            return named
        folded = (key.namespace.casefold(), key.name.casefold())
        folders = accumulate(key.name.split("/")[:-1][:_MOST_PARTS], "{}/{}".format) if is_location(named) else ()
        for keys in (
            [("exact", *key)],
            [("folded", *folded)],
            [("ending", *folded)],
            [("exact", key.namespace, folder) for folder in folders],
        ):
            if found := {exact_key(each): each for it in keys for each in self._inputs_by_key.get(it, ())}:
                return found.popitem()[1] if len(found) == 1 else named
        return named

    @cached_property
    def _inputs_by_key(self) -> dict[tuple[str, str, str], list[DatasetName]]:
        found: dict[tuple[str, str, str], list[DatasetName]] = {}
        for each in self.inputs:
            key = exact_key(each)
            namespace, name = key.namespace.casefold(), key.name.casefold()
            parts = name.split(".")[1:][-_MOST_PARTS:] if is_table(each) else []
            endings = (("ending", namespace, ".".join(parts[start:])) for start in range(len(parts)))
            for it in (("exact", *key), ("folded", namespace, name), *endings):
                found.setdefault(it, []).append(each)
        return found
