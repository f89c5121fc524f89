"""Splits a recipe into its directives."""

import re
from dataclasses import dataclass, field

from graph_lineage.importers.wrangler.arguments import Arguments, read_arguments, read_custom_arguments
from graph_lineage.importers.wrangler.directives import DEFINITIONS
from graph_lineage.importers.wrangler.labels import CustomLabels, read_declaration
from graph_lineage.importers.wrangler.scanner import Scanner
from graph_lineage.model.errors import TooLarge

LONGEST_RECIPE = 1_000_000
MOST_DIRECTIVES = 5_000
MACRO = "${...}"

_GAP = re.compile(r"[\s;]*")
_NAME = re.compile(r"[A-Za-z_][\w-]*(?=[\s;}]|$)")
_OPTION = re.compile(r"[^\S\n]+[\w-]+")
_IF = re.compile(r"(?:else\s+)?if\s*(?=\()")
_ELSE = re.compile(r"else\s*(?=\{)")
_OPEN_BLOCK = re.compile(r"\s*\{")
_PRAGMA_OR_COMMENT = re.compile(r"#pragma\b[^;\n]*|#[^\n]*")
_DECLARATION = re.compile(r"#[^\S\n]*labels[^\S\n]+(?=[\w-]+[^\S\n]*:)")
_TWO_WORDS = ("set", "filter-rows-on")


@dataclass(frozen=True)
class Directive:
    name: str
    line: int
    text: str
    arguments: Arguments
    conditional: bool = False


@dataclass
class Recipe:
    directives: list[Directive] = field(default_factory=list)
    labels: CustomLabels = field(default_factory=dict)


def parse_recipe(text: str) -> Recipe:
    """Raises BadInput with the line of the first mistake."""
    if len(text) > LONGEST_RECIPE:
        raise TooLarge(f"a recipe may be at most {LONGEST_RECIPE:,} characters long")
    scanner = Scanner(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
    recipe = Recipe()
    open_blocks: list[int] = []
    scanner.take(_GAP)
    while scanner.next:
        if scanner.sees_comment():
            scanner.skip_comment()
        elif scanner.take(_DECLARATION):
            recipe.labels.update(read_declaration(scanner.line, scanner.rest_of_line()))
        elif scanner.next == "#":
            scanner.take(_PRAGMA_OR_COMMENT)
        elif scanner.next == "}" and open_blocks:
            open_blocks.pop()
            scanner.at += 1
        elif scanner.sees(_IF) or scanner.sees(_ELSE):
            open_blocks.append(scanner.at)
            _open_block(scanner)
        elif len(recipe.directives) == MOST_DIRECTIVES:
            raise TooLarge(f"line {scanner.line}: a recipe may hold at most {MOST_DIRECTIVES:,} directives")
        else:
            recipe.directives.append(_directive(scanner, in_block=bool(open_blocks)))
        scanner.take(_GAP)
    if open_blocks:
        scanner.at = open_blocks[-1]
        raise scanner.error("this block is never closed with }")
    return recipe


def _open_block(scanner: Scanner) -> None:
    if not scanner.take(_ELSE):
        scanner.take(_IF)
        scanner.bracketed()
    if not scanner.take(_OPEN_BLOCK):
        raise scanner.error("expected { after the condition")


def _directive(scanner: Scanner, in_block: bool) -> Directive:
    start, line = scanner.at, scanner.line
    if scanner.text.startswith("${", start):
        scanner.at += 1
        scanner.bracketed()
        name = MACRO
    else:
        name = _name(scanner)
    if name in DEFINITIONS:
        arguments = read_arguments(scanner, name, DEFINITIONS[name].arguments, in_block=in_block)
    else:
        arguments = read_custom_arguments(scanner, name, in_block=in_block)
    shown, position = "", start
    for begin, end in arguments.secrets:
        shown, position = shown + scanner.text[position:begin] + "'...'", end
    text = (shown + scanner.text[position : scanner.at]).strip().removesuffix(";")
    return Directive(name, line, text, arguments, in_block)


def _name(scanner: Scanner) -> str:
    name = scanner.take(_NAME).lower()
    if not name:
        raise scanner.error(f"expected the name of a directive, not {scanner.rest_of_line()[:40]!r}")
    if name in _TWO_WORDS:
        options = [known.split()[1] for known in DEFINITIONS if known.startswith(f"{name} ")]
        if (option := scanner.take(_OPTION).strip().lower()) not in options:
            raise scanner.error(f"{name} must be followed by one of {', '.join(options)}")
        return f"{name} {option}"
    return name
