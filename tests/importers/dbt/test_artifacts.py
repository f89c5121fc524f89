"""Target folders as people have them, and ones that are refused."""

import gzip
import json

import pytest
from click.testing import CliRunner

from graph_lineage.cli.dbt_target import read_artifacts
from graph_lineage.cli.main import main
from graph_lineage.model.errors import BadInput
from tests.support.dbt_projects import NAMESPACE, Shop


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def test_a_gzipped_manifest_or_one_saved_on_windows_reads_the_same(shop):
    target = shop.target()
    clean, manifest = read_artifacts(target), target / "manifest.json"
    assert read_artifacts(manifest) == clean
    manifest.write_text(json.dumps(shop.manifest, indent=2), encoding="utf-8-sig", newline="\r\n")
    assert read_artifacts(target) == clean
    (target / "manifest.json.gz").write_bytes(gzip.compress(manifest.read_bytes()))
    manifest.unlink()
    assert read_artifacts(target) == clean


@pytest.mark.parametrize(
    ("kind", "release", "message"),
    [
        ("manifest/v10", "1.6.9", "is a manifest v10, from dbt 1.6.9"),
        ("manifest/v13", None, "is a manifest v13, from dbt of an unknown version"),
        ("run-results/v6", "1.9.0", "is not a dbt manifest: it is a run-results file"),
        ("", "1.9.0", "states no metadata.dbt_schema_version"),
    ],
)
def test_another_version_is_named(shop, kind, release, message):
    shop.manifest["metadata"].update(
        dbt_schema_version=f"https://schemas.getdbt.com/dbt/{kind}.json", dbt_version=release
    )
    with pytest.raises(BadInput, match=message):
        read_artifacts(shop.target())


def test_a_wrong_folder_or_a_damaged_file_is_named(shop):
    target = shop.target()
    with pytest.raises(BadInput, match="does not exist"):
        read_artifacts(target / "nowhere")
    with pytest.raises(BadInput, match=r"did you mean .*target"):
        read_artifacts(shop.folder)
    (target / "catalog.json").write_text('{"metadata": {')
    with pytest.raises(BadInput, match=r"catalog\.json is not JSON"):
        read_artifacts(target)
    shop.node("order_log")["columns"] = 7
    with pytest.raises(BadInput, match=r"at nodes > model\.shop\.order_log > columns"):
        read_artifacts(shop.target())


def test_the_events_go_to_a_file_under_the_job_namespace_of_dbt_ol(shop, tmp_path):
    file = tmp_path / "events.ndjson"
    arguments = ["import-dbt", str(shop.target()), "--namespace", NAMESPACE, "--no-grants", "--output", str(file)]
    result = CliRunner().invoke(main, arguments, env={"OPENLINEAGE_NAMESPACE": "nightly"})
    assert result.exit_code == 0, result.output
    events = list(map(json.loads, file.read_text().splitlines()))
    assert {event["job"]["namespace"] for event in events if "outputs" in event} == {"nightly"}
    assert "acl.role." not in file.read_text()
