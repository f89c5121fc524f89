import { History } from "lucide-react";
import { usePages } from "../../api/hooks";
import type { Named } from "../../api/types";
import { type Run, runFields, runKey } from "../../api/types";
import { Segmented } from "../../ui/controls";
import { Page, Table } from "../../ui/layout";
import { DatasetChips, DistinctLabels, JobLink } from "../../ui/links";
import { ActiveFilter, Paged, useText } from "../../ui/lists";
import { RUN_STATES, SignBadge, Time } from "../../ui/marks";
import { Empty } from "../../ui/states";
import { change, Link, pageOfRun, useView } from "../../view/navigation";
import { RoleMenu } from "../../view/RoleMenu";
import { TimeMenu } from "../../view/TimeMenus";
import { formatDuration, instant } from "../../view/time";
import { usePeriod } from "../../view/useTime";
import { chosenDataset, DatasetMenu } from "../DatasetMenu";
import { WROTE } from "./RunDatasets";

const QUERY = `query Runs(
  $job: JobRef, $dataset: DatasetRef, $role: String, $subject: String, $state: RunState, $window: Window,
  $at: DateTime, $text: String, $after: String
) {
  page: runs(
    job: $job, dataset: $dataset, role: $role, subject: $subject, state: $state, window: $window, text: $text,
    at: $at, first: 50, after: $after
  ) {
    items { ${runFields("$at")} inputs { namespace name } outputs { namespace name } }
    next totalCount
  }
}`;

type Item = Run & { inputs: Named[]; outputs: Named[] };

const STATES = Object.entries(RUN_STATES).map(([value, { label }]): [string, string] => [value, label]);

function RunRow({ run }: { run: Item }) {
  const view = useView();
  return (
    <tr>
      <td className="short">
        <SignBadge sign={RUN_STATES[run.state]} />
      </td>
      <td>
        <Link className="link" to={pageOfRun(run)} title="Open the run">
          <Time time={run.startedAt} />
        </Link>
        {run.endedAt && <small className="below">took {formatDuration(run.startedAt, run.endedAt)}</small>}
      </td>
      <td>
        {view.job ? <code>{run.id}</code> : <JobLink job={run.job} whole />}
        {run.error && <small className="error">{run.error}</small>}
      </td>
      <td>
        {run.subject && <Link to={{ ...view, subject: run.subject }}>{run.subject}</Link>}
        {run.roles.length > 0 && <small className="below">as {run.roles.join(", ")}</small>}
      </td>
      <td>
        <DatasetChips datasets={run.inputs} />
      </td>
      <td>
        {run.state !== "COMPLETE" && run.outputs.length > 0 && <small className="below">{WROTE[run.state]}</small>}
        <DatasetChips datasets={run.outputs} />
      </td>
    </tr>
  );
}

/** The runs that the view's job, dataset, role, subject, state, text and time select. */
export function Runs() {
  const view = useView();
  const { namespace, job, subject, state } = view;
  const pages = usePages<Item>(QUERY, {
    job: job ? { namespace, name: job } : undefined,
    dataset: chosenDataset(view),
    role: view.role[0],
    subject: subject || undefined,
    state: state || undefined,
    window: usePeriod(),
    at: instant(view),
    text: useText(),
  });
  const filters = (
    <>
      <Segmented
        label="State"
        value={state}
        options={[["", "All"], ...STATES]}
        onChange={(state) => change({ state })}
      />
      <RoleMenu />
      {!job && <DatasetMenu />}
      {subject && <ActiveFilter label={subject} without={{ subject: "" }} />}
    </>
  );
  return (
    <Paged pages={pages} noun="run" filters={filters} empty={<Empty icon={History} title="No runs match" />}>
      {(runs) => (
        <DistinctLabels datasets={runs.flatMap((run) => [...run.inputs, ...run.outputs])}>
          <Table label="Runs" columns={["State", "Started (UTC)", job ? "Run" : "Job", "By", "Inputs", "Outputs"]}>
            {runs.map((run) => (
              <RunRow key={runKey(run)} run={run} />
            ))}
          </Table>
        </DistinctLabels>
      )}
    </Paged>
  );
}

export function RunsPage() {
  return (
    <Page title="Runs" lead="Who read and wrote what, newest first." actions={<TimeMenu only="windows" />}>
      <Runs />
    </Page>
  );
}
