"""The paths of an import or a check: what each is called in the graph, and which earlier import it belongs to."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from graph_lineage.importers.snapshot import Subject
from graph_lineage.importers.sql.imported import Imported


class Place(NamedTuple):
    """A path that was given, and its name in the graph."""

    path: str
    name: str
    imported: Imported = Imported()

    def name_of(self, file: str) -> str:
        return str(PurePosixPath(self.name, *Path(os.path.relpath(file, self.path)).parts))


def places_of(paths: Sequence[str], name: str | None, imports: Sequence[Imported] = ()) -> list[Place]:
    """`name` is `--name`. A check gives the earlier `imports`."""
    places = (Place(path, _name(path, name, alone=len(paths) == 1)) for path in paths)
    matched = (_as_imported(place, imports, exact=bool(name or _repository(place.path))) for place in places)
    return list(map(_with_dependent_files, matched))


def _repository(path: str) -> Path | None:
    whole = Path(os.path.abspath(path))
    return next((folder for folder in (whole, *whole.parents) if os.path.exists(folder / ".git")), None)


def _name(path: str, given: str | None, *, alone: bool) -> str:
    whole = Path(os.path.abspath(path))
    if given:
        return given if alone else f"{given}/{whole.name}"
    if path == "-":
        return "standard input"
    return whole.relative_to(_repository(path) or whole.parent).as_posix()


def _as_imported(place: Place, imports: Sequence[Imported], *, exact: bool) -> Place:
    """Outside a repository, the imported folder is taken to be the one above the path that holds most of its files."""
    for imported in imports:
        if any(_is_within(place.name, path) or _is_within(path, place.name) for path in imported.paths):
            return place._replace(imported=imported)
    best, most, whole = place, 0, Path(os.path.abspath(place.path))
    for imported in () if exact else imports:
        for top in imported.paths:
            inside = [PurePosixPath(name).relative_to(top) for name in imported.files if _is_within(name, top)]
            for folder in (whole, *whole.parents):
                if (count := sum(os.path.isfile(folder / each) for each in inside if each.name)) > most:
                    name = PurePosixPath(top, *whole.relative_to(folder).parts)
                    best, most = Place(place.path, str(name), imported), count
    return best


def _with_dependent_files(place: Place) -> Place:
    """Where an import's files change each other's tables, one of them says little alone, so its folder is read."""
    imported = place.imported
    top = next((path for path in imported.paths if _is_within(place.name, path)), None)
    if top is None or not any(_is_within(name, place.name) for name in imported.files):
        return place
    depth = len(PurePosixPath(place.name).relative_to(top).parts)
    folder = Path(os.path.abspath(os.path.join(place.path, *[os.pardir] * depth)))
    needed = [folder / PurePosixPath(it).relative_to(top) for it in imported.dependent_files if _is_within(it, top)]
    return Place(str(folder), top, imported) if needed and all(map(os.path.exists, needed)) else place


def _is_within(name: str, folder: str) -> bool:
    return PurePosixPath(name).is_relative_to(folder)


def defined_before(places: Iterable[Place]) -> Iterator[Subject]:
    """By the files at these places, those that have been deleted included."""
    for place in places:
        for name, subjects in place.imported.files.items():
            if _is_within(name, place.name):
                yield from subjects
