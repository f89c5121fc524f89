"""The one place that opens users' files. A byte order mark, UTF-16, CRLF and gzip all read like a clean file."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from graph_lineage.cli.terminal import printable
from graph_lineage.model.errors import BadInput

STDIN = "-"

_GZIP = b"\x1f\x8b"
# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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


def read_text(path: str | Path) -> str:
    with open_text(path) as text:
        return text.read()


@contextmanager
def open_text(path: str | Path, *, errors: str = "strict") -> Iterator[TextIO]:
    """A file, or standard input for `-`, as text with `\\n` line ends. What cannot be read raises BadInput."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            source: IO[bytes] = sys.stdin.buffer if str(path) == STDIN else stack.enter_context(open(path, "rb"))
            head, content = _peek(source)
            if head.startswith(_GZIP):
                head, content = _peek(stack.enter_context(gzip.open(content)))
            yield io.TextIOWrapper(content, encoding=_encoding(head), errors=errors)
    except UnicodeDecodeError as error:
        byte = error.object[error.start : error.start + 1].hex()
        raise BadInput(f"{name} is not {error.encoding.upper()} text (byte 0x{byte}): save it as UTF-8") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise BadInput(f"{name} is a damaged or unfinished gzip file: {error}") from error
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BadInput(f"cannot read {name}: {error.strerror or error}") from error


def _encoding(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of its first character.
    if len(head) >= 2 and (head[0] == 0) != (head[1] == 0):
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def _peek(source: IO[bytes] | gzip.GzipFile) -> tuple[bytes, io.BufferedReader]:
    """The first bytes, and a stream that still starts with them: a pipe cannot be rewound."""
    head = source.read(4)
    return head, io.BufferedReader(_Rejoined(head, source), 1 << 16)


class _Rejoined(io.RawIOBase):
    def __init__(self, head: bytes, rest: IO[bytes] | gzip.GzipFile) -> None:
        self._head = head
        self._read = getattr(rest, "read1", rest.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._head = self._head[: len(buffer)] or self._read(len(buffer)), self._head[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)
