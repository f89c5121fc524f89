"""Reads a directive's arguments, in the old grammar, the new one, or a mix of both."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from graph_lineage.importers.wrangler.directives import BLANK_ENDS_LIST, SECRET_ARGUMENTS, SHAPING_ARGUMENTS
from graph_lineage.importers.wrangler.scanner import Scanner

_BLOCK = re.compile(r"(?:exp|prop)[^\S\n]*:\s*(?=\{)")
_WORD = re.compile(r"(?:[^\s;]|;(?=[^\s;a-zA-Z]))+")
_COLUMN = re.compile(r"""[^\s;,'"]+""")
_COMMA = re.compile(r"[^\S\n]*,")
_SEMICOLON_BEFORE_FLAG = re.compile(r";(?=;|[^\S\n]+(?:true|false)\b)")
_SEMICOLON = re.compile(";")
_BOUNDARY = re.compile(r"[\s;,}]|//|--|/\*|$")
_BLOCK_END = re.compile(r"\}")


class _Parameter(NamedTuple):
    name: str
    optional: bool
    column: bool
    many: bool
    greedy: bool


@dataclass
class Arguments:
    values: dict[str, list[str]] = field(default_factory=dict)
    columns: list[str] = field(default_factory=list)
    hidden_by_macro: bool = False
    """A macro stands where it would decide which columns are touched."""
    secrets: list[tuple[int, int]] = field(default_factory=list)
    ignored: str = ""


def read_arguments(scanner: Scanner, directive: str, signature: str, *, in_block: bool) -> Arguments:
    reader = _Reader(scanner, directive, signature, in_block)
    for parameter in _parameters(signature):
        reader.read(parameter)
    reader.finish()
    return reader.arguments


def read_custom_arguments(scanner: Scanner, directive: str, *, in_block: bool) -> Arguments:
    """The arguments of a directive whose signature is unknown, named by position from 1."""
    reader = _Reader(scanner, directive, "...", in_block)
    while not reader.ended():
        start, position = scanner.at, str(len(reader.arguments.values) + 1)
        parameter = _Parameter(position, optional=False, column=scanner.next == ":", many=True, greedy=False)
        if scanner.sees(_BLOCK):
            parameter = parameter._replace(name=f"exp{position}")
        reader.read(parameter)
        reader.arguments.hidden_by_macro |= "${" in scanner.text[start : scanner.at]
    return reader.arguments


@cache
def _parameters(signature: str) -> tuple[_Parameter, ...]:
    return tuple(
        _Parameter(word.strip("[:,.]"), word[0] == "[", ":" in word, "," in word, "..." in word or word == "exp")
        for word in signature.split()
    )


class _Reader:
    def __init__(self, scanner: Scanner, directive: str, signature: str, in_block: bool) -> None:
        self.arguments = Arguments()
        self._scanner = scanner
        self._directive = directive
        self._usage = f"{directive} {signature}".strip()
        self._in_block = in_block

    def ended(self, *, comments: bool = True) -> bool:
        scanner = self._scanner
        scanner.skip_blanks()
        while comments and scanner.text.startswith("/*", scanner.at):
            scanner.skip_comment()
            scanner.skip_blanks()
        closes_block = self._in_block and scanner.sees(_BLOCK_END)
        return scanner.next in ("", "\n", ";") or closes_block or (comments and scanner.sees_comment())

    def read(self, parameter: _Parameter) -> None:
        scanner, arguments = self._scanner, self.arguments
        if self.ended(comments=parameter.optional or parameter.column) and not self._is_semicolon(parameter):
            if not (parameter.optional or arguments.hidden_by_macro):
                what = "a column" if parameter.column else "an expression" if parameter.name == "exp" else "an argument"
                raise scanner.error(f"{self._directive} lacks {what}: write `{self._usage}`")
            arguments.values[parameter.name] = []
            return
        start = scanner.at
        values = arguments.values[parameter.name] = self._values(parameter)
        if parameter.column:
            arguments.columns += [name for name in values if "${" not in name]
        if parameter.name in SECRET_ARGUMENTS:
            arguments.secrets.append((start, scanner.at))
        if parameter.column or parameter.name in SHAPING_ARGUMENTS:
            arguments.hidden_by_macro |= any("${" in value for value in values)

    def finish(self) -> None:
        if self.ended():
            return
        if self.arguments.hidden_by_macro:
            self._scanner.rest_of_line()
            return
        extra = self._scanner.take(_WORD)[:40]
        raise self._scanner.error(f"unexpected {extra!r} after {self._directive}: write `{self._usage}`")

    def _is_semicolon(self, parameter: _Parameter) -> bool:
        """In the old grammar a bare `;` can be the delimiter itself."""
        scanner = self._scanner
        if parameter.column or parameter.name == "exp" or scanner.next != ";":
            return False
        if parameter.optional:
            return parameter.name == "delimiter" and scanner.sees(_SEMICOLON_BEFORE_FLAG)
        return (parameter.greedy or parameter.name == "delimiter") and scanner.text[scanner.at - 1].isspace()

    def _values(self, parameter: _Parameter) -> list[str]:
        scanner = self._scanner
        if not parameter.column and scanner.take(_BLOCK):
            return [scanner.bracketed()]
        if parameter.greedy:
            return [self._to_end_of_line(parameter)]
        if not parameter.column:
            word = self._text()
            if not parameter.many:
                return [word]
            while scanner.next == "," or (word.endswith(",") and not self.ended()):
                word += scanner.take(_COMMA) or self._text()
            return [part for part in word.split(",") if part]
        columns = [self._column()]
        while parameter.many and (comma := scanner.take(_COMMA)):
            blank = comma != "," or scanner.next.isspace()
            if self.ended():
                break
            if blank and self._directive in BLANK_ENDS_LIST:
                self.arguments.ignored = scanner.rest_of_line().strip().removesuffix(";")
                break
            columns.append(self._column())
        return columns

    def _to_end_of_line(self, parameter: _Parameter) -> str:
        scanner, start = self._scanner, self._scanner.at
        if parameter.name != "exp" and (text := scanner.quoted()) is not None and self.ended():
            return text
        scanner.at = start
        text = scanner.rest_of_line().strip().removesuffix(";")
        if text[:1] in ("'", '"') and len(text) > 1 and text[0] not in text[1:]:
            raise scanner.error(f"a quote ({text[0]}) is never closed")
        return text

    def _text(self) -> str:
        scanner, start = self._scanner, self._scanner.at
        if (text := scanner.quoted()) is not None and scanner.sees(_BOUNDARY):
            return text
        scanner.at = start
        word = scanner.take(_SEMICOLON) or scanner.take(_WORD)
        if word[0] in "'\"" and len(word) > 1 and word[0] not in word[1:]:
            raise scanner.error(f"a quote ({word[0]}) is never closed")
        return word

    def _column(self) -> str:
        scanner = self._scanner
        scanner.at += scanner.next == ":"
        name = scanner.quoted() or scanner.take(_COLUMN)
        if self._in_block and name.endswith("}") and "{" not in name:
            name, scanner.at = name[:-1], scanner.at - 1
        if not name or not scanner.sees(_BOUNDARY) or name.startswith(("exp:{", "prop:{")):
            problem = "a quote is never closed, or stands inside a name" if scanner.next in ("'", '"') else None
            raise scanner.error(f"{problem or 'expected the name of a column'}: write `{self._usage}`")
        return name
