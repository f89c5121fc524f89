import { SearchX, Workflow } from "lucide-react";
import { useAnswer, usePages } from "../api/hooks";
import { type Named, RUN, type Run } from "../api/types";
import { Code } from "../ui/Code";
import { Facts, Page, Section, Table } from "../ui/layout";
import { DatasetChips, JobLink } from "../ui/links";
import { Age, RUN_STATES, SignBadge, Tile } from "../ui/marks";
import { Empty, Loaded, Paged } from "../ui/states";
import { useView } from "../view/navigation";
import { NamespaceMenu } from "./NamespaceMenu";
import { Runs } from "./RunsPage";

const JOBS = `query Jobs($namespace: String, $after: String) {
  page: jobs(namespace: $namespace, after: $after) {
    items { id namespace name owners outputs { namespace name } latestRun { ${RUN} } }
    next
  }
}`;

const JOB = `query Job($namespace: String!, $name: String!) {
  job(namespace: $namespace, name: $name) {
    description sql owners parent { namespace name } inputs { namespace name } outputs { namespace name }
  }
}`;

type Listed = Named & { id: string; owners: string[]; outputs: Named[]; latestRun: Run | null };

interface Details {
  description: string | null;
  sql: string | null;
  owners: string[];
  parent: Named | null;
  inputs: Named[];
  outputs: Named[];
}

export function JobsPage() {
  const pages = usePages<Listed>(JOBS, { namespace: useView().namespace || undefined });
  return (
    <Page title="Jobs" lead="Everything that reads or writes a dataset." actions={<NamespaceMenu />}>
      <Paged pages={pages} empty={<Empty icon={Workflow} title="No jobs here" />}>
        {(jobs) => (
          <Table label="Jobs" columns={["Job", "Namespace", "Writes", "Owners", "Latest run"]}>
            {jobs.map(({ latestRun, ...job }) => (
              <tr key={job.id}>
                <td>
                  <JobLink job={job} />
                </td>
                <td className="muted">{job.namespace}</td>
                <td>
                  <DatasetChips datasets={job.outputs} />
                </td>
                <td>{job.owners.join(", ")}</td>
                <td className="muted">
                  {latestRun && (
                    <span className="with-icon">
                      <SignBadge sign={RUN_STATES[latestRun.state]} />
                      <Age time={latestRun.startedAt} />
                    </span>
                  )}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Paged>
    </Page>
  );
}

export function JobPage() {
  const { namespace, job: name } = useView();
  return (
    <Loaded answer={useAnswer<{ job: Details | null }>(JOB, { namespace, name })}>
      {({ job }) =>
        job ? (
          <Page title={name} icon={<Tile icon={Workflow} />} lead={job.description}>
            <Facts
              facts={[
                ["Namespace", namespace],
                ["Owners", job.owners.join(", ")],
                ["Part of", job.parent && <JobLink job={job.parent} />],
                ["Reads", job.inputs.length > 0 && <DatasetChips datasets={job.inputs} />],
                ["Writes", job.outputs.length > 0 && <DatasetChips datasets={job.outputs} />],
              ]}
            />
            {job.sql && <Code text={job.sql} label="SQL" />}
            <Section title="Runs">
              <Runs />
            </Section>
          </Page>
        ) : (
          <Empty icon={SearchX} title="No such job">
            <p>
              No event has named {name} in {namespace}.
            </p>
          </Empty>
        )
      }
    </Loaded>
  );
}
