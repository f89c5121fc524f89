"""What the pages of every list share."""

from collections.abc import Callable
from typing import Annotated

import strawberry

from graph_lineage.api.graphql.resolving import described, resolver


def text_filter(where: str) -> object:
    return strawberry.argument(description=f"Only those with each of these words, in any letter case, in {where}.")


DatasetText = Annotated[str | None, text_filter("one of its names with that name's namespace")]


@strawberry.type
class Paged:
    count: strawberry.Private[Callable[[], int]]
    next: str | None = described("Pass this as `after` for the next page. Null on the last.")

    @resolver()
    def total_count(self) -> int:
        """How many there are on all pages. It is counted only if asked for, and can cost more than the page."""
        return self.count()
