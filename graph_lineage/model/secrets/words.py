"""The words that announce a secret, and a quick look for any of them."""

import re

_KINDS_OF_KEY = ("api", "access", "account", "private", "secret", "encryption", "master", "license", "signing")
WORD = (
    rf"(?:(?:{'|'.join(_KINDS_OF_KEY)})[_.-]?key|pass(?:word|wd|phrase)|pwd|(?<![a-z])(?:pass|sig|sas|cookie)"
    r"|signature|secret|token|credentials?|authorization|jaas\.config|auth\.user\.info)"
    r"(?:[_.-]?(?:value|json|base64|pem|string))?\d?"
)
"""What a secret's name ends in."""

_SECRET_NAME = re.compile(rf"{WORD}$|password|secrets$|account\.key\.")
_NAME_OF_ONE_VALUE = re.compile(rf"{WORD}$|account\.key\.")
_INNOCENT_NAMES = frozenset({"pass", "sig", "signature", "sas"})  # counts of passed checks, signatures of functions
_PASSWORD = re.compile(r"(?:pass(?:word|wd|phrase)?|pwd)\d?$")

_PLAIN_HINTS = ("@", "%40", "pass", "pwd", "token", "sig", "sas", "cookie", "jaas", "identified", "crypt", "eyj")
# Every new facet is searched, so hints that share a part are looked for only where that part is.
_HINTS = {
    **{hint: (hint,) for hint in _PLAIN_HINTS},
    "cre": ("secret", "credential"),
    "auth": ("authorization", "auth."),
    "(": ("sql(", "s3(", "remote(", "mongodb("),
    "-p": (" -p", '"-p', "'-p"),
    "-u": (" -u", '"-u', "'-u", "--user"),
    "-a": (" -a", '"-a', "'-a"),
}
_KEY_HINTS = tuple(f"{kind}key" for kind in (*_KINDS_OF_KEY, "pragma", "pragmare"))


def may_hold_secret(content: bytes) -> bool:
    """A quick look at a value as orjson writes it. If False, `redact_json` would change nothing."""
    return has_hint(content.decode())


def has_hint(text: str) -> bool:
    lowered = text.lower()
    for part, hints in _HINTS.items():
        if part in lowered and any(hint in lowered for hint in hints):
            return True
    if "key" not in lowered:
        return False
    # The end of what stands before each `key`, as in `api_key`.
    return any(f"{before[-16:].rstrip('_.- ')}key".endswith(_KEY_HINTS) for before in lowered.split("key")[:-1])


def is_secret_name(name: object, *, anywhere: bool = False) -> bool:
    """With `anywhere`, a name such as `password_old` counts. In SQL, that would be as often `password_changed_at`."""
    end = name[-120:].lower() if isinstance(name, str) else ""
    return end not in _INNOCENT_NAMES and (_SECRET_NAME if anywhere else _NAME_OF_ONE_VALUE).search(end) is not None


def is_password(name: str) -> bool:
    return _PASSWORD.search(name[-20:].lower()) is not None
