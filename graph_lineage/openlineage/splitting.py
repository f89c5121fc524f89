"""A batch's events, still unparsed. Parsed at once, they would take ten times its memory and hold up other threads."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from graph_lineage.model.errors import BadInput
from graph_lineage.openlineage.decoding import decode_text, syntax_errors_named

MOST_COMMAS_AT_ONCE = 2_000_000
"""The fast splitter cannot stop early, and takes 56 bytes for an item that may be as short as `1,`."""

_split_at_once = msgspec.json.Decoder(list[msgspec.Raw]).decode
_skip_value = json.JSONDecoder(strict=False, object_pairs_hook=lambda _: None).raw_decode
"""The hook drops each object once it is read, and lets other threads run."""
_NEXT_MARK = re.compile(r"[ \t\r\n]*(.?)[ \t\r\n]*", re.DOTALL)


def split_array(body: bytes, charset: str, most: int) -> Sequence[bytes | msgspec.Raw]:
    """The first `most` items of a JSON array, read as leniently as `parse_json` reads."""
    if body.count(b",") <= MOST_COMMAS_AT_ONCE:
        with suppress(UnicodeError, msgspec.DecodeError, RecursionError):
            if not body.isascii():
                body.decode()  # Items in another encoding have to be converted.
            return _split_at_once(body)[:most]
    with syntax_errors_named():
        return [item.encode(errors="surrogatepass") for item in islice(_items(decode_text(body, charset)), most)]


def _items(text: str) -> Iterator[str]:
    mark, at = _mark_at(text, 0)
    if mark != "[":
        raise BadInput("a batch must be a JSON array of events")
    if text.startswith("]", at):
        mark, at = _mark_at(text, at)
    while mark != "]":
        end = _skip_value(text, at)[1]
        yield text[at:end]
        mark, at = _mark_at(text, end)
        if mark not in (",", "]"):
            raise json.JSONDecodeError("Expecting ',' delimiter", text, end)
    if at < len(text):
        raise json.JSONDecodeError("Extra data", text, at)


def _mark_at(text: str, at: int) -> tuple[str, int]:
    """The next character that is not blank, and where the one after it is."""
    found = _NEXT_MARK.match(text, at)
    assert found
    return found[1], found.end()
