"""Hides the credentials that connectors put in URIs, connection strings and facets. Linear in the input."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from graph_lineage.model.names import identity

HIDDEN = "***"

_KINDS_OF_KEY = ("api", "access", "account", "private", "secret", "encryption")
_WORDS = (
    r"pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|pass|sig|signature|sas)|secret|token|credentials?|authorization"
    rf"|(?:{'|'.join(_KINDS_OF_KEY)})[_.-]?key|jaas\.config"
)
_HINTS = ("pass", "pwd", "secret", "token", "credential", "key", "sig", "sas", "authorization", "jaas", "identified")
_MARKS = (b"@", b"cookie", *(hint.encode() for hint in _HINTS if hint != "key"))
_KEY_MARKS = tuple(f"{kind}key".encode() for kind in _KINDS_OF_KEY)
_SECRET_NAME = re.compile(
    rf"(?:{_WORDS})(?:[_.-]?(?:value|json|base64|pem|string))?$|password|secrets$|account\.key\.|(?<![a-z])cookie$"
)
_INNOCENT_NAMES = frozenset({"pass", "sig", "signature", "sas"})  # counts of passed checks, signatures of functions

_USER = re.compile(r"://([^\s:/?#'\"\[]{0,256}+):(?!\d{1,5}(?:[/;,'\"]|\?\w+=))([^\s\"]*)")
_AUTHORITY_END = re.compile(r"[/?#;,']")
_TOKEN_AS_USER = re.compile(r"(?<=://)(?:gh[pousr]_|github_pat_|glpat-)[\w-]++(?=[@:])")
_ORACLE = re.compile(r"(jdbc:oracle:\w{1,8}:[^\s/@:]{1,128}+/)(?:\"[^\"]{0,256}\"|[^\s@]{1,256}+)@", re.IGNORECASE)
_BEARER = re.compile(r"(authorization[\"']?\s{0,4}[:=]\s{0,4}[\"']?(?:bearer|basic) )[\w.~+/=-]+", re.IGNORECASE)
_SETTING = re.compile(
    rf"(?P<key>{_WORDS}|identified by)(?:"
    r"(?:[\"']?\s{0,4}(?:=>?|:)\s{0,4}| )(?P<single>'(?:[^'\\]|\\.|''){1,8192}+')"
    r"|(?:[\"']?\s{0,4}(?:=>?|:)\s{0,4})(?P<double>\"(?:[^\"\\]|\\.){1,8192}+\")"
    r"|=(?!(?:bearer|basic) )(?P<bare>\{(?:[^}]|\}\}){0,256}+\}[^\s;&'\"]*+|[^\s;&'\"=][^\s;&'\"]*+))",
    re.IGNORECASE,
)
_SQL = re.compile(
    r"(?:[\s(]|--[^\n]*+\n|/\*.*?\*/)*+(?:select|insert|update|merge|create|with|delete|alter|copy|attach)\s",
    re.IGNORECASE | re.DOTALL,
)

_SHORT_FOLDER = re.compile(r"[\w.-]{1,15}/")
_KEYED_BY_COLUMN = frozenset({"fields", "columnMetrics", "columns"})


def redact_text(text: str) -> str:
    """The text with every password in a URI, a connection string or a quoted setting replaced by `***`."""
    return _redact_text(text, _is_partition)


def redact_name(name: str) -> str:
    """A dataset's name. If more than a credential is hidden, a short hash keeps it apart from its like."""
    shown = _redact_text(name, _is_partition_in_name)
    if shown == name:
        return name
    telling = _redact_text(name, _may_tell_names_apart)
    return shown if telling == shown else f"{shown} #{identity(telling)[:6]}"


def _redact_text(text: str, is_kept: Callable[[str, re.Match[str]], bool]) -> str:
    if "@" in text:
        text = _ORACLE.sub(rf"\1{HIDDEN}@", text)
        text = _USER.sub(_hide_password, _TOKEN_AS_USER.sub(HIDDEN, text))
    if "=" in text or "'" in text or '"' in text or ": " in text:
        lowered = text.lower()
        if any(hint in lowered for hint in _HINTS):
            text = _hide_settings(_BEARER.sub(rf"\1{HIDDEN}", text), is_kept)
    return text


def redact_json(value: Any) -> Any:
    """A copy of a JSON value without its secrets. Columns and tags that are merely named like one are kept."""
    return _redact(value, "")


def may_hold_secret(content: bytes) -> bool:
    """A quick look at a value as orjson writes it. If False, `redact_json` would change nothing."""
    lowered = content.lower()
    if not content.isascii() or any(mark in lowered for mark in _MARKS):
        return True
    joined = lowered.translate(None, b"_.-") if b"key" in lowered else b""
    return any(mark in joined for mark in _KEY_MARKS)


