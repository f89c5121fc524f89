"""Splits a file or a batch into its events, still unparsed. Parsed at once, they would take ten times the memory."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, TextIO

import msgspec

from graph_lineage.model.errors import BadInput
from graph_lineage.openlineage.decoding import decode_text, syntax_errors_named

MOST_COMMAS_AT_ONCE = 2_000_000
"""msgspec cannot stop early, and takes 56 bytes for an item that may be as short as `1,`."""

_CHUNK = 1 << 20
_LARGEST_DECODED = 2 << 20
_BLANK = re.compile(r"[\s\ufeff\x1a\x1e]*")  # also the marks of files joined by `cat`, and of RFC 7464
_STRUCTURE = re.compile(r'"(?>[^"\\\n]++|\\.)*+"?|[\[\]{}]|\n[\[{]?|,(?=\s*\{)')
_UNDECODABLE = re.compile("[\udc80-\udcff]")
# As lenient as `parse_json`. It only finds where a value ends, so the hook drops each object once it is read.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, object_pairs_hook=lambda _: None)


class Record(NamedTuple):
    """An event's JSON, or why there is none."""

    line: int
    body: bytes = b""
    problem: str = ""


def split_array(body: bytes, charset: str, most: int) -> Sequence[bytes | memoryview | msgspec.Raw]:
    """The first `most` items of a batch, which is refused whole if it is not one JSON array."""
    is_utf8 = _is_utf8(body)  # Items in another encoding have to be converted.
    if is_utf8 and body.count(b",") <= MOST_COMMAS_AT_ONCE:
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(body, type=list[msgspec.Raw])[:most]
    with syntax_errors_named():
        if is_utf8 and len(body) > _LARGEST_DECODED:
            # One emoji would make the text four times the body's size. As Latin-1, it splits at the same places.
            view = memoryview(body)[len(codecs.BOM_UTF8) * body.startswith(codecs.BOM_UTF8) :]
            scanner = _Scanner(str(view, "latin-1"))
            return [view[scanner.at - len(item) : scanner.at] for item in islice(scanner.array(), most)]
        items = _Scanner(decode_text(body, charset)).array()
        return [item.encode(errors="surrogatepass") for item in islice(items, most)]


def _is_utf8(body: bytes) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(body), _CHUNK):
            decoder.decode(body[start : start + _CHUNK], final=start + _CHUNK >= len(body))
    except UnicodeError:
        return False
    return json.detect_encoding(body).startswith("utf-8")


def split_file(file: TextIO) -> Iterator[Record]:
    """Streams events and arrays of them in any layout. After broken JSON, it goes on with the next event."""
    scanner, array_line = _Scanner("", file), 0
    while mark := scanner.peek():
        if scanner.take("]" if array_line else "["):
            array_line = scanner.line if mark == "[" else 0
        elif not scanner.take(","):
            yield scanner.record(in_array=bool(array_line))
    if array_line:
        yield Record(array_line, problem="the array that starts here is never closed: is the file cut short?")


class _Scanner:
    """A position in `text`, which goes on in the file `rest`."""

    def __init__(self, text: str, rest: TextIO | None = None) -> None:
        self._text, self._rest, self.at, self.line = text, rest, 0, 1

    def peek(self) -> str:
        """Skips blanks and gives the next character, or nothing at the end."""
        while (blank := _BLANK.match(self._text, self.at)) is not None:
            self._read_to(blank.end())
            if self.at < len(self._text) or not self._load_more():
                break
        return self._text[self.at : self.at + 1]

    def take(self, mark: str) -> bool:
        return self.peek() == mark and bool(self._read_to(self.at + 1))

    def value(self, decoder: json.JSONDecoder = _DECODER) -> str:
        self.peek()
        while True:
            try:
                return self._read_to(decoder.raw_decode(self._text, self.at)[1])
            except json.JSONDecodeError as error:
                ran_out = error.pos >= len(self._text) or error.msg.startswith("Unterminated string")
                if not (ran_out and self._load_more()):
                    raise

    def array(self) -> Iterator[str]:
        if not self.take("["):
            raise BadInput("a batch must be a JSON array of events")
        if self.peek() != "]":
            yield self.value()
            while self.take(","):
                yield self.value()
        if not self.take("]") or self.peek():
            raise json.JSONDecodeError("Expecting ',' or the end of the array", self._text, self.at)

    def record(self, *, in_array: bool) -> Record:
        line = self.line
        try:
            # Read leniently, a stray quote between two events would open a string that runs into the second.
            text, problem = self.value(json.JSONDecoder() if self.peek() == '"' else _DECODER), ""
        except RecursionError:
            text, problem = self._skip_broken(in_array), "the JSON is nested too deeply"
        except json.JSONDecodeError as error:
            at, text = error.pos - self.at, self._skip_broken(in_array)
            near = " ".join(text[max(0, at - 15) : at + 15].split())
            problem = f"not JSON: {error.msg.removesuffix(' at').removesuffix(' starting')} near {near!r}"
            if at >= len(text):  # It ran into the next line, which is not at fault.
                problem = "not JSON: the event is cut short"
            elif lines := text.count("\n", 0, at):
                problem += f" on line {line + lines}"
        if not text.isascii() and _UNDECODABLE.search(text):
            problem = "not UTF-8 text: save the file as UTF-8"
        return Record(line, problem=problem) if problem else Record(line, text.encode())

    def _skip_broken(self, in_array: bool) -> str:
        return self._read_to(_end_of_broken_value(self._text, self.at, in_array))

    def _read_to(self, end: int) -> str:
        text, self.at = self._text[self.at : end], end
        self.line += text.count("\n")
        return text

    def _load_more(self) -> bool:
        """Adds whole lines, so that no number or word is split. Doubling keeps a large document linear."""
        more = self._rest.read(max(_CHUNK, len(self._text) - self.at)) + self._rest.readline() if self._rest else ""
        if more:
            self._text, self.at = self._text[self.at :] + more, 0
        return bool(more)


def _end_of_broken_value(text: str, start: int, in_array: bool) -> int:
    """Where its brackets close or plainly should have, or else the next line that opens a value at the margin."""
    opened: list[str] = []
    for token in _STRUCTURE.finditer(text, start):
        match token[0]:
            case "{" | "[":
                opened.append(token[0])
            case "\n{" | "\n[":
                return token.start()
            case "\n" if not opened:
                return token.start()
            case "}":
                _close(opened, "{")
                if not opened and text.startswith(("]", ",{", ", {"), token.end()):
                    return token.end()
            case "]" if opened:
                if not _close(opened, "[") and in_array:
                    return token.start()
            case "," if opened[-1:] == ["{"]:  # No object holds `,{`, so this one lacks its brace.
                opened.pop()
                if in_array and not opened:
                    return token.start()
    return len(text)


def _close(opened: list[str], bracket: str) -> bool:
    """Closes the innermost of its kind, with any left open inside it. False if there was none."""
    while opened:
        if opened.pop() == bracket:
            return True
    return False
