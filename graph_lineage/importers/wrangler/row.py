"""A row without its data: the columns in order, each with the operation that last produced it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from graph_lineage.importers.wrangler.plan import Draft, Plan, Step
from graph_lineage.importers.wrangler.unseen import ANY_NAME, NamePattern, Sweep, Unseen
from graph_lineage.model.errors import TooLarge
from graph_lineage.model.operations import Endpoint, Kind, Port

MOST_COLUMNS = 5_000


@dataclass(eq=False)
class Column:
    port: Port
    placed: bool = True
    """Its position is known."""
    certain: bool = True
    """It is known to be there, spelled this way."""

    @property
    def name(self) -> str:
        return self.port.name


@dataclass
class Row:
    plan: Plan
    columns: list[Column] = field(default_factory=list)
    unseen: list[Unseen] = field(default_factory=list)
    selectors: list[Draft] = field(default_factory=list)
    """The filters and keys that decided which rows got this far."""

    @classmethod
    def read(cls, plan: Plan, step: Step, source: Endpoint, names: Sequence[str] | None) -> "Row":
        draft = plan.add(step)
        draft.kind, draft.endpoint = Kind.READ, source
        row = cls(plan, unseen=[Unseen(draft)] if names is None else [])
        for name in dict.fromkeys(names or ()):
            row.append(draft.emit(name))
        return row

    def write(self, step: Step, destination: Endpoint) -> None:
        ports = {column.name: column.port for column in reversed(self.columns)}
        draft = self.plan.add(step, (ports[name] for name in dict.fromkeys(it.name for it in self.columns)))
        draft.kind, draft.endpoint = Kind.WRITE, destination
        for selector in self.selectors:
            selector.affects = [*(selector.affects or ()), draft.name]

    def copy(self) -> "Row":
        return Row(self.plan, [*map(replace, self.columns)], [it.copy() for it in self.unseen], list(self.selectors))

    def known(self, name: str) -> Column | None:
        """Like Wrangler: the first column of that name, ignoring case."""
        folded = name.casefold()
        return next((column for column in self.columns if column.port.name.casefold() == folded), None)

    def find(self, name: str) -> Column | None:
        """A name not seen before belongs to the latest parser that fits it, prefixed patterns first."""
        if column := self.known(name):
            return column
        candidates = sorted(self.unseen, key=lambda unseen: not unseen.pattern.prefix)
        for unseen in candidates:
            if (original := unseen.original(name)) is not None:
                return self.append(unseen.claim(self.plan, original, name), certain=False)
        for unseen in candidates:
            if unseen.may_be_renamed_to(name):
                return self.append(unseen.claim(self.plan, unseen.pattern.prefix + name, name), certain=False)
        return None

    def append(self, port: Port, *, certain: bool = True) -> Column:
        if len(self.columns) >= MOST_COLUMNS:
            raise TooLarge(f"a row may have at most {MOST_COLUMNS:,} columns")
        placed = not self.unseen and (not self.columns or self.columns[-1].placed)
        self.columns.append(Column(port, placed, certain))
        self.spend(port.name)
        return self.columns[-1]

    def put(self, maker: Draft, name: str) -> None:
        """Like Wrangler: a column that is there already gets the value, and keeps its spelling."""
        if column := self.known(name):
            column.port = maker.emit(column.name)
        else:
            self.append(maker.emit(name))

    def spend(self, name: str) -> None:
        for unseen in self.unseen:
            unseen.spent.add(name.casefold())

    def open(self, maker: Draft, pattern: NamePattern) -> None:
        self.unseen.append(Unseen(maker, pattern))
        maker.approximate = True
        maker.placeholder = maker.placeholder or self.unseen[-1].placeholder

    def rename(self, step: Step, column: Column, name: str) -> None:
        column.port = self.plan.add(step, [column.port], "IDENTITY").emit(name)
        self.spend(name)

    def rename_all(self, step: Step, rename: Callable[[str], str]) -> None:
        for unseen in self.unseen:
            unseen.sweeps.append(Sweep(step, rename))
            unseen.spent = {rename(name).casefold() for name in unseen.spent}
        for column in self.columns:
            if (name := rename(column.name)) != column.name:
                self.rename(step, column, name)

    def drop(self, step: Step, columns: Iterable[Column]) -> None:
        if dropped := dict.fromkeys(columns):
            self.plan.add(step, (column.port for column in dropped))
            self.columns = [column for column in self.columns if column not in dropped]

    def keep(self, step: Step, columns: Iterable[Column | None]) -> None:
        kept = set(columns)
        self.drop(step, [column for column in self.columns if column not in kept])
        self.unseen = []

    def select(self, step: Step, names: Sequence[str]) -> None:
        """Applies a schema: unlisted columns vanish, and listed ones that nothing made are null."""
        exact = {column.name: column for column in reversed(self.columns)}
        found = {name: exact.get(name) or self.find(name) for name in names}
        self.keep(step, found.values())
        self.columns = []
        for name, column in found.items():
            if column is None:
                self.plan.note(step, f"nothing makes the column {name!r}, so it is null")
                self.append(self.plan.add(step).emit(name))
            elif column.name != name:
                self.append(self.plan.add(step, [column.port], "IDENTITY").emit(name))
            else:
                self.append(column.port)

    def select_rows(self, draft: Draft, subtype: str = "FILTER") -> None:
        draft.subtype, draft.affects = subtype, []
        self.selectors.append(draft)

    def blur(self, step: Step, *others: "Row") -> None:
        """The cautious reading of an unknown step: every column after it may come from every column before it."""
        rows = (self, *others)
        draft = self.plan.add(step._replace(approximate=True), (it.port for row in rows for it in row.columns))
        before = [unseen for row in rows for unseen in row.unseen]
        for unseen in before:
            unseen.feed(draft)
        draft.placeholder = "*"
        names = dict.fromkeys(column.name for row in rows for column in row.columns)
        self.columns = [Column(draft.emit(name), placed=False, certain=False) for name in names]
        reads = (read for it in before for read in ((it.maker,) if it.is_input else it.passed_through))
        self.unseen = [Unseen(draft, ANY_NAME, tuple(dict.fromkeys(reads)), spent={*map(str.casefold, names)})]
        self.selectors = list(dict.fromkeys(selector for row in rows for selector in row.selectors))
