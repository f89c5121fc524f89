import codecs
import gzip
import json
import os
import re
import textwrap

import pytest

from graph_lineage.cli.files import EVENT_SUFFIXES, find_files, read_records, read_text
from graph_lineage.model.errors import BadInput
from graph_lineage.openlineage import splitting

EVENTS = [{"n": 1, "name": "Straße 東京 \u2028"}, {"n": 2, "sql": 'select "]", "{"\n'}, {"n": 3, "deep": [{"a": []}]}]
LINES = [json.dumps(event, ensure_ascii=False) for event in EVENTS]
LAYOUTS = {
    "one a line": "\n".join(LINES) + "\n",
    "blank lines and no last line end": "\n\n" + "\n  \n".join(LINES),
    "compact array": json.dumps(EVENTS, ensure_ascii=False),
    "indented array": json.dumps(EVENTS, indent=2, ensure_ascii=False),
    "documents as jq prints them": "\n".join(json.dumps(event, indent=2) for event in EVENTS),
    "a batch a line": f"[{LINES[0]},{LINES[1]}]\n[{LINES[2]}]\n",
    "files joined by cat": "\n\ufeff".join(LINES),
}
SAVINGS = {
    "utf-8": str.encode,
    "byte order mark": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzipped utf-16": lambda text: gzip.compress(text.encode("utf-16")),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "events"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(line, problem or json.loads(body)) for line, body, problem in read_records(str(path))]

    return read


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_the_same_however_it_was_saved(read, layout):
    for saving, save in SAVINGS.items():
        assert [event for _, event in read(save(LAYOUTS[layout]))] == EVENTS, saving


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_event_may_straddle_two_reads(read, layout, monkeypatch):
    whole = read(LAYOUTS[layout])
    monkeypatch.setattr(splitting, "_CHUNK", 1)
    assert read(LAYOUTS[layout]) == whole


def test_each_event_knows_its_first_line(read):
    assert [line for line, _ in read(LAYOUTS["indented array"])] == [2, 6, 10]
    assert [line for line, _ in read(LAYOUTS["blank lines and no last line end"])] == [3, 5, 7]


@pytest.mark.parametrize(
    ("broken", "problem"),
    [
        (b'{"n": 1, "name": "cut', "not JSON"),
        (b'{"n": 1, "inputs": [', "not JSON: the event is cut short"),
        (b'{"n":', "not JSON: the event is cut short"),
        (b'"', "not JSON"),
        (b"{'n': 1}", "not JSON: Expecting property name"),
        (b"INFO emitting an event", "not JSON: Expecting value near 'INFO emitting a'"),
        (b"// \x1b[31m", "near '// \\x1b[31m'"),
        (b'{"name": "Stra\xdfe"}', "not UTF-8"),
        (b'{"n":' * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_broken_line_costs_only_itself(read, broken, problem):
    first, (line, said), last = read(b'{"n": 1}\n' + broken + b'\n{"n": 3}\n')
    assert (first, line, last) == ((1, {"n": 1}), 2, (3, {"n": 3}))
    assert problem in said


@pytest.mark.parametrize("indent", [None, 2])
def test_a_broken_element_of_an_array_costs_only_itself(read, indent):
    first, broken, last = (it for _, it in read(json.dumps(EVENTS, indent=indent).replace('"n": 2', '"n": two')))
    assert (first, last) == (EVENTS[0], EVENTS[2])
    assert broken.startswith("not JSON: Expecting value")


def test_an_array_that_is_cut_short_says_so(read):
    assert "never closed" in read('[\n{"n": 1},\n')[-1][1]


def test_unreadable_files_name_their_cause(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"{}\n" * 1000)[:-10])
    (tmp_path / "latin.txt").write_bytes("Straße".encode("latin-1"))
    for name, cause in [("cut.gz", "unfinished gzip"), ("latin.txt", "not UTF-8 text"), ("none", "No such file")]:
        with pytest.raises(BadInput, match=f"{name}.*{cause}"):
            read_text(tmp_path / name)


def test_a_folder_stands_for_its_event_files(tmp_path):
    for name in ["b.json", "a/c.NDJSON.gz", "notes.txt", "._b.json", ".git/d.json"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_files([tmp_path], EVENT_SUFFIXES) == [str(tmp_path / "a/c.NDJSON.gz"), str(tmp_path / "b.json")]
    with pytest.raises(BadInput, match=r"holds no file that ends in \.csv"):
        find_files([tmp_path], (".csv",))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("place", range(3))
def test_a_missing_bracket_in_an_array_costs_only_its_event(read, indent, place):
    events = [{"n": n, "inputs": [{"a": {}}, {"b": [1]}], "job": {"c": 1}} for n in range(3)]
    texts = [textwrap.indent(json.dumps(event, indent=indent), " ") for event in events]
    line_end = "\n" if indent else ""
    for bracket in re.finditer(r"[\]}]", whole := texts[place]):
        texts[place] = whole[: bracket.start()] + whole[bracket.end() :]
        found = [it for _, it in read(f"[{line_end}" + f",{line_end}".join(texts) + f"{line_end}]")]
        assert found.pop(place).startswith("not JSON"), texts[place]
        assert found == events[:place] + events[place + 1 :], texts[place]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_missing_opening_bracket_costs_no_other_event(read, indent):
    events = [{"n": n, "inputs": [{"a": {}}, {"b": [1]}], "job": {"c": 1}} for n in range(3)]
    first, whole, last = (textwrap.indent(json.dumps(event, indent=indent), " ") for event in events)
    for bracket in re.finditer(r"[\[{]", whole):
        texts = [first, whole[: bracket.start()] + whole[bracket.end() :], last]
        found = [it for _, it in read("[" + (",\n" if indent else ",").join(texts) + "]")]
        assert events[0] in found and events[2] in found, texts[1]
        assert any(str(it).startswith("not JSON") for it in found)


def test_linked_folders_are_read_once(tmp_path):
    for folder in ("events", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "elsewhere/a.json").touch()
    for link, target in [("events/linked", "elsewhere"), ("events/twice", "elsewhere"), ("elsewhere/loop", "events")]:
        (tmp_path / link).symlink_to(tmp_path / target)
    assert find_files([tmp_path / "events"], EVENT_SUFFIXES) == [str(tmp_path / "events/linked/a.json")]


def test_a_folder_that_cannot_be_listed_is_reported(tmp_path, monkeypatch):
    """Too long a path, since permissions would not stop root."""
    monkeypatch.chdir(tmp_path)
    for _ in range(17):
        os.mkdir("x" * 250)
        os.chdir("x" * 250)
    [folder] = find_files([tmp_path], EVENT_SUFFIXES)
    with pytest.raises(BadInput, match=r"cannot read .*too long"):
        read_text(folder)
