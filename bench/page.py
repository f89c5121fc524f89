"""Puts the table and the chart into the docs page, between two markers. The rest of the page is left as it is."""

from pathlib import Path

from bench import chart, table
from bench.client import BenchError
from bench.results import Results

_BEGIN, _END = "<!-- begin: written by the benchmark -->", "<!-- end: written by the benchmark -->"


def report(results: Results) -> str:
    failures = [f"Not measured ({part}): {reason}" for part, reason in results.failures.items()]
    return "\n\n".join([table.render(results.figures), *failures])


def around_results(page: Path) -> tuple[str, str]:
    """The page's text before and after the results."""
    before, _, rest = page.read_text(encoding="utf-8").partition(_BEGIN)
    _, end, after = rest.partition(_END)
    if not end:
        raise BenchError(f"{page} needs the lines {_BEGIN} and {_END}")
    return before, after


def publish(results: Results, page: Path) -> None:
    before, after = around_results(page)
    commands = " and ".join(f"`{command}`" for command in results.commands)
    blocks = [report(results), f"Measured on {results.machine}, with {commands}."]
    if picture := chart.render(results.figures):
        page.with_suffix(".svg").write_text(picture, encoding="utf-8")
        blocks.append(f"![Latency of a backward trace against the runs stored]({page.stem}.svg)")
    else:
        page.with_suffix(".svg").unlink(missing_ok=True)
    page.write_text("\n\n".join([before + _BEGIN, *blocks, _END + after]), encoding="utf-8")
