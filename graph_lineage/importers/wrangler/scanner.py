"""A cursor over a recipe's text that knows its quotes, braces and comments."""

import re
from bisect import bisect_left

from graph_lineage.model.errors import BadInput

_BLANKS = re.compile(r"[^\S\n]*")
_QUOTED = re.compile(r"""'(?>[^'\\\n]|\\.)*+'|"(?>[^"\\\n]|\\.)*+\"""")
_BRACE_OR_TEXT = re.compile(r"""[{}()]|'(?>[^'\\]|\\.)*+'|"(?>[^"\\]|\\.)*+"|['"]""", re.DOTALL)
_LINE = re.compile(r"[^\n]*")
_COMMENT_START = re.compile(r"//|--|/\*")
_CLOSER = {"{": "}", "(": ")"}


def mistake(line: int, problem: str) -> BadInput:
    return BadInput(f"line {line}: {problem}")


class Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self._newlines = [match.start() for match in re.finditer("\n", text)]

    @property
    def line(self) -> int:
        return bisect_left(self._newlines, self.at) + 1

    @property
    def next(self) -> str:
        return self.text[self.at : self.at + 1]

    def error(self, problem: str) -> BadInput:
        return mistake(self.line, problem)

    def sees(self, pattern: re.Pattern[str]) -> bool:
        return pattern.match(self.text, self.at) is not None

    def take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.at)
        if match is None:
            return ""
        self.at = match.end()
        return match[0]

    def skip_blanks(self) -> None:
        self.take(_BLANKS)

    def rest_of_line(self) -> str:
        return self.take(_LINE)

    def sees_comment(self) -> bool:
        return self.sees(_COMMENT_START)

    def skip_comment(self) -> None:
        if not self.text.startswith("/*", self.at):
            self.rest_of_line()
        elif (end := self.text.find("*/", self.at + 2)) < 0:
            raise self.error("this comment is never closed with */")
        else:
            self.at = end + 2

    def quoted(self) -> str | None:
        """The text between quotes. Escapes stay as they are, as in Wrangler."""
        return text[1:-1] if (text := self.take(_QUOTED)) else None

    def bracketed(self) -> str:
        """What lies between the bracket under the cursor and its partner, which may be lines away."""
        opener, depth = self.next, 0
        for match in _BRACE_OR_TEXT.finditer(self.text, self.at):
            if match[0] in ("'", '"'):
                self.at = match.start()
                raise self.error(f"a quote ({match[0]}) is never closed")
            depth += (match[0] == opener) - (match[0] == _CLOSER[opener])
            if depth == 0:
                inside, self.at = self.text[self.at + 1 : match.start()], match.end()
                return inside
        raise self.error(f"a {opener} is never closed with {_CLOSER[opener]}")
