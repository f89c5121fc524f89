"""Events as files hold them: one a line, one document, an array, or documents one after another."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from graph_lineage.cli.files import open_text

SUFFIXES = (".json", ".jsonl", ".ndjson")

_CHUNK = 1 << 20
_BLANK = re.compile(r"[\s\ufeff\x1a\x1e]*")  # also the marks of files joined by `cat`, and of RFC 7464
_STRUCTURE = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[\[\]{}\n]|,(?=\s*\{)')
_UNDECODABLE = re.compile("[\udc80-\udcff]")
_OPENING = re.compile(r"\n[\[{]")


class Record(NamedTuple):
    """An event's JSON, or why there is none."""

    line: int
    body: bytes = b""
    problem: str = ""


def read_records(path: str) -> Iterator[Record]:
    """Streams the file. After JSON that is broken, reading goes on with the next event."""
    with open_text(path, errors="surrogateescape") as text:
        yield from _Reader(text).records()


class _NotANumber(ValueError):
    pass


def _refuse_constant(name: str) -> None:
    raise _NotANumber(f"{name} is not a JSON value")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant, parse_int=str)


def _close(opened: list[str], bracket: str) -> bool:
    """Closes the innermost of its kind, with any left open inside it. False if there was none."""
    while opened:
        if opened.pop() == bracket:
            return True
    return False


class _Reader:
    def __init__(self, source: TextIO) -> None:
        self._source = source
        self._text = ""
        self._at = 0
        self._line = 1

    def records(self) -> Iterator[Record]:
        array_line = 0
        while next_character := self._peek():
            if next_character == "," or (next_character == "]" and array_line):
                array_line = array_line if next_character == "," else 0
                self._move_to(self._at + 1)
            elif next_character == "[" and not array_line:
                array_line = self._line
                self._move_to(self._at + 1)
            else:
                yield self._record(in_array=bool(array_line))
        if array_line:
            yield Record(array_line, problem="the array that starts here is never closed: is the file cut short?")

    def _peek(self) -> str:
        while True:
            blank = _BLANK.match(self._text, self._at)
            self._move_to(blank.end() if blank else self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _record(self, *, in_array: bool) -> Record:
        line = self._line
        try:
            end = self._end_of_value()
        except json.JSONDecodeError as error:
            # An event cut short runs into the next line, which is not at fault.
            end = self._end_of_broken_value(in_array)
            near = " ".join(self._text[max(self._at, error.pos - 15) : min(end, error.pos + 15)].split())
            problem = f"not JSON: {error.msg.removesuffix(' at').removesuffix(' starting')} near {near!r}"
            if error.pos >= end:
                problem = "not JSON: the event is cut short"
            elif lines := self._text.count("\n", self._at, error.pos):
                problem += f" on line {line + lines}"
        except _NotANumber as error:
            end, problem = self._end_of_broken_value(in_array), f"not JSON: {error}"
        except RecursionError:
            end, problem = self._end_of_broken_value(in_array), "the JSON is nested too deeply"
        else:
            problem = ""
        value = self._text[self._at : end]
        self._move_to(end)
        if not value.isascii() and _UNDECODABLE.search(value):
            return Record(line, problem="not UTF-8 text: save the file as UTF-8")
        return Record(line, problem=problem) if problem else Record(line, value.encode())

    def _end_of_value(self) -> int:
        while True:
            try:
                return _DECODER.raw_decode(self._text, self._at)[1]
            except json.JSONDecodeError as error:
                if error.pos < len(self._text) or not self._read_more():
                    raise

    def _end_of_broken_value(self, in_array: bool) -> int:
        """Where its brackets close or plainly should have, or else the next line that opens a value at the margin."""
        opened: list[str] = []
        for token in _STRUCTURE.finditer(self._text, self._at):
            mark = token[0]
            if mark in ("{", "["):
                opened.append(mark)
            elif mark == "\n":
                if not opened or _OPENING.match(self._text, token.start()):
                    return token.start()
            elif mark == "}":
                _close(opened, "{")
                if not opened and self._text.startswith(("]", ",{", ", {"), token.end()):
                    return token.end()
            elif mark == "]" and opened:
                if not _close(opened, "[") and in_array:
                    return token.start()
            elif mark == "," and opened[-1:] == ["{"]:  # No object holds `,{`, so this one lacks its brace.
                opened.pop()
                if in_array and not opened:
                    return token.start()
        return len(self._text)

    def _read_more(self) -> bool:
        """Adds whole lines, so that no token is split. Doubling keeps a large document linear."""
        more = self._source.read(max(_CHUNK, len(self._text) - self._at)) + self._source.readline()
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position
