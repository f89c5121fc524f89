import click

from graph_lineage.cli.dbt_target import describe, read_target
from graph_lineage.cli.imports import deliver, import_options
from graph_lineage.cli.options import option
from graph_lineage.settings import Settings


@click.command("import-dbt")
@click.argument("target_dir")
@option("--namespace", required=True, help="The warehouse as OpenLineage names it, such as postgres://db:5432.")
@option("--job-namespace", help="Namespace of the jobs.  [default: $OPENLINEAGE_NAMESPACE or dbt, as in dbt-ol]")
@option("--grants/--no-grants", default=True, help="Send the models' grants config as role tags.")
@option("--role-prefix", default=Settings.role_prefix, help="What the key of a role tag starts with, on the server.")
@import_options
def command(
    target_dir: str,
    namespace: str,
    job_namespace: str | None,
    grants: bool,
    role_prefix: str,
    output: str | None,
    resend: bool,
    url: str,
    api_key: str | None,
) -> None:
    """Import a dbt project's models, column lineage, tags, grants and exposures.

    Reads manifest.json in TARGET_DIR, and catalog.json if it is there. It needs no warehouse.
    """
    prefix = role_prefix if grants else None
    snapshot = read_target(target_dir, namespace, job_namespace=job_namespace, role_prefix=prefix)
    deliver(snapshot, describe(snapshot), output, resend, url, api_key)
