"""What each label does to a row."""

import re
from collections.abc import Callable, Iterable
from itertools import product

from graph_lineage.importers.wrangler.derived import DERIVED, Values
from graph_lineage.importers.wrangler.expressions import read_expression
from graph_lineage.importers.wrangler.labels import PLACEHOLDER, Label
from graph_lineage.importers.wrangler.plan import Draft, Step
from graph_lineage.importers.wrangler.renaming import renaming
from graph_lineage.importers.wrangler.row import Column, Row
from graph_lineage.importers.wrangler.unseen import ANY_NAME, NamePattern, Sweep, Unseen
from graph_lineage.model.errors import BadInput
from graph_lineage.model.operations import Port

Variables = dict[str, list[Port]]


class Effects:
    """Applies one directive's labels in order. Each verb is the method of that name."""

    def __init__(self, row: Row, step: Step, values: Values, variables: Variables) -> None:
        self._row, self._step, self._values, self._variables = row, step, values, variables
        self._reads: list[Port] = []
        self._unseen_reads: list[Unseen] = []
        self._excepted: frozenset[str] = frozenset()
        self._copies = False

    def apply(self, labels: Iterable[Label]) -> None:
        previous = ""
        for label in labels:
            if label.verb == "read" and previous != "read":
                self._reads, self._unseen_reads, self._excepted = [], [], frozenset()
            suffix = "" if label.scope == "named" else "_set"
            getattr(self, label.verb.replace("-", "_") + suffix)(label)
            previous = label.verb

    # Reading

    def read(self, label: Label) -> None:
        for template in label.names:
            key = "exp" if template == "$exp" else f"exp{template.strip('${}')}"
            if template.startswith("$") and key in self._values:
                self._read_expression("".join(self._values[key]))
            else:
                self._reads += [column.port for column in self._columns(self._expand(template))]

    def read_set(self, label: Label) -> None:
        covers = self._covers(label)
        self._excepted = frozenset(name.casefold() for name in self._names(label) if label.scope == "all")
        self._reads += [column.port for column in self._row.columns if covers(column.name)]
        self._unseen_reads += [unseen.copy() for unseen in self._row.unseen]

    def _read_expression(self, text: str) -> None:
        expression = read_expression(text)
        for name in expression.names:
            if name in self._variables:
                self._reads += self._variables[name]
            else:
                self._reads += [column.port for column in self._columns([name])]
        self._copies = expression.is_name
        if expression.has_macro:
            self._step = self._step._replace(approximate=True)
            self._row.plan.note(self._step, "a macro in the expression may read any column")
        if expression.whole_row or expression.has_macro:
            self.read_set(Label("read", (), "all"))

    # Values

    def modify(self, label: Label, *, masking: bool = False) -> None:
        for column in self._columns(self._names(label)):
            draft = self._draft(column.port)
            column.port, draft.masking = draft.emit(column.name), masking

    def mask(self, label: Label) -> None:
        self.modify(label, masking=True)

    def modify_set(self, label: Label) -> None:
        covers = self._covers(label)
        for column in self._row.columns:
            if covers(column.name):
                column.port = self._draft(column.port).emit(column.name)
        for unseen in self._row.unseen:
            unseen.sweeps.append(Sweep(self._step, modifies=covers, other_inputs=tuple(self._reads)))

    def default(self, label: Label) -> None:
        for name in self._names(label):
            if self._row.find(name) is None:
                self._row.append(self._draft().emit(name))

    def add(self, label: Label) -> None:
        names, draft = self._names(label), self._maker()
        for name in names:
            self._row.put(draft, name)

    def append(self, label: Label) -> None:
        for port in self._made(label):
            self._row.append(port)

    def prepend(self, label: Label) -> None:
        for column in self._row.columns:
            column.placed = False
        self._row.columns[:0] = [Column(port) for port in self._made(label)]

    def copy(self, label: Label) -> None:
        old, new = self._pair(label)
        for column in self._columns([old]):
            self._row.put(self._row.plan.add(self._step, [column.port], "IDENTITY"), new)

    def add_set(self, label: Label) -> None:
        draft, covers, names = self._draft(), self._covers(label), self._names(label)
        if label.scope == "all":
            for name in names:
                self._row.find(name)
            self._row.unseen = []
            patterns = [ANY_NAME]
        else:
            # `%s` most likely stands for a column that was read, and a pattern with a prefix wins over one without.
            likely = [name.replace("%s", port.name, 1) for name in names for port in self._reads]
            patterns = [NamePattern.from_format(name) for name in dict.fromkeys(names + likely)]
        for column in self._row.columns:
            if label.scope == "all" and covers(column.name):
                column.port = draft.emit(column.name)
        for pattern in patterns:
            self._row.open(draft, pattern)

    def open(self, label: Label) -> None:
        draft = self._draft()
        for template in label.names:
            fixed = re.split("[*#@]", template)[0]
            for prefix in self._expand(fixed):
                self._open(draft, NamePattern(prefix, template[len(fixed) :]))

    def open_each(self, label: Label) -> None:
        for column in self._columns(self._names(label)):
            self._open(self._draft(column.port), NamePattern(f"{column.name}_", "*"))

    def _open(self, draft: Draft, pattern: NamePattern) -> None:
        self._row.open(draft, pattern)
        self._row.plan.note(self._step, f"the columns that {self._step.action} makes depend on the data")

    # Names and order

    def drop(self, label: Label) -> None:
        self._row.drop(self._step, self._columns(self._names(label)))

    def only(self, label: Label) -> None:
        self._row.keep(self._step, self._columns(self._names(label)))

    def keep(self, label: Label) -> None:
        """Unlike the other directives, `keep` minds letter case."""
        names = self._names(label)
        guessed = [column for column in self._columns(names) if not column.certain]
        self._row.keep(self._step, guessed + [column for column in self._row.columns if column.name in names])

    def require_new(self, label: Label) -> None:
        for name in self._names(label):
            self._refuse_existing(name)

    def rename(self, label: Label) -> None:
        old, new = self._pair(label)
        for column in self._columns([old]):
            if (existing := self._row.known(new)) not in (None, column):
                self._refuse_existing(new)
                self._row.columns = [it for it in self._row.columns if it is not existing]
            self._row.rename(self._step, column, new)

    def swap(self, label: Label) -> None:
        """Like `rename`, it spells the names as its arguments do."""
        names = self._pair(label)
        if len(columns := self._columns(names)) < 2:
            return
        for column, name in zip(columns, reversed(names), strict=True):
            self._row.rename(self._step, column, name)

    def rename_all(self, _: Label) -> None:
        if rename := renaming(self._step.action, self._values):
            self._row.rename_all(self._step, rename)
        else:
            self._row.plan.note(self._step, "this sed script cannot be evaluated here")
            self._row.blur(self._step)

    def headers(self, label: Label) -> None:
        row, names = self._row, self._names(label)
        placed = [column for column in row.columns if column.placed]
        for column, name in zip(placed, names, strict=False):
            if column.name != name:
                row.rename(self._step, column, name)
        floating = [column for column in row.columns if not column.placed]
        if len(names) <= len(placed) or not (floating or row.unseen):
            return
        row.plan.note(self._step, "the order of the columns is unknown, so each name may be any of them")
        draft = row.plan.add(self._step._replace(approximate=True), [column.port for column in floating], "IDENTITY")
        for unseen in row.unseen:
            unseen.feed(draft)
        for column in floating:
            column.certain = False
        row.columns = [*placed, *(Column(draft.emit(name)) for name in names[len(placed) :]), *floating]
        for name in names:
            row.spend(name)

    # Rows and variables

    def filter(self, label: Label) -> None:
        self.read(label)
        self._row.select_rows(self._draft())

    def declare(self, label: Label) -> None:
        self._variables.setdefault(self._names(label)[0], [])

    def assign(self, label: Label) -> None:
        self._variables[self._names(label)[0]] = self._made(label)

    def count(self, label: Label) -> None:
        name, draft = self._names(label)[0], self._draft()
        draft.subtype = "CONDITIONAL"
        self._variables[name] = [*self._variables[name], draft.emit(name)]

    # Shared by the verbs

    def _draft(self, *own: Port) -> Draft:
        draft = self._row.plan.add(self._step, [*own, *self._reads])
        for unseen in self._unseen_reads:
            unseen.feed(draft, self._excepted)
        return draft

    def _maker(self) -> Draft:
        draft = self._draft()
        if self._copies and self._step.action in ("set-column", "set column", "set-variable"):
            draft.subtype = "IDENTITY"
        return draft

    def _made(self, label: Label) -> list[Port]:
        names, draft = self._names(label), self._maker()
        return [draft.emit(name) for name in names]

    def _columns(self, names: Iterable[str]) -> list[Column]:
        found = {name: self._row.find(name) for name in names}
        for name in (name for name, column in found.items() if column is None):
            self._row.plan.note(self._step, f"there is no column {name!r} at this point")
        return list(dict.fromkeys(column for column in found.values() if column))

    def _refuse_existing(self, name: str) -> None:
        existing = self._row.known(name)
        if existing and existing.certain and not self._step.approximate:
            raise BadInput(f"{self._step.action} would fail, because the column {existing.name!r} exists already")

    def _covers(self, label: Label) -> Callable[[str], bool]:
        names = self._names(label)
        if label.scope == "all":
            excepted = {name.casefold() for name in names}
            return lambda name: name.casefold() not in excepted
        return lambda name: any(NamePattern.from_format(pattern).fits(name) for pattern in names)

    def _pair(self, label: Label) -> list[str]:
        if len(names := self._names(label)) != 2:
            raise BadInput(
                f"{label.verb.capitalize()} takes two columns, and {self._step.action} gives it {len(names)}"
            )
        return names

    def _names(self, label: Label) -> list[str]:
        names = [name for template in label.names for name in self._expand(template)]
        if "" in names:
            raise BadInput(f"{self._step.action} is given an empty name")
        return names

    def _expand(self, template: str) -> list[str]:
        """One name for each value of the arguments that the template mentions."""
        keys = list(dict.fromkeys(mark[1] or mark[2] for mark in PLACEHOLDER.finditer(template)))
        choices = (dict(zip(keys, values, strict=True)) for values in product(*map(self._lookup, keys)))
        return [_fill(template, choice) for choice in choices]

    def _lookup(self, key: str) -> list[str]:
        if key in self._values:
            return self._values[key]
        # A custom directive may be given fewer arguments than its labels mention.
        return [] if key.isdigit() else DERIVED[key](self._values)


def _fill(template: str, choice: dict[str, str]) -> str:
    return PLACEHOLDER.sub(lambda mark: choice[mark[1] or mark[2]], template)
