"""Every command and query in README.md and docs/ runs. tests/support/pages.py gives the conventions."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import click
import pytest

from graph_lineage.cli.main import main
from graph_lineage.client import DEFAULT_URL
from graph_lineage.demo import demo_events
from tests.support import pages
from tests.support.engines import skip_unless_ci
from tests.support.pages import PAGES, ROOT
from tests.support.servers import PATIENCE, ServerProcess

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
ENDLESS = {"serve", "neo4j"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Its own, because examples write."""
    with ServerProcess(tmp_path_factory.mktemp("docs"), "--demo") as server:
        server.settle()
        yield server


def check_flags(arguments):
    command, context = main, click.Context(main, help_option_names=["-h", "--help"])
    while isinstance(command, click.Group) and arguments and not arguments[0].startswith("-"):
        name, command, arguments = command.resolve_command(context, arguments)
        context = click.Context(command, context, name)
    command.make_parser(context).parse_args(list(arguments))


def run(command, server, folder):
    text = re.sub(r"http://(127\.0\.0\.1|localhost):5000\b", server.url, command.text)
    elsewhere = re.findall(r"(?:curl[^'\"|]*|--url[ =]|--neo4j[ =])['\"]?\b([\w+]+://[^\s/'\"]+)", text)
    assert set(elsewhere) <= {server.url}, "it names another server, so mark its block as tested elsewhere"
    for program in {"bash", *command.programs() & {"curl", "jq"}}:
        if not shutil.which(program):
            skip_unless_ci(f"the examples need {program}")
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GRAPH_LINEAGE_URL": server.url,
        "GRAPH_LINEAGE_DATA_DIR": str(folder / "data"),
        "no_proxy": "127.0.0.1",
    }
    script = f'set -o pipefail; curl() {{ command curl --silent --show-error --fail "$@"; }}\n{text}'
    done = subprocess.run(
        ["bash", "-c", script], cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, encoding="utf-8", errors="replace", timeout=PATIENCE,
    )  # fmt: skip
    output = done.stdout.replace(server.url, DEFAULT_URL)
    if command.output:
        assert pages.matches(command.output, output), f"it printed:\n{output}"
    else:
        assert done.returncode == 0, output
    assert not ("/graphql" in text and '"errors"' in output and not command.output), output


def check_block(block, following, server, folder):
    if block.title:
        (folder / block.title).parent.mkdir(parents=True, exist_ok=True)
        (folder / block.title).write_text(block.text, encoding="utf-8")
    for command in pages.commands(block):
        invocations = command.invocations()
        for arguments in invocations:
            check_flags(arguments)
        endless = any(arguments[:1] and arguments[0] in ENDLESS for arguments in invocations)
        if not (block.tested_in or endless) and command.programs() & {"graph-lineage", "curl"}:
            run(command, server, folder)
    if block.tested_in:
        assert (ROOT / block.tested_in).exists()
    elif block.language == "graphql":
        data = server.query(block.text)
        if following and following.language == "json" and not following.title:
            assert json.loads(following.text) in (data, {"data": data}), json.dumps(data)


@each_page
def test_the_examples_run(page, demo, tmp_path):
    blocks = list(pages.blocks(page))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        try:
            check_block(block, following, demo, tmp_path)
        except Exception as error:
            error.add_note(f"in the block at {page.relative_to(ROOT)}:{block.line}")
            raise


@pytest.mark.parametrize("engine", ["neo4j"])
def test_the_cypher_examples_find_something_in_the_demo(server, neo4j_database):
    server.send(demo_events(datetime.now(UTC)))
    for page in PAGES:
        for block in pages.blocks(page):
            if block.language == "cypher" and not block.tested_in:
                assert neo4j_database.cypher(block.text), f"{page.name}:{block.line} finds nothing"


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors_of(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each link within the repository, as its file and its anchor."""
    links = re.findall(r"\]\((?![a-z]+:)([^)#\s]*)#?([^)\s]*)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


@each_page
def test_links_lead_somewhere(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    readme, *manual = PAGES
    linked = {file for file, _ in links_of(readme)}
    assert [page.name for page in manual if page.parent.name == "docs" and page.resolve() not in linked] == []


def flags_of(command, name="graph-lineage"):
    """Each flag of this command and of those under it, with the name of its command."""
    yield from ((name, it) for it in command.params if isinstance(it, click.Option) and it.expose_value)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for below in command.list_commands(context):
            yield from flags_of(command.get_command(context, below), below)


def test_every_command_and_flag_is_documented():
    manual = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    commands = main.list_commands(click.Context(main))
    missing = [name for name in commands if f"graph-lineage {name}" not in manual and f"`{name}" not in manual]
    missing += [
        f"{name} {flag.opts[0]}"
        for name, flag in flags_of(main)
        if not (flag.hidden or flag.opts[0] in manual or (flag.envvar and flag.envvar in manual))
    ]
    assert not missing, ", ".join(missing)


def test_every_flag_has_a_variable():
    assert [(name, it.opts) for name, it in flags_of(main) if not str(it.envvar).startswith("GRAPH_LINEAGE_")] == []
