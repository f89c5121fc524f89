"""The datasets that a question tells of, found by the names that a script gives them."""

from graph_lineage.model.names import DatasetName
from graph_lineage.sql.relations import Relation, stored
from graph_lineage.sql.steps import Use
from graph_lineage.sql.tables import DatasetIndex, TableName, named_like
from graph_lineage.sql.wire import Question


class Catalogue:
    def __init__(self, question: Question) -> None:
        self._question = question
        self._inputs = DatasetIndex(question.inputs, question.aliases)
        self._outputs = DatasetIndex(question.outputs, question.aliases)
        self._output_aliases = [alias for output in question.outputs for alias in question.aliases.get(output, ())]
        sides = question.others, question.inputs, question.outputs
        self._schemas = {dataset: columns for side in sides for dataset, columns in side.items() if columns}
        self._in_use = ("", "")

    def use(self, place: Use) -> None:
        self._in_use = (self._in_use[0] if place.database is None else place.database, place.schema)

    def _qualified(self, table: TableName) -> TableName:
        name = (*self._in_use[: max(0, 3 - len(table))], *table)
        return name[next((at for at, part in enumerate(name) if part), 0) :]

    def _find(self, index: DatasetIndex, table: TableName) -> list[DatasetName]:
        """The schema in use decides between datasets that fit alike."""
        matches = index.matches(table)
        return (len(matches) > 1 and index.matches(self._qualified(table))) or matches

    def inputs(self, table: TableName) -> list[DatasetName]:
        return self._find(self._inputs, table)

    def outputs(self, table: TableName) -> list[DatasetName]:
        return self._find(self._outputs, table)

    def datasets(self, table: TableName) -> list[DatasetName]:
        """Those that a table which is read may be."""
        if listed := self.inputs(table) or self.outputs(table):
            return listed
        names = (table,) if table[0].startswith(("#", "@")) else (table, self._qualified(table))
        alike = (
            named_like(name, outputs) for name in names for outputs in (self._question.outputs, self._output_aliases)
        )
        return next(filter(None, alike), [])

    def columns(self, dataset: DatasetName) -> tuple[str, ...]:
        return self._schemas.get(dataset, ())

    def is_complete(self, dataset: DatasetName) -> bool:
        return dataset not in self._question.incomplete

    def rows(self, dataset: DatasetName, created: tuple[str, ...] = ()) -> Relation:
        complete = bool(created) or self.is_complete(dataset)
        return stored(dataset, created or self.columns(dataset), self._question.members.get(dataset), complete=complete)
