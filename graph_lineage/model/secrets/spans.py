"""The parts of a text that are secret. Each finder gives them, and the text is rewritten once."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

HIDDEN = "***"
TAG_DIGITS = 10
_TAGGED = re.compile(rf"\*\*\*~[0-9a-f]{{{TAG_DIGITS}}}")
_NAMED_ESCAPES = {"\\n": "\n", "\\r": "\r", "\\t": "\t", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


class Span(NamedTuple):
    start: int
    end: int
    login: bool = False
    """It is surely a credential, which may change while the thing that is named stays the same."""
    quote: str = ""
    """What SQL needs around `***`, for it to parse."""
    in_table: bool = False
    """It is in the name of a table that SQL reads."""

    def moved(self, by: int) -> "Span":
        return self._replace(start=self.start + by, end=self.end + by)


Finder = Callable[[str], Iterable[Span]]


def hide(text: str, spans: Iterable[Span], tag: Callable[[Span], str] = lambda _: "") -> str:
    pieces: list[str] = []
    copied = 0
    for span in _merged(spans):
        if text[span.start : span.end] != HIDDEN and not _TAGGED.match(text, span.start):
            pieces += (text[copied : span.start], span.quote, HIDDEN, tag(span), span.quote)
            copied = span.end
    return "".join((*pieces, text[copied:])) if pieces else text


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for span in sorted((each for each in spans if each.start < each.end), key=lambda it: (it.start, -it.end)):
        if not merged or span.start > merged[-1].end:
            merged.append(span)
        elif span.end > merged[-1].end:
            merged[-1] = merged[-1]._replace(end=span.end, login=merged[-1].login and span.login)
    return merged


def behind_escapes(text: str, escape: re.Pattern[str], find: Finder) -> Iterator[Span]:
    """What `find` finds once each escape is the one character that it means. No span then cuts an escape in two."""
    places, lost = [], [0]

    def decode(match: re.Match[str]) -> str:
        places.append(match.start() - lost[-1])
        lost.append(lost[-1] + len(match[0]) - 1)
        return _meaning(match[0])

    for span in find(escape.sub(decode, text)):
        start, end = (place + lost[bisect_left(places, place)] for place in (span.start, span.end))
        yield span._replace(start=start, end=end)


def _meaning(escape: str) -> str:
    if escape.startswith(("%", "\\u")):
        return chr(int(escape[-2:], 16))
    return _NAMED_ESCAPES.get(escape, escape[-1])
