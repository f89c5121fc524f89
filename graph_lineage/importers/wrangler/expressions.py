"""The names that a JEXL expression reads."""

import re
from typing import NamedTuple

from graph_lineage.model.errors import BadInput

_KEYWORDS = frozenset(
    [
        "null",
        "true",
        "false",
        "and",
        "or",
        "not",
        "if",
        "else",
        "var",
        "eq",
        "ne",
        "lt",
        "gt",
        "le",
        "ge",
        "div",
        "mod",
        "empty",
        "size",
        "new",
        "return",
        "while",
        "for",
        "function",
        "ctx",
        "NaN",
    ]
)
_NAMESPACES = frozenset(
    [
        "string",
        "strings",
        "math",
        "dq",
        "json",
        "date",
        "datetime",
        "geo",
        "decimal",
        "number",
        "arrays",
        "bytes",
        "escape",
        "ddl",
        "logical",
    ]
)
_TOKEN = re.compile(
    r"""
    (?P<skipped> '(?>[^'\\]|\\.)*+' | "(?>[^"\\]|\\.)*+" | `[^`]*+` | ~/(?>[^/\\\n]|\\.)*+/ | //[^\n]* | \#\#[^\n]*
               | /\*.*?(?:\*/|$) | \d[\w.]* | \?[:?] | \??\.\s*[\w$]+ )
    | (?P<local> \b(?:var\s+|for\s*\(\s*(?:var\s+)?(?=\w+\s*:)))?
      (?P<name> (?:[^\W\d]|\$(?!\{))[\w$]*+ ) (?: (?P<call>\s*\() | (?P<qualifies>\s*:\s*\w+\s*\() )?
    | (?P<mark> [?:] )
    | (?P<unclosed> ['"] )
    """,
    re.VERBOSE | re.DOTALL,
)
_MACRO = re.compile(r"\$\{[^{}]*\}")


class Expression(NamedTuple):
    names: tuple[str, ...]
    whole_row: bool
    has_macro: bool
    is_name: bool


def read_expression(text: str) -> Expression:
    names: dict[str, None] = {}
    local: set[str] = set()
    open_conditions = 0
    last_colon = text.rfind(":")
    has_macro = False
    text = _MACRO.sub(lambda macro: "\0" * len(macro[0]), text)
    covered = 0
    for token in _TOKEN.finditer(text):
        has_macro |= "\0" in text[covered : token.start()]
        covered = token.end()
        if token["unclosed"]:
            raise BadInput(f"a quote ({token[0]}) is never closed")
        if token["mark"]:
            open_conditions = open_conditions + 1 if token["mark"] == "?" else max(0, open_conditions - 1)
        elif token["local"]:
            local.add(token["name"])
        elif token["name"] and not token["call"]:
            if token["qualifies"]:
                if _is_namespace(token, open_conditions, last_colon):
                    continue
                open_conditions -= 1
            names[token["name"]] = None
    free = tuple(name for name in names if name not in _KEYWORDS and name not in local and name != "this")
    return Expression(free, "this" in names, has_macro or "\0" in text[covered:], free == (text.strip(),))


def _is_namespace(token: re.Match[str], open_conditions: int, last_colon: int) -> bool:
    """`math:abs(x)` has a namespace, and `ok ? total : abs(x)` has a column in the same place."""
    tight = not any(character.isspace() for character in token["qualifies"].rstrip("( \t"))
    return not open_conditions or (tight and (token["name"] in _NAMESPACES or last_colon >= token.end()))
