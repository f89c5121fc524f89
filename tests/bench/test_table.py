from xml.etree import ElementTree

import pytest

from bench import page, table
from bench.client import BenchError, Reply
from bench.results import Results
from bench.timing import Question, named, percentile, with_spread


def row(figures, work):
    line = next(line for line in table.render(figures).splitlines() if line.startswith(f"| {work}"))
    return line.strip("|").replace("**", "").split("|")[1:]


def traces(runs, median, p95):
    return {"compared.history": 100, f"trace.{runs}.warm_median": median, f"trace.{runs}.warm_p95": p95}


@pytest.mark.parametrize(
    ("rate", "shown", "verdict"),
    [(1500, "1,500/s (100x)", "yes"), (600, "600/s (40x)", "no, floor met"), (590, "590/s (39.3x)", "no")],
)
def test_a_rate_is_judged_by_its_ratio_on_neo4j(rate, shown, verdict):
    figures = {"marquez": {"repeated.rate": 15}, "neo4j": {"repeated.rate": rate}, "embedded": {"repeated.rate": 3000}}
    assert [cell.strip() for cell in row(figures, "Ingest of repeated")] == [
        *("15/s", shown, "3,000/s (200x)"),
        *("100x", "40x", verdict),
    ]


def test_a_figure_is_the_median_of_its_timings_with_their_spread():
    own = named("trace.1", with_spread([{"bare": it, "warm_median": 4 * it} for it in (0.003, 0.001, 0.002)]))
    shown, target, _, verdict = row({"neo4j": own}, "The bare Cypher")
    assert (shown, target, verdict) == (" 2 ms [1 to 3] → 8 ms [4 to 12] (4.00x) ", " at most 3x slower ", " no ")


@pytest.mark.parametrize(
    ("fields", "alone", "crowd", "verdict"),
    [
        (1_000_000, 0.5, 0.9, "yes"),
        (500_000, 0.5, 0.9, ""),
        (1_000_000, 0.5, 1.1, "no"),
        (1_000_000, 9, 0.01, "no"),
    ],
)
def test_a_panel_meets_its_target_only_alone_and_in_a_crowd_at_a_million_fields(fields, alone, crowd, verdict):
    large = named("catalogue.large.coverage", {"alone": alone, "crowd": crowd})
    own = {"catalogue.usual.coverage.alone": 0.1, "large.fields": fields, **large}
    assert row({"neo4j": own}, "`lineageCoverage`")[-1].strip() == verdict


def test_the_embedded_engine_is_compared_with_neo4j_only_at_the_same_size():
    def verdict(seconds, fields):
        neo4j = {"usual.trace.cold_median": 0.01, "usual.fields": 100}
        embedded = {"usual.trace.cold_median": seconds, "usual.fields": fields}
        return row({"neo4j": neo4j, "embedded": embedded}, "Trace, cold")[-1].strip()

    assert [verdict(0.029, 100), verdict(0.031, 100), verdict(0.01, 50)] == ["yes", "no", ""]


def test_a_trace_has_to_meet_its_target_at_the_median_and_at_p95():
    figures = {"marquez": traces(100, 0.1, 0.2), "neo4j": traces(100, 0.005, 0.025)}
    assert row(figures, "Backward")[1:] == [" 5 ms / 25 ms (20x / 8x) ", " 50x faster ", " 20x faster ", " no "]


def test_without_marquez_no_ratio_is_claimed():
    assert row({"neo4j": {"new.rate": 900}}, "Ingest of lineage") == [" 900/s ", " 25x ", " 8x ", "  "]


