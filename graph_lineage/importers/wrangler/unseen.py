"""Columns that may be in a row although nothing has named them yet: a parser's outputs, or unknown inputs."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from graph_lineage.importers.wrangler.plan import Draft, Plan, Step
from graph_lineage.model.operations import Kind, Port

_WILDCARDS = {"*": ".+", "#": r"\d+", "@": "(?-i:[A-Z]{1,3})"}
_FORMAT_WILDCARDS = {"%s": "*", "%d": "#"}


class NamePattern(NamedTuple):
    prefix: str
    rest: str
    """With `*` for any text, `#` for a number, and `@` for the letters of a spreadsheet's column."""

    @classmethod
    def from_format(cls, text: str) -> "NamePattern":
        prefix = re.split("%[sd]", text)[0]
        return cls(prefix, re.sub("%[sd]", lambda mark: _FORMAT_WILDCARDS[mark[0]], text[len(prefix) :]))

    def fits(self, name: str) -> bool:
        if name[: len(self.prefix)].casefold() != self.prefix.casefold():
            return False
        rest = "".join(_WILDCARDS.get(character) or re.escape(character) for character in self.rest)
        return re.fullmatch(rest, name[len(self.prefix) :], re.IGNORECASE | re.DOTALL) is not None


ANY_NAME = NamePattern("", "*")


class Sweep(NamedTuple):
    """A step that went over every column, seen or not."""

    step: Step
    rename: Callable[[str], str] | None = None
    modifies: Callable[[str], bool] | None = None
    other_inputs: tuple[Port, ...] = ()


@dataclass
class Unseen:
    maker: Draft
    pattern: NamePattern = ANY_NAME
    passed_through: tuple[Draft, ...] = ()
    """READs of unknown columns, any of which the maker may have handed on."""
    sweeps: list[Sweep] = field(default_factory=list)
    spent: set[str] = field(default_factory=set)
    """Case-folded names, as they are now, that cannot come from here any more."""
    claimed: set[str] = field(default_factory=set)
    """Case-folded names as the maker spelled them."""

    def copy(self) -> "Unseen":
        return replace(self, sweeps=list(self.sweeps), spent=set(self.spent), claimed=set(self.claimed))

    @property
    def is_input(self) -> bool:
        return self.maker.kind is Kind.READ

    def original(self, name: str) -> str | None:
        """What a column now called `name` was called when it was made, if it can have come from here."""
        if name.casefold() in self.spent:
            return None
        fitting = (it for it in self._guesses(name) if it.casefold() not in self.claimed and self.pattern.fits(it))
        return next((it for it in fitting if self._renamed(it).casefold() == name.casefold()), None)

    def may_be_renamed_to(self, name: str) -> bool:
        return name.casefold() not in self.spent and any(sweep.rename for sweep in self.sweeps)

    def claim(self, plan: Plan, original: str, name: str) -> Port:
        self.claimed.add(original.casefold())
        for read in self.passed_through:
            _emit_once(read, original)
        port = _emit_once(self.maker, original)
        renames = [sweep for sweep in self.sweeps if sweep.rename]
        for sweep in self.sweeps:
            if sweep.rename:
                draft = plan.add(sweep.step._replace(approximate=True), [port], "IDENTITY")
                port = draft.emit(name if sweep is renames[-1] else sweep.rename(port.name))
            elif sweep.modifies and sweep.modifies(port.name):
                port = plan.add(sweep.step, [port, *sweep.other_inputs]).emit(port.name)
        return port

    def feed(self, reader: Draft, excepted: frozenset[str] = frozenset()) -> None:
        """Makes `reader` depend on all of these columns."""
        reader.approximate = True
        if self.is_input:
            reader.unseen_inputs.append((self.maker, frozenset(self.claimed | self.spent) | excepted))
        else:
            reader.inputs.append(self.maker.emit(self.placeholder))

    @property
    def placeholder(self) -> str:
        return self.pattern.prefix + ("*" if self.pattern.rest else "")

    def _guesses(self, name: str) -> Iterator[str]:
        yield name
        if any(sweep.rename for sweep in self.sweeps):
            yield from (self.pattern.prefix + name[start:] for start in range(len(name) + 1))
            yield name.upper()

    def _renamed(self, name: str) -> str:
        for sweep in self.sweeps:
            name = sweep.rename(name) if sweep.rename else name
        return name


def _emit_once(maker: Draft, name: str) -> Port:
    """Two branches may spell one unknown input differently."""
    if maker.kind is Kind.READ:
        name = next((known for known in maker.outputs if known.casefold() == name.casefold()), name)
    return maker.emit(name)
