"""Bytes to JSON, as leniently as producers need and within the limits."""

import codecs
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import orjson

from graph_lineage.model.errors import BadInput, TooLarge

GZIP_MAGIC = b"\x1f\x8b"
DEEPEST_NESTING = 250
MOST_GZIP_MEMBERS = 10_000
_GZIP_SLICE = 1 << 14
_NOT_PADDING = re.compile(rb"[^\0]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def size_text(size: int) -> str:
    return f"{size / 2**20:g} MB" if size >= 2**20 and size % 2**10 == 0 else f"{size} bytes"


def gunzip(body: bytes, limit: int, on_growth: Callable[[int], object] = lambda _: None) -> bytes:
    """Stops at the limit, so that a small body cannot fill memory. The gzip module cannot limit the members."""
    unzipped = io.BytesIO()
    left, at = limit + 1, 0
    for _ in range(MOST_GZIP_MEMBERS):
        member = zlib.decompressobj(wbits=31)
        while not member.eof:
            # In slices, since zlib copies whatever follows a member.
            if not (compressed := body[at : at + _GZIP_SLICE]):
                raise BadInput("the body is not valid gzip: it is cut short")
            try:
                written = unzipped.write(member.decompress(compressed, left))
            except zlib.error as error:
                raise BadInput(f"the body is not valid gzip: {error}") from None
            left, at = left - written, at + len(compressed) - len(member.unused_data)
            if left <= 0:
                raise TooLarge(f"the body is over the limit of {size_text(limit)} after decompression")
            on_growth(unzipped.tell())
        if not (following := _NOT_PADDING.search(body, at)):
            return unzipped.getvalue()
        at = following.start()
    raise BadInput(f"the body is not valid gzip: it has more than {MOST_GZIP_MEMBERS:,} members")


def whole_text(text: str) -> str:
    """Text that can be stored: half a surrogate pair becomes U+FFFD."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def parse_json(body: bytes, charset: str = "") -> Any:
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        return _parse_leniently(body, charset)


def _parse_leniently(body: bytes, charset: str) -> Any:
    """Byte-order marks, other encodings, NaN, raw control characters and lone surrogates."""
    text = decode_text(body, charset)
    with syntax_errors_named():
        value = json.loads(text, strict=False, parse_constant=lambda _: None, parse_float=_finite)
        return orjson.loads(whole_text(json.dumps(value, ensure_ascii=False)))


def decode_text(body: bytes, charset: str) -> str:
    """`charset` is believed only of a body that is not valid Unicode."""
    encoding: str = json.detect_encoding(body)
    try:
        try:
            text = body.decode(encoding, "surrogatepass")
        except UnicodeError:
            if not charset or encoding != "utf-8":
                raise
            text = body.decode(encoding := codecs.lookup(charset).name, "surrogatepass")
    except LookupError:
        raise BadInput(f"the body's charset {charset[:40]!r} is unknown") from None
    except UnicodeError as error:
        raise BadInput(f"the body is not valid {encoding} text, at byte {getattr(error, 'start', 0)}") from None
    if not text or text.isspace():
        raise BadInput("invalid JSON: the body is empty")
    return text


@contextmanager
def syntax_errors_named() -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise BadInput(f"invalid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from None
    except RecursionError:
        raise BadInput("the JSON is nested too deeply") from None
    except ValueError:
        raise BadInput("invalid JSON: a number is too long") from None


def _finite(literal: str) -> float | None:
    number = float(literal)
    return number if abs(number) != float("inf") else None


def canonical(value: Any, nesting_limit: int) -> bytes:
    """Compact JSON with sorted keys, so that the same event has the same bytes however it was laid out."""
    if _is_nested_deeper(value, min(nesting_limit, DEEPEST_NESTING)):
        raise BadInput(f"the JSON is nested deeper than the limit of {nesting_limit} levels")
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS)


def _is_nested_deeper(value: Any, limit: int) -> bool:
    level = [value]
    for _ in range(limit + 1):
        containers = [it.values() if type(it) is dict else it for it in level if type(it) in (dict, list)]
        if not containers:
            return False
        level = list(chain.from_iterable(containers))
    return True
