import { Workflow } from "lucide-react";
import { usePages } from "../api/hooks";
import { type Named, RUN, type Run } from "../api/types";
import { Page, Table } from "../ui/layout";
import { Among, DatasetChips, JobLink, Name } from "../ui/links";
import { Paged, useText } from "../ui/lists";
import { Age, RUN_STATES, SignBadge } from "../ui/marks";
import { Empty } from "../ui/states";
import { Link, pageOfRun, useView } from "../view/navigation";
import { NamespaceMenu } from "./NamespaceMenu";
import { NowOnly } from "./NowOnly";

const QUERY = `query Jobs($namespace: String, $text: String, $after: String) {
  page: jobs(namespace: $namespace, text: $text, after: $after) {
    items { id namespace name owners outputs { namespace name } latestRun { ${RUN} } }
    next totalCount
  }
}`;

type Item = Named & { id: string; owners: string[]; outputs: Named[]; latestRun: Run | null };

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
        <DatasetChips datasets={job.outputs} />
      </td>
      <td>{job.owners.join(", ")}</td>
      <td className="muted short">
        {run && (
          <Link className="with-icon" to={pageOfRun({ id: run.id, job })}>
            <SignBadge sign={RUN_STATES[run.state]} />
            <Age time={run.startedAt} />
          </Link>
        )}
      </td>
    </tr>
  );
}

export function JobsPage() {
  const pages = usePages<Item>(QUERY, { namespace: useView().namespace || undefined, text: useText() });
  return (
    <Page title="Jobs" lead="Everything that reads or writes a dataset.">
      <NowOnly>Jobs are listed as they are now. A job's own page has its runs at the time that is set.</NowOnly>
      <Paged
        pages={pages}
        noun="job"
        filters={<NamespaceMenu />}
        empty={<Empty icon={Workflow} title="No jobs here" />}
      >
        {(jobs) => (
          <Among datasets={jobs.flatMap((job) => job.outputs)}>
            <Table label="Jobs" columns={["Job", "Namespace", "Writes", "Owners", "Latest run"]}>
              {jobs.map((job) => (
                <JobRow key={job.id} job={job} />
              ))}
            </Table>
          </Among>
        )}
      </Paged>
    </Page>
  );
}
