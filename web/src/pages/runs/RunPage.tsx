import { Clock, SearchX, TriangleAlert, Workflow } from "lucide-react";
import { useAnswer } from "../../api/hooks";
import { type Run, runFields, runKey, TAG, type Tag } from "../../api/types";
import { Code } from "../../ui/Code";
import { Facts, Filtered, Page, Section, Table } from "../../ui/layout";
import { DatasetLink } from "../../ui/links";
import { Badge, RUN_STATES, SignBadge, SignMark, Tags, Time } from "../../ui/marks";
import { Empty, Loaded, Remark } from "../../ui/states";
import { count } from "../../ui/words";
import { isAfter } from "../../view/instants";
import { Link, pageOfJob, pageOfRun, useView } from "../../view/navigation";
import { formatDuration, instant } from "../../view/time";
import { ASSERTION, type Assertion, assertionKey, Result } from "./assertions";
import { Facets, RUN_DATASET, type RunDataset, RunDatasets, WROTE } from "./RunDatasets";

const QUERY = `query Run($id: String!, $job: JobRef) {
  run(id: $id, job: $job) {
    ${runFields()} sql stackTrace problems approximate nominalStartTime facets
    arrival { receivedAt sender late }
    tags { ${TAG} }
    parent { ${runFields()} reported }
    childCount
    failed: children(state: FAIL, first: 100) { ${runFields()} }
    children(first: 500) { ${runFields()} }
    reads { ${RUN_DATASET} }
    writes { ${RUN_DATASET} }
    assertions { ${ASSERTION} }
  }
}`;

interface Details extends Run {
  sql: string | null;
  stackTrace: string | null;
  problems: string[];
  approximate: boolean;
  nominalStartTime: string | null;
  facets: object;
  arrival: { receivedAt: string; sender: string | null; late: boolean } | null;
  tags: Tag[];
  parent: (Run & { reported: boolean }) | null;
  childCount: number;
  failed: Run[];
  children: Run[];
  reads: RunDataset[];
  writes: RunDataset[];
  assertions: Assertion[];
}

function RunFacts({ run }: { run: Details }) {
  const { state, startedAt, endedAt, nominalStartTime, subject, roles, parent, tags, arrival } = run;
  const received = arrival && (
    <>
      <Time time={arrival.receivedAt} />
      {arrival.sender && `from ${arrival.sender}`}
      {arrival.late && <Badge title="It arrived more than an hour after the time that it claims">Late</Badge>}
    </>
  );
  // A parent that sent no event itself has no page.
  const partOf = parent && (
    <Link className="link" to={parent.reported ? pageOfRun(parent) : pageOfJob(parent.job)}>
      {parent.job.name}
    </Link>
  );
  return (
    <Facts
      facts={[
        ["State", <SignBadge key="state" sign={RUN_STATES[state]} />],
        ["Started (UTC)", <Time key="started" time={startedAt} />],
        ["Took", endedAt && formatDuration(startedAt, endedAt)],
        ["Scheduled for", nominalStartTime && <Time time={nominalStartTime} />],
        ["Part of", partOf],
        ["By", subject],
        ["Roles", roles.join(", ")],
        ["Tags", tags.length > 0 && <Tags tags={tags} />],
        ["Received", received],
      ]}
    />
  );
}

function Children({ run }: { run: Details }) {
  const { failed, childCount } = run;
  const children = [...new Map([...failed, ...run.children].map((child) => [runKey(child), child])).values()];
  if (!children.length) return null;
  const shown = childCount > children.length ? `${children.length} of ` : "";
  return (
    <Section title="Child runs" note={`${shown}${count(childCount, "run")}, the failed ones first`}>
      <Filtered items={children} noun="child runs" textOf={(child) => child.job.name}>
        {(found) => (
          <Table label="Child runs" columns={["State", "Job", "Started (UTC)", "Took"]}>
            {found.map((child) => (
              <tr key={runKey(child)}>
                <td className="short">
                  <SignBadge sign={RUN_STATES[child.state]} />
                </td>
                <td className="prose">
                  <Link to={pageOfRun(child)}>{child.job.name}</Link>
                  {child.error && <small className="error">{child.error}</small>}
                </td>
                <td>
                  <Time time={child.startedAt} />
                </td>
                <td className="short">{child.endedAt && formatDuration(child.startedAt, child.endedAt)}</td>
              </tr>
            ))}
          </Table>
        )}
      </Filtered>
    </Section>
  );
}

function Assertions({ assertions }: { assertions: Assertion[] }) {
  if (!assertions.length) return null;
  const failed = assertions.filter(({ success }) => !success);
  const ordered = [...failed, ...assertions.filter(({ success }) => success)];
  return (
    <Section title="Assertions" note={`${failed.length} of ${assertions.length} failed`}>
      <Filtered items={ordered} noun="assertions" textOf={({ name, column }) => `${name} ${column ?? ""}`}>
        {(found) => (
          <Table label="Assertions" columns={["Result", "Assertion", "Dataset", "Column"]}>
            {found.map((assertion) => (
              <tr key={assertionKey(assertion)}>
                <td>
                  <Result assertion={assertion} />
                </td>
                <td>{assertion.name}</td>
                <td>
                  <DatasetLink dataset={assertion.dataset} whole />
                </td>
                <td>{assertion.column}</td>
              </tr>
            ))}
          </Table>
        )}
      </Filtered>
    </Section>
  );
}

function Content({ run }: { run: Details }) {
  const { id, job, state, error, stackTrace, sql, approximate } = run;
  const problems = approximate ? [...run.problems, "Its producer said that it left edges out."] : run.problems;
  const actions = (
    <Link className="button" to={pageOfJob(job)}>
      <Workflow />
      The job and its runs
    </Link>
  );
  const lead = (
    <>
      Run <code>{id}</code> in {job.namespace}
    </>
  );
  return (
    <Page title={job.name} icon={<SignMark sign={RUN_STATES[state]} />} lead={lead} actions={actions}>
      {isAfter(run.endedAt ?? run.startedAt, instant(useView())) && (
        <Remark tone="info" icon={Clock}>
          This is the whole run, which went on after the time that is set.
        </Remark>
      )}
      <RunFacts run={run} />
      {problems.map((problem) => (
        <Remark key={problem} tone="warn" icon={TriangleAlert}>
          {problem}
        </Remark>
      ))}
      {(error || stackTrace) && (
        <Section title="Error">
          {error && <p className="error whole">{error}</p>}
          {stackTrace && <Code text={stackTrace} label="stack trace" plain />}
        </Section>
      )}
      <Children run={run} />
      <Assertions assertions={run.assertions} />
      <RunDatasets title="Read" uses={run.reads} />
      <RunDatasets title={WROTE[state]} uses={run.writes} />
      {sql && (
        <Section title="SQL">
          <Code text={sql} label="SQL" />
        </Section>
      )}
      <Facets facets={run.facets} label="The run's facets" />
    </Page>
  );
}

export function RunPage() {
  const { run: id, namespace, job: name } = useView();
  const answer = useAnswer<{ run: Details | null }>(QUERY, { id, job: name ? { namespace, name } : undefined });
  const missing = (
    <Empty icon={SearchX} title="No such run">
      <p>The server has no run with the id {id}.</p>
    </Empty>
  );
  return <Loaded answer={answer}>{({ run }) => (run ? <Content key={runKey(run)} run={run} /> : missing)}</Loaded>;
}
