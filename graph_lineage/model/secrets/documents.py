"""A text, a script, a name or a JSON value, without its secrets."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import Any

import orjson

from graph_lineage.model.secrets.logins import login_spans
from graph_lineage.model.secrets.spans import HIDDEN, TAG_DIGITS, Span, hide
from graph_lineage.model.secrets.text import sql_spans, text_spans
from graph_lineage.model.secrets.words import has_hint, is_password, is_secret_name

Digest = Callable[[str], str]
"""Hex digits for a hidden value. It must be keyed, or guesses at the value could be tried against it."""

_LONGEST_REMEMBERED = 200
_KEYED_BY_COLUMN = frozenset({"fields", "columnMetrics", "columns"})
_LISTS_OF_NAMES = frozenset({*_KEYED_BY_COLUMN, "inputs", "outputs", "affects", "roles", "tags"})
_FLAG_OR_PROPERTY = re.compile(r"-[\w.-]+|[\w-]+(?:\.[\w-]+){2,}")


def redact_text(text: str) -> str:
    """The text with each secret replaced by `***`."""
    return (_remembered if len(text) <= _LONGEST_REMEMBERED else _redact_text)(text)


def _redact_text(text: str) -> str:
    if not has_hint(text):
        return text
    text = hide(text, text_spans(text))
    try:
        # In JSON, whatever is nested under a secret's name is secret too.
        value = orjson.loads(text) if text.startswith(("{", "[")) else None
        return text if value is None or (shown := redact_json(value)) == value else orjson.dumps(shown).decode()
    except (orjson.JSONDecodeError, orjson.JSONEncodeError, RecursionError):
        return text


# Namespaces, keys, types and descriptions repeat from event to event.
_remembered = lru_cache(maxsize=8192)(_redact_text)


def redact_sql(sql: str, dialect: str = "", digest: Digest | None = None) -> str:
    """It parses as before, and has the same lineage. With `digest`, a table is named as `redact_name` names it."""
    return hide(sql, sql_spans(sql, dialect), lambda it: _tag(sql, it, digest) if it.in_table and not it.login else "")


def redact_name(name: str, digest: Digest, *, logins_differ: bool = False) -> str:
    """A hidden part is followed by a tag that keeps the name apart from its like, unless it is only a login."""
    if redact_text(name) == name:
        return name
    return hide(name, text_spans(name), lambda it: "" if it.login and not logins_differ else _tag(name, it, digest))


def _tag(text: str, span: Span, digest: Digest | None) -> str:
    return "~" + digest(text[span.start : span.end])[:TAG_DIGITS] if digest else ""


def redact_json(value: Any) -> Any:
    """A copy of a JSON value without its secrets. Columns and tags that are merely named like one are kept."""
    return _redact(value, "")


def _redact(value: Any, parent: str) -> Any:
    if isinstance(value, str):
        return redact_text(value)
    if isinstance(value, list):
        return _redact_list(value, parent)
    if not isinstance(value, dict):
        return value
    result = {}
    for key, item in value.items():
        if parent == "sql" and key == "query" and isinstance(item, str):
            result[key] = redact_sql(item, str(value.get("dialect")))
        elif is_secret_name(key, anywhere=True) and not (parent in _KEYED_BY_COLUMN and isinstance(item, dict | list)):
            result[redact_text(key)] = _hide_all(item)
        else:
            result[redact_text(key)] = _redact(item, key)
    for key in ("value", "Value"):
        if key in value and _names_a_secret(value, parent):
            result[key] = _hide_all(value[key])
    return result


def _redact_list(items: list[Any], parent: str) -> list[Any]:
    shown = [_redact(item, "[]" if isinstance(item, list) else parent) for item in items]
    if parent in _LISTS_OF_NAMES or not items or not isinstance(items[0], str):
        return shown
    is_pair = len(items) == 2 and (parent == "[]" or is_password(items[0]))
    for at, (name, item) in enumerate(pairwise(items), 1):
        is_flag = is_secret_name(name) and _FLAG_OR_PROPERTY.fullmatch(name) and not str(item).startswith("--")
        if is_flag or (is_pair and is_secret_name(name, anywhere=True)):
            shown[at] = _hide_all(item)
    if all(isinstance(each, str) for each in shown) and any(each.startswith("-") for each in shown):
        command = "\t".join(shown)  # A tool's short flags are known only beside its name.
        if len(words := hide(command, login_spans(command) if has_hint(" ".join(shown)) else ()).split("\t")) == len(
            shown
        ):
            return words
    return shown


def _names_a_secret(pair: dict[str, Any], parent: str) -> bool:
    if not any(is_secret_name(pair.get(each), anywhere=True) for each in ("name", "key", "Name", "Key")):
        return False
    is_label = pair.get("field") or pair.get("value") in ("true", "false") or "role" in str(pair.get("key"))
    return not (parent == "tags" and is_label)


def _hide_all(value: Any) -> Any:
    if isinstance(value, dict):
        return {redact_text(key): _hide_all(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_hide_all(item) for item in value]
    return value if value is None or value == "" or isinstance(value, bool) else HIDDEN
