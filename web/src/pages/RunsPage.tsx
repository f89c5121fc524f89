import { History, X } from "lucide-react";
import { usePages } from "../api/hooks";
import { type Named, RUN, type Run } from "../api/types";
import { Segmented } from "../ui/controls";
import { Page, Table } from "../ui/layout";
import { DatasetChips, JobLink } from "../ui/links";
import { RUN_STATES, SignBadge } from "../ui/marks";
import { Empty, Paged } from "../ui/states";
import { change, Link, useView } from "../view/navigation";
import { RoleMenu } from "../view/RoleMenu";
import { TimeMenu } from "../view/TimeMenus";
import { formatDuration, formatTime, when } from "../view/time";
import type { View } from "../view/view";

const QUERY = `query Runs(
  $job: JobRef, $dataset: DatasetRef, $role: String, $subject: String, $state: RunState, $window: Window, $after: String
) {
  page: runs(
    job: $job, dataset: $dataset, role: $role, subject: $subject, state: $state, window: $window,
    first: 50, after: $after
  ) {
    items { ${RUN} job { id namespace name } inputs { namespace name } outputs { namespace name } }
    next
  }
}`;

type Item = Run & { job: Named & { id: string }; inputs: Named[]; outputs: Named[] };

function RunRow({ run }: { run: Item }) {
  const view = useView();
  return (
    <tr>
      <td>
        <SignBadge sign={RUN_STATES[run.state]} />
      </td>
      <td>
        {view.job ? <code>{run.id}</code> : <JobLink job={run.job} />}
        {run.error && <small className="below error">{run.error}</small>}
      </td>
      <td>
        <time dateTime={run.startedAt}>{formatTime(run.startedAt)}</time>
        {run.endedAt && <small className="below">took {formatDuration(run.startedAt, run.endedAt)}</small>}
      </td>
      <td>
        {run.subject && <Link to={{ ...view, subject: run.subject }}>{run.subject}</Link>}
        {run.roles.length > 0 && <small className="below">as {run.roles.join(", ")}</small>}
      </td>
      <td>
        <DatasetChips datasets={run.inputs} />
      </td>
      <td>
        <DatasetChips datasets={run.outputs} />
      </td>
    </tr>
  );
}

function ActiveFilter({ label, without }: { label: string; without: Partial<View> }) {
  return (
    <button type="button" className="button" data-active aria-label={`Clear ${label}`} onClick={() => change(without)}>
      <span className="clipped">{label}</span>
      <X />
    </button>
  );
}

/** The runs that the view's job, dataset, role, subject, state and time select. */
export function Runs() {
  const view = useView();
  const { namespace, job, dataset, subject, state } = view;
  const pages = usePages<Item>(QUERY, {
    job: job ? { namespace, name: job } : undefined,
    dataset: dataset ? { namespace, name: dataset } : undefined,
    role: view.role[0],
    subject: subject || undefined,
    state: state || undefined,
    window: when(view).window,
  });
  const states = Object.entries(RUN_STATES).map(([value, { label }]): [string, string] => [value, label]);
  return (
    <>
      <div className="actions">
        <Segmented
          label="State"
          value={state}
          options={[["", "All"], ...states]}
          onChange={(state) => change({ state })}
        />
        {dataset && <ActiveFilter label={dataset} without={{ namespace: "", dataset: "" }} />}
        {subject && <ActiveFilter label={subject} without={{ subject: "" }} />}
        <span className="spacer" />
        <RoleMenu />
        <TimeMenu only="windows" />
      </div>
      <Paged pages={pages} empty={<Empty icon={History} title="No runs match" />}>
        {(runs) => (
          <Table label="Runs" columns={["State", job ? "Run" : "Job", "Started (UTC)", "By", "Read", "Wrote"]}>
            {runs.map((run) => (
              <RunRow key={run.job.id + run.id} run={run} />
            ))}
          </Table>
        )}
      </Paged>
    </>
  );
}

export function RunsPage() {
  return (
    <Page title="Runs" lead="Who read and wrote what, newest first.">
      <Runs />
    </Page>
  );
}
