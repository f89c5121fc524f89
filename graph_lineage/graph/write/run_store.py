"""The claims about runs. They are the most numerous, so they are kept on the `Run` itself, and in short.

A job's runs differ in little but their times, ids and facets. The rest of their claims is a **template**, which is
stored once. This is for the benchmark's "A repeated identical run", which takes over a third more disk without it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from string import Template

import msgspec
import orjson
from msgspec import structs

from graph_lineage.graph.engine import Execute
from graph_lineage.graph.write.stores import ClaimStore, DocumentStore, as_text
from graph_lineage.model.arrivals import RunArrivals
from graph_lineage.model.claims import JobClaims
from graph_lineage.model.documents import Document
from graph_lineage.model.names import content_id
from graph_lineage.model.runs import Detail, RunClaims
from graph_lineage.util.memo import Memo

_TIME = re.compile(r"(?<=[:\[,])([1-9]\d{14,18})(?=[,\]}])")
"""An instant or a stamp. Any other number that it finds comes back unchanged too."""
_TEMPLATES_NOTED = 4

_decode_own = msgspec.json.Decoder(tuple[int, list[int], RunArrivals]).decode


class RunStore(ClaimStore):
    """By the run's key. Its claims are written and deleted with its node."""

    def __init__(self, execute: Execute, cache: Memo[str, str], documents: DocumentStore) -> None:
        super().__init__(execute, cache)
        self._documents = documents
        self._templates: set[Document] = set()

    def _read(self, ids: list[str]) -> Iterator[Sequence[str]]:
        rows = self._execute("read/run_claims", ids=ids)
        templated = {key: _document_id(job, template) for key, _, job, template, *_ in rows if template}
        self._documents.load(templated.values(), _decode_template)
        facets: dict[str, dict[str, str]] = {key: {} for key in templated}
        for key, name, facet in self._execute("read/linked_facets", ids=list(templated)):
            facets[key][name] = facet
        for key, text, _, template, *run_ids in rows:
            if template:
                whole = _filled(self._documents.get(templated[key], _decode_template), text)
                text = as_text(_with_ids(whole, facets[key], *(each or "" for each in run_ids)))
            yield key, text

    def properties(self, key: str, job: JobClaims) -> dict[str, str | None]:
        """To be set on the node. A template is shared only once a second run has it, since `prune` deletes none."""
        claims = self.get(key, RunClaims)
        self._remember(key, text := as_text(claims))
        if claims.terminal and not claims.failed:
            content, own = _split(_with_ids(claims, {}, "", "", ""))
            template = content_id(content)[:12]
            first = job.run_templates.setdefault(template, key[:12])
            if first != key[:12]:
                self._templates.add(Document(_document_id(claims.job, template), content))
                return {"claims": own, "template": template}
            if len(job.run_templates) > _TEMPLATES_NOTED:
                job.run_templates = {template: first}
        return {"claims": text, "template": None}

    def delete(self, node_id: str) -> None:
        self._cache.discard(node_id)

    def save(self) -> None:
        self._documents.add_all(self._templates)


def _document_id(job_id: str, template: str) -> str:
    """A template's own id only has to tell it from the job's others, so it is short."""
    return job_id[:20] + template


def _with_ids(claims: RunClaims, facets: Mapping[str, str], run_id: str, parent: str, root: str) -> RunClaims:
    """These are in the graph already, as the node's properties and links."""
    details = dict(claims.details)
    for name, relative in ((Detail.PARENT.value, parent), (Detail.ROOT.value, root)):
        if name in details and (named := details[name][1]):
            details[name] = [details[name][0], [named[0], relative]]
    linked = {name: [weight, facets.get(name, "")] for name, (weight, _) in claims.facets.items()}
    return structs.replace(claims, run_id=run_id, facets=linked, details=details)


def _split(claims: RunClaims) -> tuple[bytes, str]:
    """A template, and what fills it."""
    parts = _TIME.split(as_text(structs.replace(claims, arrivals=RunArrivals())).replace("$", "$$"))
    times: dict[str, str] = {}
    parts[1::2] = [times.get(each) or times.setdefault(each, f"$t{len(times)}") for each in parts[1::2]]
    own = (claims.started, [int(each) - claims.started for each in times], claims.arrivals)
    return orjson.dumps("".join(parts)), as_text(own)


def _decode_template(content: bytes) -> Template:
    return Template(orjson.loads(content))


def _filled(template: Template, own: str) -> RunClaims:
    started, offsets, arrivals = _decode_own(own)
    text = template.substitute({f"t{place}": started + each for place, each in enumerate(offsets)})
    return structs.replace(msgspec.json.decode(text, type=RunClaims), arrivals=arrivals)
