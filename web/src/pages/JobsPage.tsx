import { Workflow } from "lucide-react";
import { usePages } from "../api/hooks";
import { type Named, type Run, runFields } from "../api/types";
import { Page, Table } from "../ui/layout";
import { DatasetChips, DistinctLabels, JobLink, Name } from "../ui/links";
import { Paged, useText } from "../ui/lists";
import { Age, RUN_STATES, SignBadge } from "../ui/marks";
import { Empty } from "../ui/states";
import { Link, pageOfRun, useView } from "../view/navigation";
import { TimeMenu } from "../view/TimeMenus";
import { instant } from "../view/time";
import { NamespaceMenu } from "./NamespaceMenu";

// A job's outputs and owners are known only for now. In the past, the outputs of its latest run stand in.
const QUERY = `query Jobs($namespace: String, $text: String, $at: DateTime, $isPast: Boolean!, $after: String) {
  page: jobs(namespace: $namespace, text: $text, at: $at, after: $after) {
    items {
      id namespace name
      ... @skip(if: $isPast) { owners outputs { namespace name } }
      latestRun(at: $at) { ${runFields("$at")} outputs @include(if: $isPast) { namespace name } }
    }
    next totalCount
  }
}`;

interface Item extends Named {
  id: string;
  owners?: string[];
  outputs?: Named[];
  latestRun: (Run & { outputs?: Named[] }) | null;
}

function outputsOf(job: Item): Named[] {
  return job.outputs ?? job.latestRun?.outputs ?? [];
}

function JobRow({ job }: { job: Item }) {
  const { latestRun: run } = job;
  return (
    <tr>
      <td>
        <JobLink job={job} />
      </td>
      <td className="muted">
        <Name name={job.namespace} />
      </td>
      <td>
        <DatasetChips datasets={outputsOf(job)} />
      </td>
      {job.owners && <td>{job.owners.join(", ")}</td>}
      <td className="muted short">
        {run && (
          <Link className="with-icon" to={pageOfRun(run)}>
            <SignBadge sign={RUN_STATES[run.state]} />
            <Age time={run.startedAt} />
          </Link>
        )}
      </td>
    </tr>
  );
}

export function JobsPage() {
  const view = useView();
  const at = instant(view);
  const pages = usePages<Item>(QUERY, { namespace: view.namespace || undefined, text: useText(), at, isPast: !!at });
  const details = at ? ["Outputs of its latest run"] : ["Writes", "Owners"];
  return (
    <Page title="Jobs" lead="Everything that reads or writes a dataset." actions={<TimeMenu only="instants" />}>
      <Paged
        pages={pages}
        noun="job"
        filters={<NamespaceMenu />}
        empty={<Empty icon={Workflow} title="No jobs here" />}
      >
        {(jobs) => (
          <DistinctLabels datasets={jobs.flatMap(outputsOf)}>
            <Table label="Jobs" columns={["Job", "Namespace", ...details, "Latest run"]}>
              {jobs.map((job) => (
                <JobRow key={job.id} job={job} />
              ))}
            </Table>
          </DistinctLabels>
        )}
      </Paged>
    </Page>
  );
}
