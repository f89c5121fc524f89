"""The one place that opens users' files. A byte order mark, UTF-16, CRLF and gzip all read like a clean file."""

import gzip
import io
import json
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from graph_lineage.cli.terminal import printable
from graph_lineage.model.errors import BadInput
from graph_lineage.openlineage.decoding import GZIP_MAGIC
from graph_lineage.openlineage.splitting import Record, split_file

STDIN = "-"
EVENT_SUFFIXES = (".json", ".jsonl", ".ndjson")


def display_name(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else printable(str(path))


def find_files(paths: Iterable[str | Path], suffixes: tuple[str, ...]) -> list[str]:
    """Each path as given; a folder stands for the files under it that end in one of `suffixes`, gzipped or not."""
    found: list[str] = []
    for path in map(str, paths):
        if path != STDIN and os.path.isdir(path):
            inside = sorted(_walk(path, suffixes))
            if not inside:
                raise BadInput(f"{display_name(path)} holds no file that ends in {', '.join(suffixes)}")
            found += inside
        else:
            found.append(path)
    return found


def _walk(top: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    """Also gives each folder that cannot be listed, for whoever opens it to report."""
    failures: list[OSError] = []
    visited = set()
    for folder, folders, names in os.walk(top, onerror=failures.append, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in names:
            if not name.startswith(".") and name.lower().removesuffix(".gz").endswith(suffixes):
                yield os.path.join(folder, name)
    yield from (failure.filename for failure in failures)


def read_records(path: str) -> Iterator[Record]:
    # A byte that is not text then costs only the event that holds it.
    with open_text(path, errors="surrogateescape") as text:
        yield from split_file(text)


def read_text(path: str | Path) -> str:
    with open_text(path) as text:
        return text.read()


@contextmanager
def open_text(path: str | Path, *, errors: str = "strict") -> Iterator[TextIO]:
    """A file, or standard input for `-`, as text with `\\n` line ends. What cannot be read raises BadInput."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            source = sys.stdin.buffer if str(path) == STDIN else stack.enter_context(open(path, "rb"))
            content = stack.enter_context(_peekable(source))
            if content.peek().startswith(GZIP_MAGIC):
                content = stack.enter_context(_peekable(stack.enter_context(gzip.open(content))))
            text = io.TextIOWrapper(content, json.detect_encoding(content.peek()[:4]), errors)
            stack.callback(text.detach)
            yield text
    except UnicodeDecodeError as error:
        byte = error.object[error.start : error.start + 1].hex()
        raise BadInput(f"{name} is not {error.encoding.upper()} text (byte 0x{byte}): save it as UTF-8") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BadInput(f"{name} is a damaged or unfinished gzip file: {error}") from error
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BadInput(f"cannot read {name}: {error.strerror or error}") from error


@contextmanager
def _peekable(source: Any) -> Iterator[io.BufferedReader]:
    """Its `peek` waits for a full buffer, where that of a pipe may give a single byte. Leaves `source` open."""
    buffered = io.BufferedReader(source)
    try:
        yield buffered
    finally:
        buffered.detach()