def _hide_password(match: re.Match[str]) -> str:
    user, rest = match.groups()
    addresses = rest.split("://")
    first = addresses[0].find("@")
    if first >= 0:
        # An unescaped password may hold an @ of its own: it ends at the last one before the path.
        path = _AUTHORITY_END.search(addresses[0], first)
        end = addresses[0].rfind("@", 0, path.start() if path else None)
        addresses[0] = HIDDEN + addresses[0][end:]
    later = (re.sub(r"^([^:/?#]*+):(?!\d{1,5}[/;,?'])[^@]*+@", rf"\1:{HIDDEN}@", part) for part in addresses[1:])
    return "://".join((f"://{user}:{addresses[0]}", *later))


def _hide_settings(text: str, is_kept: Callable[[str, re.Match[str]], bool]) -> str:
    is_sql = _SQL.match(text) is not None
    pieces: list[str] = []
    copied = counted = quotes = 0
    for match in _SETTING.finditer(text):
        kind = match.lastgroup or ""
        start, end = match.span(kind)
        quotes += text.count("'", counted, start)
        counted = start
        if is_sql and kind != "single" and quotes % 2 == 0:
            continue  # `a.token=b.token` compares columns, and lineage is read from it
        if kind == "single" and quotes % 2 and is_sql:
            continue  # that quote closes a string which ends in the word
        if is_kept(text, match):
            continue
        quote = {"single": "'", "double": '"'}.get(kind, "")
        pieces += (text[copied:start], quote, HIDDEN, quote)
        copied = end
    return "".join((*pieces, text[copied:]))


def _is_partition(text: str, match: re.Match[str]) -> bool:
    """`/token=eth/` is a folder, and hiding its value would make two datasets one."""
    return bool(match["bare"]) and _follows(r"/\w*$", text, match) and not _is_password(match)


def _is_partition_in_name(name: str, match: re.Match[str]) -> bool:
    """A key in base64 has slashes too, so only a short value of an ambiguous word passes for a first folder."""
    is_folder = match["key"].lower() in ("token", "sig", "sas", "signature") and _SHORT_FOLDER.match(
        match["bare"] or ""
    )
    return bool(is_folder and _follows(r"^\w*$", name, match)) or _is_partition(name, match)


def _may_tell_names_apart(name: str, match: re.Match[str]) -> bool:
    """A password, or a setting of a URL or a connection string, may change while the dataset stays the same."""
    is_folder = bool(match["bare"]) and (
        _follows(r"/\w*$", name, match) or ("/" in match["bare"] and _follows(r"^\w*$", name, match))
    )
    return is_folder or not (_is_password(match) or _follows(r"[?&;][\w.-]*$", name, match))


def _follows(pattern: str, text: str, match: re.Match[str]) -> bool:
    return re.search(pattern, text[max(0, match.start() - 64) : match.start()]) is not None


def _is_password(match: re.Match[str]) -> bool:
    return match["key"].lower().startswith(("pass", "pwd", "identified"))


@lru_cache(maxsize=4096)
def _is_secret_ending(name: str) -> bool:
    return name not in _INNOCENT_NAMES and _SECRET_NAME.search(name) is not None


def _is_secret_name(name: Any) -> bool:
    return isinstance(name, str) and _is_secret_ending(name[-120:].lower())


def _redact(value: Any, parent: str) -> Any:
    if isinstance(value, str):
        return redact_text(value)
    if isinstance(value, list):
        if len(value) == 2 and parent == "[]" and _is_secret_name(value[0]) and isinstance(value[1], str):
            return [value[0], HIDDEN]  # settings as a list of pairs
        return [_redact(item, "[]" if isinstance(item, list) else parent) for item in value]
    if not isinstance(value, dict):
        return value
    by_column = parent in _KEYED_BY_COLUMN
    result = {
        redact_text(key): _hide_all(item)
        if _is_secret_name(key) and not (by_column and isinstance(item, dict | list))
        else _redact(item, key)
        for key, item in value.items()
    }
    if "value" in value and _names_a_secret(value, parent):
        result["value"] = _hide_all(value["value"])
    return result


def _names_a_secret(pair: dict[str, Any], parent: str) -> bool:
    if not (_is_secret_name(pair.get("name")) or _is_secret_name(pair.get("key"))):
        return False
    is_label = pair.get("field") or pair["value"] in ("true", "false") or "role" in str(pair.get("key"))
    return not (parent == "tags" and is_label)


def _hide_all(value: Any) -> Any:
    if isinstance(value, dict):
        return {redact_text(key): _hide_all(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_hide_all(item) for item in value]
    return value if value is None or value == "" or isinstance(value, bool) else HIDDEN
