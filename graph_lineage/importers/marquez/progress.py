"""An import's place in the history, kept in a file so that an interrupted one resumes."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from graph_lineage.client import Client
from graph_lineage.importers.marquez.history import BEGINNING, Page
from graph_lineage.model.errors import BadInput
from graph_lineage.model.time import FOREVER


class Progress(BaseModel):
    """The progress file. It moves on only after the server has stored a page."""

    format: Literal[1] = 1
    marquez: str
    server: str
    next_from: int = Field(ge=BEGINNING, lt=FOREVER)
    imported: int = 0
    refused: int = 0

    def send(self, page: Page, client: Client) -> list[str]:
        """Sends the page and moves past it. Gives a line for each event that the server refused."""
        delivery = client.send_events(page.events)
        self.imported += delivery.accepted
        self.refused += len(delivery.rejected)
        if page.next_from is not None:
            self.next_from = page.next_from
        refusals = []
        for position, reason in delivery.rejected:
            event = page.events[position]
            run_id = run.get("runId") if isinstance(run := event.get("run"), dict) else None
            refusals.append(f"run {run_id} at {event.get('eventTime')}: {reason}")
        return refusals

    def save(self, path: Path) -> None:
        partial = path.with_name(path.name + ".partial")
        try:
            partial.write_text(self.model_dump_json() + "\n", encoding="utf-8")
            partial.replace(path)
        except OSError as error:
            raise BadInput(f"cannot write {path}: {error.strerror}") from error
