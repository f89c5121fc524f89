import type { FieldName, Named } from "../api/types";
import { Link, pageOfDataset, pageOfJob, traceOfField } from "../view/navigation";
import { DatasetIcon } from "./marks";
import { splitName } from "./words";

export function ColumnName({ field }: { field: Pick<FieldName, "dataset" | "name"> }) {
  return (
    <span className="column-name" title={`${field.dataset.name} in ${field.dataset.namespace}`}>
      <span className="muted">{splitName(field.dataset.name).short}.</span>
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

export function DatasetLink({ dataset }: { dataset: Named & { type?: string | null } }) {
  return (
    <Link className="with-icon" to={pageOfDataset(dataset)} title={dataset.namespace}>
      <DatasetIcon dataset={dataset} />
      {dataset.name}
    </Link>
  );
}

export function DatasetChips({ datasets }: { datasets: Named[] }) {
  return (
    <span className="chips">
      {datasets.map((dataset) => (
        <Link
          key={JSON.stringify([dataset.namespace, dataset.name])}
          className="chip"
          to={pageOfDataset(dataset)}
          title={`${dataset.name} in ${dataset.namespace}`}
        >
          {splitName(dataset.name).short}
        </Link>
      ))}
    </span>
  );
}

export function JobLink({ job }: { job: Named }) {
  return (
    <Link to={pageOfJob(job)} title={job.namespace}>
      {job.name}
    </Link>
  );
}
