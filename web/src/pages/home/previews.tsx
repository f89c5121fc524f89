/** The short lists of the home page. Each asks on its own, so that a slow audit holds up nothing else. */

import { CircleCheck, ShieldCheck, ShieldQuestion } from "lucide-react";
import type { ReactNode } from "react";
import { useAnswer } from "../../api/hooks";
import type { Dataset, Page } from "../../api/types";
import { type Run, runFields, runKey } from "../../api/types";
import { Section } from "../../ui/layout";
import { ColumnName, DatasetLabel, DistinctLabels } from "../../ui/links";
import { Age, certaintyOf, DatasetIcon, RUN_STATES, SignMark } from "../../ui/marks";
import { Loaded } from "../../ui/states";
import { count } from "../../ui/words";
import { Link, pageOfCauses, pageOfRun, traceOfDataset, useView } from "../../view/navigation";
import { instant } from "../../view/time";
import { usePeriod } from "../../view/useTime";
import type { View } from "../../view/view";
import { CHANGE, type Change, datasetsOfChanges, KINDS, kindsOf } from "../changes/change";
import { useRecent, windowAround } from "../changes/windows";
import { datasetsOfExposures, EXPOSURE, type Exposure, exposureKey, pathOfExposure } from "../ExposuresPage";

const LISTED = 5;

const PROBLEMS = `query FirstProblems($kinds: [ChangeKind!], $window: Window) {
  changes(kinds: $kinds, window: $window, first: ${LISTED}) { items { ${CHANGE} } }
}`;

const EXPOSURES = `query FirstExposures($at: DateTime) {
  exposures(at: $at, first: ${LISTED}) { items { ${EXPOSURE} } next complete }
}`;

const DATASETS = `query FirstDatasets($at: DateTime) {
  datasets(at: $at, first: ${LISTED}) { items { id namespace name type(at: $at) fieldCount(at: $at) } }
}`;

const RUNS = `query FirstRuns($window: Window, $at: DateTime) {
  runs(window: $window, first: ${LISTED}) { items { ${runFields("$at")} } }
}`;

function Preview({ title, all, to, children }: { title: string; all: string; to: Partial<View>; children: ReactNode }) {
  return (
    <Section title={title} note={<Link to={to}>{all}</Link>}>
      <div className="preview">{children}</div>
    </Section>
  );
}

function Item({
  to,
  mark,
  title,
  children,
}: {
  to: Partial<View>;
  mark: ReactNode;
  title: ReactNode;
  children: ReactNode;
}) {
  return (
    <Link to={to}>
      {mark}
      <span className="wrapped-lines">
        <strong>{title}</strong>
        <small>{children}</small>
      </span>
    </Link>
  );
}

function Problem({ change }: { change: Change }) {
  const view = useView();
  const { kind, dataset, field, job, run, lastTime } = change;
  const causes = dataset && { ...pageOfCauses(dataset, field?.name), ...windowAround(change, view) };
  const where = dataset && (field ? <ColumnName field={{ dataset, ...field }} /> : <DatasetLabel dataset={dataset} />);
  return (
    <Item
      to={causes ?? (run ? pageOfRun(run) : { page: "changes" })}
      mark={<SignMark sign={KINDS[kind]} />}
      title={where ?? job?.name}
    >
      {KINDS[kind].label} · <Age time={lastTime} />
      {causes && " · What changed upstream?"}
    </Item>
  );
}

export function Problems() {
  const answer = useAnswer<{ changes: Page<Change> }>(PROBLEMS, { kinds: kindsOf("problems"), window: useRecent() });
  const isWeek = !usePeriod()?.start;
  return (
    <Preview title="Latest problems" all="All problems" to={{ page: "changes", kind: "problems" }}>
      <Loaded answer={answer}>
        {({ changes: { items } }) => (
          <DistinctLabels datasets={datasetsOfChanges(items)}>
            {items.map((change) => (
              <Problem key={change.id} change={change} />
            ))}
            {!items.length && (
              <p className="muted">
                <CircleCheck />
                No failure, unusual volume or overdue dataset in {isWeek ? "7 days" : "this window"}.
              </p>
            )}
          </DistinctLabels>
        )}
      </Loaded>
    </Preview>
  );
}

export function Exposures() {
  const answer = useAnswer<{ exposures: Page<Exposure> & { complete: boolean } }>(EXPOSURES, {
    at: instant(useView()),
  });
  return (
    <Preview title="Exposures" all="All exposures" to={{ page: "exposures" }}>
      <Loaded answer={answer}>
        {({ exposures: { items, next, complete } }) => (
          <DistinctLabels datasets={datasetsOfExposures(items)}>
            {items.map((exposure) => (
              <Item
                key={exposureKey(exposure)}
                to={pathOfExposure(exposure)}
                mark={<SignMark sign={certaintyOf(exposure.certain)} />}
                title={<ColumnName field={exposure.restricted} />}
              >
                {exposure.role} {exposure.certain ? "reads" : "possibly reads"} it as{" "}
                <ColumnName field={exposure.exposed} />
              </Item>
            ))}
            <p className="muted">
              {complete ? <ShieldCheck /> : <ShieldQuestion />}
              {!items.length && "None found. "}
              {next && "There are more. "}
              The audit is {complete ? "complete" : "incomplete"}.
            </p>
          </DistinctLabels>
        )}
      </Loaded>
    </Preview>
  );
}

export function Datasets() {
  const answer = useAnswer<{ datasets: Page<Dataset> }>(DATASETS, { at: instant(useView()) });
  return (
    <Preview title="Datasets" all="All datasets" to={{ page: "datasets" }}>
      <Loaded answer={answer}>
        {({ datasets: { items } }) => (
          <DistinctLabels datasets={items}>
            {items.map((dataset) => (
              <Item
                key={dataset.id}
                to={traceOfDataset(dataset)}
                mark={<DatasetIcon dataset={dataset} />}
                title={<DatasetLabel dataset={dataset} />}
              >
                {count(dataset.fieldCount, "column")} · {dataset.namespace}
              </Item>
            ))}
            {!items.length && <p className="muted">No dataset had been named by this time.</p>}
          </DistinctLabels>
        )}
      </Loaded>
    </Preview>
  );
}

export function Runs() {
  const answer = useAnswer<{ runs: Page<Run> }>(RUNS, { window: usePeriod(), at: instant(useView()) });
  return (
    <Preview title="Latest runs" all="All runs" to={{ page: "runs" }}>
      <Loaded answer={answer}>
        {({ runs: { items } }) => (
          <>
            {items.map((run) => {
              const sign = RUN_STATES[run.state];
              return (
                <Item key={runKey(run)} to={pageOfRun(run)} mark={<SignMark sign={sign} />} title={run.job.name}>
                  {sign.label} · <Age time={run.startedAt} />
                </Item>
              );
            })}
            {!items.length && <p className="muted">No run has been reported in this time.</p>}
          </>
        )}
      </Loaded>
    </Preview>
  );
}
