"""Datasets and jobs in CDAP's words."""

from typing import Any, NamedTuple

from graph_lineage.graph.reader import ReadSession
from graph_lineage.model.catalog import Job
from graph_lineage.model.names import DatasetName
from graph_lineage.services.catalog import load_job_links, parent_job
from graph_lineage.services.facets import facet_text

Json = dict[str, Any]
_CATEGORIES = {"Workflow": "workflows", "Spark": "spark"}


def dataset_id(name: DatasetName) -> Json:
    return {"entity": "DATASET", "namespace": name.namespace, "dataset": name.name}


def dataset_key(name: DatasetName) -> str:
    return f"dataset.{name.namespace}.{name.name}"


class Program(NamedTuple):
    namespace: str
    application: str
    name: str
    type: str = "Workflow"

    @classmethod
    def of_jobs(cls, session: ReadSession, ids: set[str]) -> dict[str, "Program"]:
        found = session.jobs(ids)
        jobs = [found[each] for each in ids]
        load_job_links(session, jobs)
        session.describer.load_facets(jobs, "jobType")
        return {job.id: cls._of_job(session, job) for job in jobs}

    @classmethod
    def _of_job(cls, session: ReadSession, job: Job) -> "Program":
        """`hr.load` is the program `load` of the application `hr`. With no dot, the application is the parent job."""
        application, _, name = job.name.partition(".")
        if not (application and name):
            application, name = (parent_job(session, job) or job).name, job.name
        integration = facet_text(session, job, "jobType", "integration") or ""
        return cls(job.namespace, application, name, "Spark" if integration.upper() == "SPARK" else "Workflow")

    @classmethod
    def defining(cls, dataset: DatasetName) -> "Program":
        """Stands in for the job that a view's own definition does not have."""
        return cls(dataset.namespace, dataset.name, "definition")

    @property
    def key(self) -> str:
        return f"{_CATEGORIES[self.type]}.{self.namespace}.{self.application}.{self.name}"

    @property
    def id(self) -> Json:
        return {
            "entity": "PROGRAM",
            "namespace": self.namespace,
            "application": self.application,
            "version": "-SNAPSHOT",
            "type": self.type,
            "program": self.name,
        }
