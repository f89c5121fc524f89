"""Identities. An id is a hash of an identity tuple, so names may be long and hold any character."""

from functools import lru_cache
from hashlib import blake2b, sha256
from typing import NamedTuple

import orjson


def digest_of(body: bytes) -> bytes:
    """For whole events. Processors have instructions for this hash, so it is the faster one on kilobytes."""
    return sha256(body).digest()[:16]


def content_id(content: bytes) -> str:
    return blake2b(content, digest_size=16).hexdigest()


def identity(*parts: object) -> str:
    return content_id(orjson.dumps(parts))


_LONGEST_REMEMBERED = 500
# The writer asks for the id of each name many times an event. Without this cache and those in `systems` and
# `secrets.documents`, the benchmark's "Ingest of lineage never seen before" loses a tenth of its rate.
_remembered_identity = lru_cache(maxsize=16_384)(identity)


def _named_identity(kind: str, namespace: str, name: str) -> str:
    if len(namespace) + len(name) > _LONGEST_REMEMBERED:
        return identity(kind, namespace, name)
    return _remembered_identity(kind, namespace, name)


class DatasetName(NamedTuple):
    namespace: str
    name: str

    @property
    def id(self) -> str:
        return _named_identity("dataset", self.namespace, self.name)


class JobName(NamedTuple):
    namespace: str
    name: str

    @property
    def id(self) -> str:
        return _named_identity("job", self.namespace, self.name)


def sort_key(namespace: str, name: str) -> str:
    """Orders as the pair does, and is short enough for a range index."""
    return f"{namespace}\x01{name}"[:1000]


def run_key_prefix(run_id: str) -> str:
    return identity("run", run_id)[:20]


def run_key(job_id: str, run_id: str) -> str:
    """Producers reuse run ids across jobs, so a run is known by both. A prefix seek finds it by run id alone."""
    return run_key_prefix(run_id) + job_id[:12]


def field_id(dataset_id: str, key: str) -> str:
    """A dataset's fields start alike, so they sit together in the index."""
    return id_prefix(dataset_id) + identity(dataset_id, key)[:16]


def id_prefix(node_id: str) -> str:
    """What the ids of a dataset name and of its fields share."""
    return node_id[:16]


def role_id(name: str) -> str:
    return identity("role", name)


def tag_id(key: str) -> str:
    return identity("tag", key)
