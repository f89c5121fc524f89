"""Signs a request as the Standard Webhooks specification says, so that receivers can use its libraries."""

import base64
import hmac
import secrets

from graph_lineage.model.errors import BadInput

_PREFIX = "whsec_"


def new_secret() -> str:
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def key_of(secret: str) -> bytes:
    try:
        key = base64.b64decode(secret.removeprefix(_PREFIX), validate=True)
    except ValueError:
        key = b""
    if not (secret.startswith(_PREFIX) and 24 <= len(key) <= 64):
        raise BadInput(f"a signing secret must be {_PREFIX} and then 24 to 64 bytes in Base64")
    return key


def signed_headers(secret: str, alert_id: str, seconds: int, body: bytes) -> dict[str, str]:
    digest = hmac.digest(key_of(secret), f"{alert_id}.{seconds}.".encode() + body, "sha256")
    return {
        "webhook-id": alert_id,
        "webhook-timestamp": str(seconds),
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
