"""The recorded dbt project of tests/importers/dbt/, in a folder where a test can change it."""

import json
import shutil
from pathlib import Path

from graph_lineage.cli.dbt_target import project_snapshot, read_artifacts
from graph_lineage.importers.dbt.events import Options
from graph_lineage.sql.script import analyse

FIXTURES = Path(__file__).parent.parent / "importers/dbt"
NAMESPACE = "duckdb://shop.duckdb"


class Shop:
    def __init__(self, folder, release="1.10"):
        self.recorded = FIXTURES / "recorded" / release
        self.folder = Path(shutil.copytree(FIXTURES / "shop", folder / "shop"))
        self.manifest = json.loads((self.recorded / "manifest.json").read_text())
        self.catalog = json.loads((self.recorded / "catalog.json").read_text())

    def node(self, name):
        nodes = (*self.manifest["nodes"].values(), *self.manifest["sources"].values())
        return next(node for node in nodes if node["name"] == name)

    def remove(self, name):
        self.manifest["nodes"].pop(self.node(name)["unique_id"])

    def edit(self, name, old, new):
        assert old in self.node(name)["compiled_code"]
        self.node(name)["compiled_code"] = self.node(name)["compiled_code"].replace(old, new)

    def target(self):
        """Writes it as it is now."""
        target = self.folder / "target"
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        (target / "manifest.json").write_text(json.dumps(self.manifest))
        if self.catalog:
            (target / "catalog.json").write_text(json.dumps(self.catalog))
        return target

    def snapshot(self):
        """As `read_target` gives it, without the cost of starting a process."""
        return project_snapshot(*read_artifacts(self.target()), Options(NAMESPACE, "dbt", "acl.role."), analyse)

    def imported(self, server, *flags):
        result = server.cli("import-dbt", self.target(), "--namespace", NAMESPACE, *flags)
        assert result.exit_code == 0, result.output
        return result
