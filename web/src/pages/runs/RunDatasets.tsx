import type { Named, RunState } from "../../api/types";
import { Code } from "../../ui/Code";
import { Filtered, Section, Table } from "../../ui/layout";
import { DatasetLink, nameKey } from "../../ui/links";
import { Link, pageOfTimeline } from "../../view/navigation";

export const RUN_DATASET = "dataset { namespace name type } rowCount bytes partition facets";

export interface RunDataset {
  dataset: Named & { type: string | null };
  rowCount: number | null;
  bytes: number | null;
  partition: string | null;
  facets: object;
}

/** Only a run that completed wrote its outputs. */
export const WROTE: Record<RunState, string> = {
  COMPLETE: "Wrote",
  RUNNING: "Is to write",
  FAIL: "Was to write",
  ABORT: "Was to write",
};

const UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];

function formatBytes(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** power).toLocaleString("en", { maximumFractionDigits: 1 })} ${UNITS[power]}`;
}

export function Facets({ facets, label }: { facets: object; label: string }) {
  if (!Object.keys(facets).length) return null;
  return (
    <details>
      <summary>{label}</summary>
      <Code text={JSON.stringify(facets, null, 2)} label={label} plain />
    </details>
  );
}

export function RunDatasets({ title, uses }: { title: string; uses: RunDataset[] }) {
  if (!uses.length) return null;
  return (
    <Section title={title}>
      <Filtered items={uses} noun="datasets" textOf={({ dataset, partition }) => `${dataset.name} ${partition ?? ""}`}>
        {(found) => (
          <Table label={title} columns={["Dataset", "Partition", "Rows", "Size", "History"]}>
            {found.map(({ dataset, rowCount, bytes, partition, facets }) => (
              <tr key={nameKey(dataset) + partition}>
                <td className="prose">
                  <DatasetLink dataset={dataset} whole />
                  <Facets facets={facets} label="Facets" />
                </td>
                <td>{partition}</td>
                <td className="short">{rowCount?.toLocaleString("en")}</td>
                <td className="short">{bytes !== null && formatBytes(bytes)}</td>
                <td className="short">
                  <Link className="link" to={pageOfTimeline(dataset)} aria-label={`Timeline of ${dataset.name}`}>
                    Timeline
                  </Link>
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Filtered>
    </Section>
  );
}
