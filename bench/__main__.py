"""The benchmark's command line."""

import gc
import signal
import sys
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click
import uvloop

from bench import page
from bench.client import BenchError
from bench.plan import PARTS, PRESETS, SIZE_HELP, Sizes
from bench.processes import Bolt
from bench.results import Results
from bench.session import Session
from bench.systems import Marquez
from graph_lineage.model.errors import LineageError

_ENGINES = ("neo4j", "embedded")
_PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
_LEAST = {"seed": 0, "history": 5, "probe_runs": 4}


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _size_options(command: Any) -> Any:
    for name, text in reversed(SIZE_HELP.items()):
        presets = ", ".join(f"{preset}: {getattr(sizes, name):,}" for preset, sizes in PRESETS.items())
        kind = click.IntRange(min=_LEAST.get(name, 1))
        command = click.option(_flag(name), type=kind, metavar="N", help=f"{text} [{presets}]")(command)
    return command


def _parts(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    parts = [part for each in given for part in each.split(",")]
    if unknown := set(parts) - set(PARTS):
        raise click.BadParameter(f"{', '.join(sorted(unknown))} is not among {', '.join(PARTS)}")
    return tuple(parts)


@click.command(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.option("--size", type=click.Choice(list(PRESETS)), default="quick", show_default=True)
@click.option("--only", multiple=True, callback=_parts, metavar="PARTS", help=f"Some of {','.join(PARTS)}.")
@click.option("--engine", "engines", multiple=True, type=click.Choice([*_ENGINES, "none"]), help="Default: both.")
@click.option("--marquez-url", help="A running Marquez with an empty database, to compare with.")
@click.option("--marquez-postgres", metavar="URI", help="Its database, for ANALYZE and its size on disk. Needs psql.")
@click.option("--neo4j-uri", help="Use this running, empty Neo4j. Disk and shapes still start their own.")
@click.option("--neo4j-user", default="neo4j", show_default=True)
@click.option("--neo4j-password", default="", envvar="NEO4J_PASSWORD", show_envvar=True)
@click.option("--wipe-neo4j", is_flag=True, help="First delete everything in the Neo4j at --neo4j-uri.")
@click.option("--neo4j-memory", default="2g", show_default=True, help="Heap, and page cache, of a Neo4j started here.")
@click.option("--serve-flag", "serve_flags", multiple=True, metavar="FLAG", help="Passed on to `graph-lineage serve`.")
@click.option("--work-dir", type=click.Path(file_okay=False, exists=True), help="Where the scratch folder is made.")
@click.option("--results", type=click.Path(dir_okay=False, path_type=Path), help="JSON file to add every figure to.")
@click.option("--publish/--no-publish", default=None, help="Write the page. Default: after every part at full size.")
@click.option("--page", "page_file", type=click.Path(dir_okay=False, exists=True, path_type=Path), default=_PAGE)
@_size_options
def main(size: str, only: tuple[str, ...], engines: tuple[str, ...], page_file: Path, **options: Any) -> None:
    """Measures graph-lineage on a generated warehouse, beside Marquez if one is given, and prints a table."""
    sizes = replace(PRESETS[size], **{name: options[name] for name in SIZE_HELP if options[name] is not None})
    publish = size == "full" and not only if options["publish"] is None else options["publish"]
    results = Results(options["results"])
    command = " ".join(
        [_describe(size, sizes, only, engines), *(f"--serve-flag={it}" for it in options["serve_flags"])]
    )
    if command not in results.commands:
        results.commands.append(command)
    marquez = Marquez(options["marquez_url"], options["marquez_postgres"]) if options["marquez_url"] else None
    bolt = (
        Bolt(options["neo4j_uri"], options["neo4j_user"], options["neo4j_password"]) if options["neo4j_uri"] else None
    )

    async def measure(session: Session) -> None:
        if marquez:
            await marquez.require_empty()
        if bolt:
            bolt.require_empty(options["wipe_neo4j"])
        session.measure_floor()
        await session.measure([each for each in _ENGINES if not engines or each in engines], marquez)

    if publish:
        page.around_results(page_file)
    with tempfile.TemporaryDirectory(prefix="graph-lineage-bench-", dir=options["work_dir"]) as folder:
        parts, memory = frozenset(only or PARTS), options["neo4j_memory"]
        uvloop.run(measure(Session(Path(folder), sizes, parts, results, bolt, memory, options["serve_flags"])))
    click.echo(page.report(results))
    if publish:
        page.publish(results, page_file)
    if results.failures:
        sys.exit(1)


def _describe(size: str, sizes: Sizes, only: tuple[str, ...], engines: tuple[str, ...]) -> str:
    """The flags that decide what is measured. Addresses, paths and passwords stay out of the page."""
    flags = [
        f"--size {size}",
        *([f"--only {','.join(only)}"] if only else []),
        *(f"--engine {each}" for each in engines),
    ]
    flags += [
        f"{_flag(name)} {value}" for name, value in asdict(sizes).items() if value != getattr(PRESETS[size], name)
    ]
    return " ".join(flags)


if __name__ == "__main__":
    gc.disable()  # A collection over the generated warehouse would be timed as the server's delay.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main()
    except (BenchError, LineageError, OSError) as error:
        sys.exit(f"Error: {error}")
