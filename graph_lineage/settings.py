"""How a server is set up. Each setting is a flag of `serve` and a GRAPH_LINEAGE_* variable of the same name."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from graph_lineage.model.secrets import redact_text

MEGABYTE = 2**20


class Role(StrEnum):
    """The part of the work that a server does."""

    ALL = "all"
    INGEST = "ingest"
    QUERY = "query"
    PROJECT = "project"


def _fingerprint(key: str) -> str:
    """Too short to confirm a guess of the key."""
    return "a key with the fingerprint " + hashlib.sha256(os.fsencode(key)).hexdigest()[:4]


@dataclass(frozen=True, kw_only=True)
class Settings:
    data_dir: Path = Path("graph-lineage-data")
    journal: str | None = field(default=None, repr=False)
    role: Role = Role.ALL
    neo4j: str | None = None
    neo4j_user: str = "neo4j"
    neo4j_password: str | None = field(default=None, repr=False)
    neo4j_database: str | None = None
    lock_timeout: float | None = None

    role_prefix: str = "acl.role."
    namespace_map: Mapping[str, str] = field(default_factory=dict)
    name_key: str | None = field(default=None, repr=False)
    infer_sql: bool = True
    max_clock_skew: int = 86_400

    sensitive_tags: tuple[str, ...] = ("pii",)

    alert_hosts: tuple[str, ...] = ()
    alert_interval: float = 10.0
    alert_lateness: int = 3600
    public_url: str | None = None

    max_event_bytes: int = 32 * MEGABYTE
    max_batch_bytes: int = 128 * MEGABYTE
    max_body_memory: int = 160 * MEGABYTE
    max_connections: int = 1000
    read_timeout: float = 15.0
    max_json_depth: int = 200
    max_answer_fields: int = 100_000
    query_timeout: float = 30.0
    read_wait: float = 5.0
    max_queued_queries: int = 256
    max_backlog: int = 10_000_000
    min_free_bytes: int = 64 * MEGABYTE

    @property
    def reading_flags(self) -> dict[str, str]:
        """Every setting that changes how events are read, by its flag, with no password."""
        pairs = sorted(f"{redact_text(old)}={redact_text(new)}" for old, new in self.namespace_map.items())
        # One that was made for a folder is not compared: the servers of an upgraded fleet each have their own.
        name_key = {"--name-key": _fingerprint(self.name_key)} if self.name_key else {}
        return name_key | {
            "--role-prefix": repr(self.role_prefix),
            "--namespace-map": " ".join(pairs) or "none",
            "--infer-sql": "on" if self.infer_sql else "off",
            "--max-clock-skew": str(self.max_clock_skew),
        }
