"""The datasets that a question tells of, found by the names that a script gives them."""

from graph_lineage.model.names import DatasetName
from graph_lineage.sql.tables import DatasetIndex, TableName, named_like
from graph_lineage.sql.wire import Question


class Catalogue:
    def __init__(self, question: Question) -> None:
        self.inputs = DatasetIndex(question.inputs, question.aliases)
        self.outputs = DatasetIndex(question.outputs, question.aliases)
        self.members, self.incomplete = question.members, question.incomplete
        self._output_names = list(question.outputs)
        self._output_aliases = [alias for output in question.outputs for alias in question.aliases.get(output, ())]
        sides = question.others, question.inputs, question.outputs
        self._schemas = {dataset: columns for side in sides for dataset, columns in side.items() if columns}

    def datasets(self, table: TableName) -> list[DatasetName]:
        """Those that a table which is read may be."""
        return (
            self.inputs.matches(table)
            or self.outputs.matches(table)
            or named_like(table, self._output_names)
            or named_like(table, self._output_aliases)
        )

    def columns(self, dataset: DatasetName) -> tuple[str, ...]:
        return self._schemas.get(dataset, ())
