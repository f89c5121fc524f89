import { SearchX } from "lucide-react";
import { useAnswer, usePages } from "../api/hooks";
import type { Named } from "../api/types";
import { BlindSpotKind } from "../ui/BlindSpots";
import { Filtered, Page, Section, Table } from "../ui/layout";
import { DatasetChips, DatasetLink, DistinctLabels, JobLink, Name } from "../ui/links";
import { Paged, useText } from "../ui/lists";
import { Empty, Loaded } from "../ui/states";
import { count } from "../ui/words";
import { Link, traceOfDataset, useView } from "../view/navigation";
import { TimeMenu } from "../view/TimeMenus";
import { withReadableTimes } from "../view/time";
import { useWhen } from "../view/useTime";
import { NamespaceMenu } from "./NamespaceMenu";
import { NowOnly } from "./NowOnly";

const GAPS = `query Gaps($namespace: String, $text: String, $window: Window, $at: DateTime, $after: String) {
  page: gaps(namespace: $namespace, text: $text, window: $window, at: $at, first: 25, after: $after) {
    items {
      kind message producer datasetsBehind fieldsBehind
      dataset { namespace name type } sources { namespace name } job { namespace name }
    }
    next totalCount
  }
}`;

const NAMESPACES = `query Coverage {
  lineageCoverage { namespace datasets derivedDatasets tracedDatasets derivedFields tracedFields inferredFields fieldCoverage }
}`;

interface Gap {
  kind: string;
  message: string;
  producer: string | null;
  datasetsBehind: number;
  fieldsBehind: number;
  dataset: Named;
  sources: Named[];
  job: Named | null;
}

interface Coverage {
  namespace: string;
  datasets: number;
  derivedDatasets: number;
  tracedDatasets: number;
  derivedFields: number;
  tracedFields: number;
  inferredFields: number;
  fieldCoverage: number | null;
}

function Meter({ share, tone }: { share: number; tone: string }) {
  return (
    <span className="meter" data-tone={tone}>
      <span style={{ width: `${share * 100}%` }} />
    </span>
  );
}

function GapRow({ gap, most }: { gap: Gap; most: number }) {
  const { kind, message, producer, datasetsBehind, fieldsBehind, dataset, sources, job } = gap;
  return (
    <tr>
      <td className="short">
        <Link
          to={{ ...traceOfDataset(dataset), level: "dataset", direction: "downstream", depth: 0 }}
          title="Trace what lies behind it"
        >
          {count(datasetsBehind, "dataset")}
        </Link>
        <Meter share={datasetsBehind / most} tone="warn" />
        <small className="below">{count(fieldsBehind, "column")}</small>
      </td>
      <td>
        <DatasetLink dataset={dataset} whole />
      </td>
      <td>
        {job ? <JobLink job={job} /> : "Its own definition"}
        <small className="below">
          <Name name={producer ?? ""} />
        </small>
      </td>
      <td className="prose">
        <BlindSpotKind kind={kind} />
        <small className="below">{withReadableTimes(message)}</small>
        <DatasetChips datasets={sources} />
      </td>
    </tr>
  );
}

function Gaps() {
  const view = useView();
  const pages = usePages<Gap>(GAPS, { namespace: view.namespace || undefined, text: useText(), ...useWhen() });
  const none = (
    <Empty icon={SearchX} title="No gaps found">
      <p>
        A gap is a write that does not say where its columns come from. A trace may still meet other blind spots, such
        as lineage that is only approximate.
      </p>
    </Empty>
  );
  return (
    <Paged pages={pages} noun="gap" filters={<NamespaceMenu />} empty={none}>
      {(gaps) => (
        <DistinctLabels datasets={gaps.flatMap((gap) => gap.sources)}>
          <Table label="Gaps" columns={["Behind it", "Written dataset", "By", "What is missing"]}>
            {gaps.map((gap) => (
              <GapRow key={JSON.stringify(gap)} gap={gap} most={gaps[0]?.datasetsBehind || 1} />
            ))}
          </Table>
        </DistinctLabels>
      )}
    </Paged>
  );
}

function part(some: number, all: number): string {
  return all ? `${some.toLocaleString("en")} of ${all.toLocaleString("en")}` : "";
}

function NamespaceRow({ coverage }: { coverage: Coverage }) {
  const { namespace, datasets, derivedDatasets, tracedDatasets, derivedFields, tracedFields } = coverage;
  const share = coverage.fieldCoverage;
  return (
    <tr>
      <th scope="row">
        <Link to={{ page: "datasets", namespace }}>{namespace}</Link>
        <small className="below">{count(datasets, "dataset")}</small>
      </th>
      <td className="short">
        {share === null ? (
          <small>{derivedDatasets ? "No columns are known" : "Only origins"}</small>
        ) : (
          <>
            {/* Rounded down, so that 100% means every column. */}
            {Math.floor((tracedFields * 100) / derivedFields)}%
            <Meter share={share} tone={share === 1 ? "good" : "warn"} />
          </>
        )}
      </td>
      <td className="short">{part(tracedFields, derivedFields)}</td>
      <td className="short">{part(coverage.inferredFields, tracedFields)}</td>
      <td className="short">{part(tracedDatasets, derivedDatasets)}</td>
    </tr>
  );
}

function Namespaces() {
  const { namespace } = useView();
  const columns = ["Namespace", "Coverage", "Derived columns traced", "Inferred from SQL", "Derived datasets traced"];
  const wanted = (each: Coverage) => !namespace || each.namespace === namespace;
  return (
    <Loaded answer={useAnswer<{ lineageCoverage: Coverage[] }>(NAMESPACES)}>
      {({ lineageCoverage }) => (
        <Filtered items={lineageCoverage.filter(wanted)} noun="namespaces" textOf={(each) => each.namespace}>
          {(found) => (
            <Table label="Coverage by namespace" columns={columns}>
              {found.map((coverage) => (
                <NamespaceRow key={coverage.namespace} coverage={coverage} />
              ))}
            </Table>
          )}
        </Filtered>
      )}
    </Loaded>
  );
}

export function CoveragePage() {
  return (
    <Page title="Coverage" lead="Where column lineage is missing, and what to mend first." actions={<TimeMenu />}>
      <Section title="Gaps" note="Those with the most behind them first">
        <Gaps />
      </Section>
      <Section title="By namespace">
        <NowOnly>These shares are of the lineage in force now.</NowOnly>
        <Namespaces />
        <p className="muted">
          A column is traced if another column feeds it. One with no source, such as a constant or a generated id,
          lowers the share even where it is no gap.
        </p>
      </Section>
    </Page>
  );
}
