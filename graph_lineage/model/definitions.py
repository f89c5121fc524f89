"""A JobEvent whose lineage comes from its SQL. It is remembered, since a late schema can change that lineage."""

from msgspec import Struct, field, structs

from graph_lineage.model.facts import EventFacts
from graph_lineage.model.mappings import Effect, Mapping
from graph_lineage.model.names import identity
from graph_lineage.model.scripts import Reading
from graph_lineage.model.time import instant_of
from graph_lineage.model.timelines import LAST_INSTANT
from graph_lineage.model.writes import Outlines, Write, mappings_of


class DefinitionClaims(Struct, omit_defaults=True):
    job: str
    stamp: int
    script: str
    sql: str
    """The id of the job's `sql` facet."""
    inputs: list[str]
    schemas: dict[str, str]
    """By the id of each output, that of its schema."""
    readings: dict[str, Reading] = field(default_factory=dict)
    writer: str = ""

    @classmethod
    def of(cls, event: EventFacts) -> "DefinitionClaims":
        assert event.job and event.script
        outputs = (each for each in event.outputs if each.lifecycle != Effect.DROP)
        schemas = dict(sorted((each.name.id, each.schema.document.id if each.schema else "") for each in outputs))
        sql, inputs = event.job.facets.get("sql"), sorted({each.name.id for each in event.inputs})
        said = (event.stamp, event.script.id, sql.id if sql else "", inputs, schemas)
        return cls(event.job.name.id, *said, writer=event.job.writer)

    @property
    def key(self) -> str:
        said = (self.job, self.stamp, self.script, self.sql, self.inputs, self.schemas)
        return identity("definition", *said, *filter(None, [self.writer]))

    @property
    def first_asked(self) -> int:
        return min(instant_of(self.stamp), LAST_INSTANT)

    @property
    def wrote_nothing(self) -> bool:
        return False

    def scripts(self) -> dict[str, int]:
        return {self.script: self.first_asked}

    def mappings(self, readings: dict[str, Reading], outlines: Outlines) -> set[Mapping]:
        found = set[Mapping]()
        for reading in readings.values():
            for output, schema in self.schemas.items():
                _, lineage = reading.lineages.get(output, (0, ""))
                if lineage or self.inputs:
                    (mapping,) = mappings_of(
                        Write(output, lineage, schema), self.job, self.inputs, outlines, defined=True
                    )
                    found.add(structs.replace(mapping, sql=self.sql, writer=self.writer))
        return found
