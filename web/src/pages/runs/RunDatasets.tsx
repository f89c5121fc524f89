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

/** A column is left out if the run gave that figure for no dataset. */
const FIGURES: [heading: string, textOf: (use: RunDataset) => string | null][] = [
  ["Partition", ({ partition }) => partition],
  ["Rows", ({ rowCount }) => rowCount?.toLocaleString("en") ?? null],
  ["Size", ({ bytes }) => (bytes === null ? null : formatBytes(bytes))],
];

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
  const figures = FIGURES.filter(([, textOf]) => uses.some(textOf));
  return (
    <Section title={title}>
      <Filtered items={uses} noun="datasets" textOf={({ dataset, partition }) => `${dataset.name} ${partition ?? ""}`}>
        {(found) => (
          <Table label={title} columns={["Dataset", ...figures.map(([heading]) => heading), "History"]}>
            {found.map((use) => (
              <tr key={nameKey(use.dataset) + use.partition}>
                <td className="prose">
                  <DatasetLink dataset={use.dataset} whole />
                  <Facets facets={use.facets} label="Facets" />
                </td>
                {figures.map(([heading, textOf]) => (
                  <td key={heading}>{textOf(use)}</td>
                ))}
                <td className="short">
                  <Link
                    className="link"
                    to={pageOfTimeline(use.dataset)}
                    aria-label={`Timeline of ${use.dataset.name}`}
                  >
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
