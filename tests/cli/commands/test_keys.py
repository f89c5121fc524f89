import json
from concurrent.futures import ThreadPoolExecutor

from click.testing import CliRunner

from graph_lineage.api.auth.key_file import KeyFile
from graph_lineage.api.auth.scopes import Scope
from graph_lineage.cli.main import main


def keys(folder, *arguments):
    return CliRunner().invoke(main, ["keys", *arguments, "--data-dir", str(folder)])


def test_create_prints_the_key_alone_and_stores_only_its_hash(tmp_path):
    [key] = keys(tmp_path / "new", "create", "--scope", "read", "--name", "grafana").stdout.splitlines()
    stored = tmp_path / "new" / "keys.json"
    listed = keys(tmp_path / "new", "list").output
    assert key.startswith("gl_") and key[-32:] not in stored.read_text() + listed
    assert stored.stat().st_mode & 0o077 == stored.parent.stat().st_mode & 0o077 == 0
    assert listed.splitlines()[1].split()[:3] == [key.split("_")[1], "grafana", "read"]


def test_a_key_is_revoked_by_its_id(tmp_path):
    key_id = keys(tmp_path, "create", "--scope", "read", "--scope", "ingest").stdout.split("_")[1]
    assert keys(tmp_path, "revoke", "unknown").exit_code == 1
    assert "stays locked" in keys(tmp_path, "revoke", key_id).stderr
    [listed] = json.loads(keys(tmp_path, "list", "--format", "json").stdout)
    assert listed["scopes"] == ["ingest", "read"] and listed["revoked"]


def test_keys_made_at_the_same_time_are_all_kept(tmp_path):
    file = KeyFile(tmp_path / "keys.json")
    with ThreadPoolExecutor(4) as pool:
        made = {key.id for key, _ in pool.map(file.create, [[Scope.READ]] * 8)}
    assert {key.id for key in file.read()} == made


def test_limits_are_listed_and_keep_older_releases_from_reading_the_file(tmp_path):
    def stored_format():
        return json.loads((tmp_path / "keys.json").read_text())["format"]

    keys(tmp_path, "create", "--scope", "ingest")
    assert stored_format() == 1
    key = keys(tmp_path, "create", "--scope", "ingest", "--namespace", "s3://a-*", "--namespace", "pg://u:pw@h").stdout
    assert stored_format() == 2 and "pg://u:***@h, s3://a-*" in keys(tmp_path, "list").stdout
    keys(tmp_path, "revoke", key.strip())
    assert stored_format() == 1
    for scopes, pattern in ((["read"], "a"), (["ingest", "admin"], "a"), (["ingest"], "")):
        refused = keys(tmp_path, "create", *(f"--scope={each}" for each in scopes), "--namespace", pattern)
        assert refused.exit_code and "--namespace" in refused.stderr and not refused.stdout
