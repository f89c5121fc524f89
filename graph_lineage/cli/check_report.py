"""A check's report for people: as text, and as Markdown for a pull request."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graph_lineage.cli.terminal import counted, printable
from graph_lineage.client import Json

_MOST_ROWS = 50
_LONGEST_CELL = 400
_SECTION_CHARACTERS = 7_500
"""In Markdown. Eight sections then fit into a comment on GitHub, which takes 65,536 characters."""


class Section(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: list[Sequence[str]]


def verdict(report: Json) -> str:
    """It says that all is well only where nothing could be hidden."""
    breaks, exposures, spots = (len(report[key]) for key in ("breaks", "newExposures", "blindSpots"))
    if breaks or exposures:
        found = f"The change has {counted(breaks, 'break')} and {counted(exposures, 'new exposure')}."
        return found + (f" {counted(spots, 'blind spot')} may hide more." if spots else "")
    nothing = "No breaks and no new exposures" + (" but the accepted" if report["acceptedExposures"] else "")
    if spots:
        return f"{nothing} were found, yet {counted(spots, 'blind spot')} may hide some."
    notes = f" were found, but see the {counted(len(report['notes']), 'note')}" if report["notes"] else ""
    return f"{nothing}{notes or ' in ' + counted(len(report['changed']), 'changed dataset')}."


def as_text(report: Json) -> Iterator[str]:
    for title, columns, rows in _sections(report):
        yield f"{title} ({len(rows):,})"
        table = [list(map(printable, row)) for row in (columns, *rows)]
        widths = [max(map(len, cells)) for cells in zip(*table, strict=True)]
        yield from ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
        yield ""
    yield verdict(report)


def as_markdown(report: Json) -> Iterator[str]:
    yield from ("### Lineage check", "", f"**{verdict(report)}**")
    for title, columns, rows in _sections(report):
        yield from ("", f"#### {title} ({len(rows):,})", "", f"| {' | '.join(columns)} |", "|---" * len(columns) + "|")
        room = _SECTION_CHARACTERS
        for shown, row in enumerate(rows):
            line = f"| {' | '.join(map(_code, row))} |"
            if shown == _MOST_ROWS or (room := room - len(line)) < 0:
                yield from ("", f"And {len(rows) - shown:,} more, which `--format text` lists.")
                break
            yield line


def _code(text: str) -> str:
    """A code span, in which nothing is markup, a link or a mention.

    A table is cut at `|` before spans are read. Renderers differ on a backslash in front of the one that escapes it.
    """
    text = printable(text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "...")
    text = re.sub(r"\\(?=\|)", r"\\ ", text).replace("|", "\\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`" if text.strip() else ""


def _sections(report: Json) -> list[Section]:
    owners = {_key(it["dataset"]): ", ".join(it["owners"]) for it in report["affectedDatasets"]}
    fields = Counter((it["namespace"], it["dataset"]) for it in report["affected"])
    exposure = ("role", "restricted", "exposed", "kind", "certain")
    sections = [
        Section(
            "Breaks",
            ("column", "needed by", "owners", "why"),
            [
                (_label(it["field"]), it["dataset"]["name"], owners[_key(it["dataset"])], it["message"])
                for it in report["breaks"]
            ],
        ),
        Section("New exposures", exposure, list(map(_exposure, report["newExposures"]))),
        Section("Accepted exposures", exposure, list(map(_exposure, report["acceptedExposures"]))),
        Section("Closed exposures", exposure, list(map(_exposure, report["closedExposures"]))),
        Section("Changed columns", ("column", "change"), list(map(_difference, report["differences"]))),
        Section(
            "Affected datasets",
            ("dataset", "namespace", "columns", "owners", "certain"),
            [
                (key[1], key[0], str(fields[key] or ""), owners[key], _yes(it["certain"]))
                for it in report["affectedDatasets"]
                for key in [_key(it["dataset"])]
            ],
        ),
        Section("Blind spots", ("kind", "why"), [(it["kind"], it["message"]) for it in report["blindSpots"]]),
        Section("Notes", ("on reading the change",), [(note,) for note in report["notes"]]),
    ]
    return [section for section in sections if section.rows]


def _key(dataset: Json) -> tuple[str, str]:
    return dataset["namespace"], dataset["name"]


def _label(field: Json) -> str:
    return f"{field['dataset']}.{field['field']}"


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"


def _exposure(it: Json) -> Sequence[str]:
    return it["role"], _label(it["restricted"]), _label(it["exposed"]), it["kind"], _yes(it["certain"])


def _difference(it: Json) -> Sequence[str]:
    words = {"TYPE": f"type {it['before']} -> {it['after']}", "LINEAGE": "other lineage", "SQL": "other SQL"}
    return _label(it["field"]), words.get(it["kind"], it["kind"].lower())
