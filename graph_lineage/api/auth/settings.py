"""The settings of authentication."""

import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graph_lineage.api.auth.scopes import Scope
from graph_lineage.api.bounds import Bounds
from graph_lineage.model.errors import BadInput


@dataclass(frozen=True)
class AuthSettings:
    keys_file: Path | None = None
    """Without one, `keys.json` in the data folder."""
    keys: Mapping[Scope, str] = field(default_factory=dict, repr=False)
    allow_unauthenticated: bool = False
    allowed_hosts: tuple[str, ...] = ()
    cors_origins: tuple[str, ...] = ()
    bounds: Bounds = field(default_factory=Bounds)
    tls_cert: Path | None = None
    tls_key: Path | None = None

    @property
    def scheme(self) -> str:
        return "https" if self.tls_cert else "http"

    def uvicorn_tls(self) -> dict[str, Any]:
        """Arguments for `uvicorn.Config`. The files are tried first, since OpenSSL's own errors name neither."""
        if self.tls_cert is None and self.tls_key is None:
            return {}
        if self.tls_cert is None or self.tls_key is None:
            raise BadInput("--tls-cert and --tls-key go together")
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.tls_cert, self.tls_key, password="")
        except OSError as error:
            raise BadInput(
                f"{self.tls_cert} and {self.tls_key} must be a PEM certificate and its own key, without a passphrase "
                f"({error.strerror})"
            ) from error
        return {"ssl_certfile": str(self.tls_cert), "ssl_keyfile": str(self.tls_key)}
