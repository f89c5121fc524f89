import { createContext, Fragment, type ReactNode, use, useMemo } from "react";
import type { FieldName, Named } from "../api/types";
import { Link, pageOfDataset, pageOfJob, traceOfField } from "../view/navigation";
import { Collapsed } from "./lists";
import { DatasetIcon } from "./marks";
import { distinctLabels } from "./names";
import { splitName } from "./words";

const Label = createContext((dataset: Named) => splitName(dataset.name).short);

/** Within it, a dataset's short label has as much of its name as tells it from the other `datasets`. */
export function DistinctLabels({ datasets, children }: { datasets: Named[]; children: ReactNode }) {
  return <Label value={useMemo(() => distinctLabels(datasets), [datasets])}>{children}</Label>;
}

/** Lets a long name break after its dots and slashes, so that a table need not grow wider than the page. */
export function Name({ name }: { name: string }) {
  return name.split(/(?<=[./])(?![./])/).map((part, place) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: the parts never move
    <Fragment key={place}>
      {place > 0 && <wbr />}
      {part}
    </Fragment>
  ));
}

export function DatasetLabel({ dataset }: { dataset: Named }) {
  return <Name name={use(Label)(dataset)} />;
}

export function nameKey({ namespace, name }: Named): string {
  return JSON.stringify([namespace, name]);
}

export function ColumnName({ field }: { field: Pick<FieldName, "dataset" | "name"> }) {
  return (
    <span className="column-name" title={`${field.dataset.name} in ${field.dataset.namespace}`}>
      <span className="muted">
        <DatasetLabel dataset={field.dataset} />.
      </span>
      {field.name}
    </span>
  );
}

export function ColumnLink({ field }: { field: Pick<FieldName, "dataset" | "name"> }) {
  return (
    <Link to={traceOfField(field)}>
      <ColumnName field={field} />
    </Link>
  );
}

interface DatasetLinkProps {
  dataset: Named & { type?: string | null };
  /** Whether to put the namespace under the name. */
  whole?: boolean;
}

export function DatasetLink({ dataset, whole }: DatasetLinkProps) {
  return (
    <Link className="with-icon" to={pageOfDataset(dataset)} title={dataset.namespace}>
      <DatasetIcon dataset={dataset} />
      <span>
        <Name name={dataset.name} />
        {whole && (
          <small className="below">
            <Name name={dataset.namespace} />
          </small>
        )}
      </span>
    </Link>
  );
}

export function DatasetChip({ dataset }: { dataset: Named & { dropped?: boolean } }) {
  return (
    <Link
      className="chip"
      data-tone={dataset.dropped ? "bad" : undefined}
      to={pageOfDataset(dataset)}
      title={`${dataset.name} in ${dataset.namespace}`}
    >
      <span>
        <DatasetLabel dataset={dataset} />
        {dataset.dropped && " (dropped)"}
      </span>
    </Link>
  );
}

export function DatasetChips({ datasets }: { datasets: Named[] }) {
  return (
    <Collapsed items={datasets}>{(dataset) => <DatasetChip key={nameKey(dataset)} dataset={dataset} />}</Collapsed>
  );
}

export function JobLink({ job, whole }: { job: Named; whole?: boolean }) {
  return (
    <Link to={pageOfJob(job)} title={job.namespace}>
      <Name name={job.name} />
      {whole && <small className="below">{job.namespace}</small>}
    </Link>
  );
}

export function JobChips({ jobs }: { jobs: Named[] }) {
  const shared = (job: Named) => jobs.some((other) => other !== job && other.name === job.name);
  return (
    <Collapsed items={jobs}>
      {(job) => (
        <Link key={nameKey(job)} className="chip" to={pageOfJob(job)} title={job.namespace}>
          {shared(job) ? `${job.name} (${job.namespace})` : job.name}
        </Link>
      )}
    </Collapsed>
  );
}
