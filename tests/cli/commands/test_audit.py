"""`audit` where it cannot be sure."""

import json

import click
import pytest
from click.testing import CliRunner

from graph_lineage.cli.settings_options import sensitive_tags_option
from tests.support.events import define, grant, write


def test_possible_exposures_fail_and_blind_spots_are_never_left_unsaid(embedded_server, tmp_path):
    cli, accepted = embedded_server.cli, tmp_path / "accepted.json"
    embedded_server.send(
        [
            define("people", fields=["id", "ssn"], tags=grant("analyst", visible=["id"])),
            define("prices", fields=["price"], tags=grant("analyst", visible=["*"])),
            write("script", "copy", inputs=["people"], fields=["ssn"], tags=grant("analyst", visible=["*"])),
        ]
    )
    results = {form: cli("audit", "--format", form) for form in ("table", "json", "csv")}
    for result in results.values():
        assert result.exit_code == 1 and "1 exposure. Possible, and not certain: 1." in result.stderr
        assert "NO_COLUMN_LINEAGE: The job script writes copy from people" in result.stderr
    assert results["csv"].stdout.splitlines()[1].endswith('"people.ssn ~> copy.ssn","no"')

    # An entry as earlier releases printed it, with no `certain`.
    [exposure] = json.loads(results["json"].stdout)
    assert exposure.pop("certain") is False
    accepted.write_text(json.dumps([exposure, exposure | {"role": "gone"}]))
    passed = cli("audit", "--accepted", accepted)
    assert passed.exit_code == 0 and "unless a blind spot hides it" in passed.stderr and "can go" not in passed.stderr
    assert passed.stdout == "No exposures but the accepted were found, yet 1 blind spot may hide some.\n"
    assert cli("audit", "--accepted", accepted, "--strict", "--format", "json").exit_code == 1
    clear = cli("audit", "prices", "--strict")
    assert (clear.exit_code, clear.stdout, clear.stderr) == (0, "No exposures.\n", "")


@pytest.mark.parametrize(
    ("flags", "variable", "expected"),
    [
        ([], None, "('pii',)"),
        (
            ["--sensitive-tags", "gdpr, class=secret", "--sensitive-tags", "phi"],
            None,
            "('gdpr', 'class=secret', 'phi')",
        ),
        ([], "gdpr,phi", "('gdpr', 'phi')"),
        ([], ",", "()"),
        (["--sensitive-tags", "=x"], None, "KEY or KEY=VALUE"),
    ],
)
def test_the_setting_of_sensitive_tags(flags, variable, expected):
    command = click.command("show")(sensitive_tags_option(lambda sensitive_tags: click.echo(repr(sensitive_tags))))
    assert expected in CliRunner().invoke(command, flags, env={"GRAPH_LINEAGE_SENSITIVE_TAGS": variable}).output
