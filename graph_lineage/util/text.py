"""Text on its way to a terminal. Names come from producers, and must not be able to steer the screen."""

import unicodedata

_INVISIBLE = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    """`text` on one line, with control characters spelled out as escapes."""
    if text.isprintable():
        return text
    return "".join(ascii(character)[1:-1] if _steers(character) else character for character in text)


def _steers(character: str) -> bool:
    return character in _REORDERING or unicodedata.category(character) in _INVISIBLE
