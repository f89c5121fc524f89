"""Builds the project in `shop/` with a real dbt, and keeps what the tests read in `recorded/`.

python tests/importers/dbt/record.py FOLDER_WITH_DBT_AND_DBT_OL
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
UNUSED = ("macros", "docs")


def main(programs):
    with tempfile.TemporaryDirectory() as folder:
        project = Path(shutil.copytree(HERE / "shop", Path(folder) / "shop"))
        events = project / "events.ndjson"
        (project / "openlineage.yml").write_text(f"transport: {{type: file, log_file_path: {events}, append: true}}")
        env = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "DO_NOT_TRACK": "1"}
        for command in ("dbt build", "dbt docs generate"):
            subprocess.run(command.split(), cwd=project, env=env, check=True)
        manifest = json.loads((project / "target/manifest.json").read_text())
        target = HERE / "recorded" / manifest["metadata"]["dbt_version"].rpartition(".")[0]
        target.mkdir(parents=True, exist_ok=True)

        def keep(name, content):
            (target / name).write_text(content.replace(folder, "").rstrip() + "\n")

        keep("manifest.json", json.dumps(manifest | {key: {} for key in UNUSED}))
        keep("catalog.json", (project / "target/catalog.json").read_text())
        for verb in ("run", "build") if (programs / "dbt-ol").exists() else ():
            subprocess.run(["dbt-ol", verb], cwd=project, env=env, check=True)
            completed = [line for line in events.read_text().splitlines() if json.loads(line).get("outputs")]
            keep(f"dbt-ol-{verb}.ndjson", "\n".join(completed))
            events.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