def test_publishing_replaces_only_the_results_and_names_what_failed(tmp_path):
    written = tmp_path / "performance.md"
    markers = "<!-- begin: written by the benchmark -->\nstale\n<!-- end: written by the benchmark -->"
    written.write_text(f"# Before\n\n{markers}\n\n## After\n")
    Results(tmp_path / "saved.json").record(
        "neo4j", "compared", traces(1, 0.002, 0.003) | traces(100, 0.004, 0.01), None
    )
    results = Results(tmp_path / "saved.json")
    results.record("neo4j", "forward", {}, "the trace was cut: TIMEOUT")

    page.publish(results, written)
    once = written.read_text()
    page.publish(results, written)

    assert written.read_text() == once
    assert once.startswith("# Before\n\n") and once.endswith("\n\n## After\n") and "stale" not in once
    assert "2 ms → 4 ms (**2.00x**) | at most 1.3x slower |  | **no**" in once
    assert "Not measured (neo4j, forward): the trace was cut: TIMEOUT" in once
    assert "Neo4j, 4 ms" in "".join(ElementTree.parse(tmp_path / "performance.svg").getroot().itertext())


def alias_chain(cpu, wall):
    """Its figures, where one more event costs 10 ms at the small size."""
    small, large = {"events": 100, "cpu": 0.01, "wall": 0.01}, {"events": 1_000, "cpu": cpu, "wall": wall}
    return named("shapes.alias_chain.small", small) | named("shapes.alias_chain.large", large)


@pytest.mark.parametrize(("cpu", "wall"), [(0.016, 0.01), (0.01, 0.016)])
def test_a_shape_is_judged_on_each_engine_by_both_cpu_and_wall_time(cpu, wall):
    figures = {"neo4j": alias_chain(0.014, 0.012), "embedded": alias_chain(cpu, wall)}

    _, _, neo4j, embedded = table.render(figures).replace("**", "").splitlines()

    assert neo4j == (
        "| A chain of aliases | 100 → 1,000 | Neo4j | 10 ms → 14 ms (1.40x) | 10 ms → 12 ms (1.20x) "
        "| at most 1.3x | at most 1.5x | no, floor met |"
    )
    assert "| Embedded |" in embedded and embedded.endswith("| no |")


def test_publishing_some_parts_leaves_no_row_or_chart_of_an_earlier_run(tmp_path):
    written = tmp_path / "performance.md"
    written.write_text("<!-- begin: written by the benchmark -->\n<!-- end: written by the benchmark -->")
    earlier, later = Results(), Results()
    earlier.record("neo4j", "compared", traces(1, 0.002, 0.003) | traces(100, 0.004, 0.01), None)
    later.record("neo4j", "shapes.alias_chain", alias_chain(0.01, 0.01), None)

    page.publish(earlier, written)
    page.publish(later, written)

    assert "A chain of aliases" in written.read_text() and "trace" not in written.read_text()
    assert not (tmp_path / "performance.svg").exists()


def test_a_part_that_fails_when_repeated_loses_its_earlier_figures():
    results = Results()
    results.record("neo4j", "compared", {"new.rate": 900}, None)
    results.record("neo4j", "shapes.alias_chain", alias_chain(0.01, 0.01), None)
    results.record("neo4j", "shapes.alias_chain", {}, "wrong answer for the names")

    assert results.figures == {"neo4j": {"new.rate": 900}}


def test_a_wrong_answer_is_never_timed():
    question = Question("orders.total", b"", lambda reply: set(reply.body), expected=set(b"abc"))
    question.check(Reply(200, b"cba", 0.1))
    with pytest.raises(BenchError, match="2 missing and 1 extra"):
        question.check(Reply(200, b"ax", 0.1))


def test_percentiles_are_measured_values():
    assert [percentile(range(1, 101), share) for share in (0.95, 0.99)] == [95, 99]
    assert percentile([3, 1, 2], 0.95) == 3


def test_a_size_that_was_not_loaded_whole_counts_as_missed():
    loaded = {"large.datasets": 50_017, "large.fields": 1_020_000, "large.runs": 200_000}
    shown, _, _, verdict = row({"neo4j": loaded}, "Loaded at the large size")
    assert (shown, verdict) == (" 50,017 / 1,020,000 / 200,000 ", " no ")
