"""The words of a text filter or a search."""

from dataclasses import dataclass

from graph_lineage.model.errors import BadInput

LONGEST_TEXT = 1000


@dataclass(frozen=True, slots=True)
class Words:
    """They match where each occurs, in any letter case and any order. With none, everything matches."""

    each: tuple[str, ...] = ()

    @staticmethod
    def of(text: str | None) -> "Words":
        if text and len(text) > LONGEST_TEXT:
            raise BadInput(f"the search text is over the limit of {LONGEST_TEXT} characters")
        return Words(tuple(dict.fromkeys((text or "").casefold().split())))

    def __bool__(self) -> bool:
        return bool(self.each)

    def match(self, *texts: str) -> bool:
        joined = " ".join(texts).casefold() if self.each else ""
        return all(word in joined for word in self.each)

    def any_in(self, text: str) -> bool:
        return any(word in text.casefold() for word in self.each)

    @property
    def parameter(self) -> list[str]:
        """For a statement that joins its texts with a space. The embedded engine cannot take an empty list."""
        return list(self.each) or [" "]


NO_WORDS = Words()
