"""Reads a dbt target folder, for `import-dbt` and `check --dbt`."""

import csv
import hashlib
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from graph_lineage.cli.files import display_name, open_text, read_text
from graph_lineage.cli.imports import with_progress
from graph_lineage.importers.dbt.artifacts import Catalog, Manifest, Node, read_catalog, read_manifest
from graph_lineage.importers.dbt.columns import Analyse, ColumnFinder
from graph_lineage.importers.dbt.events import Options, snapshot_of
from graph_lineage.importers.dbt.project import Project
from graph_lineage.importers.dbt.queries import dialect_of
from graph_lineage.importers.snapshot import Snapshot
from graph_lineage.model.errors import BadInput
from graph_lineage.settings import Settings
from graph_lineage.sql import inference


def read_target(
    target_dir: str | Path,
    namespace: str,
    *,
    job_namespace: str | None = None,
    role_prefix: str | None = Settings.role_prefix,
) -> Snapshot:
    """With `role_prefix=None`, the grants are left out."""
    manifest, catalog, project_dir = read_artifacts(Path(target_dir))
    jobs = job_namespace or os.environ.get("OPENLINEAGE_NAMESPACE") or "dbt"  # As in dbt-ol.
    # The snapshot's notes say what the log would.
    with closing(inference.SqlInference(quiet=True)) as parser:
        return project_snapshot(manifest, catalog, project_dir, Options(namespace, jobs, role_prefix), parser.analyse)


def read_artifacts(target: Path) -> tuple[Manifest, Catalog, Path]:
    """With the folder that the project is likely to be in. `target` may also be the manifest itself."""
    if not target.exists():
        raise BadInput(f"{display_name(target)} does not exist: `dbt compile` writes the target folder")
    manifest_file = _find(target, "manifest.json") if target.is_dir() else target
    if not manifest_file:
        nested = _find(target / "target", "manifest.json")
        hint = f"did you mean {display_name(nested.parent)}?" if nested else "`dbt compile` writes it"
        raise BadInput(f"{display_name(target)} holds no manifest.json: {hint}")
    manifest = read_manifest(read_text(manifest_file), display_name(manifest_file))
    catalog_file = _find(manifest_file.parent, "catalog.json")
    catalog = read_catalog(read_text(catalog_file), display_name(catalog_file)) if catalog_file else Catalog()
    return manifest, catalog, manifest_file.resolve().parent.parent


def project_snapshot(
    manifest: Manifest, catalog: Catalog, project_dir: Path, options: Options, analyse: Analyse
) -> Snapshot:
    project, dialect = Project(manifest), dialect_of(manifest.metadata.adapter_type)
    relations = project.relations()
    columns = ColumnFinder(catalog, options.namespace, dialect, analyse, partial(_seed_header, project_dir))
    for relation in with_progress(relations, "relations"):
        columns.add(relation)
    return snapshot_of(project, relations, columns.found, catalog, options)


def describe(snapshot: Snapshot) -> str:
    """Such as `12 models, 1 seed and 3 sources`."""
    nodes = (event["dataset"]["facets"]["dbt_node"] for event in snapshot.events if "dataset" in event)
    counts = Counter(node["unique_id"].partition(".")[0] for node in nodes)
    parts = [f"{count:,} {kind}{'s' * (count != 1)}" for kind, count in counts.most_common()]
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:]))) or "no models"


def _find(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / name, folder / f"{name}.gz") if os.path.exists(path)), None)


def _seed_header(project_dir: Path, seed: Node) -> Sequence[str]:
    """The manifest may have been written on another machine, or for another version of the file."""
    for folder in (project_dir, project_dir / "dbt_packages" / seed.package_name, Path(seed.root_path)):
        path = folder / seed.original_file_path
        with suppress(BadInput, OSError, ValueError, TypeError, csv.Error):
            if path.suffix.lower() == ".csv" and path.is_file() and _is_version_of(path, seed):
                with open_text(path) as text:
                    names = next(filter(None, csv.reader(text, delimiter=seed.config.delimiter)), [])
                return [name.strip() for name in names] if all(map(str.strip, names)) else ()
    return ()


def _is_version_of(path: Path, seed: Node) -> bool:
    """dbt hashes no seed over 1 MB."""
    if seed.checksum.name == "path":
        return True
    return hashlib.sha256(path.read_bytes().decode().strip().encode()).hexdigest() == seed.checksum.checksum
