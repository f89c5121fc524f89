import { Table2 } from "lucide-react";
import { usePages } from "../api/hooks";
import type { Dataset } from "../api/types";
import { Page, Table } from "../ui/layout";
import { DatasetLink, Name } from "../ui/links";
import { ActiveFilter, Paged, useText } from "../ui/lists";
import { Age, Badge } from "../ui/marks";
import { Empty } from "../ui/states";
import { Link, traceOfDataset, useView } from "../view/navigation";
import { TimeMenu } from "../view/TimeMenus";
import { instant } from "../view/time";
import { NamespaceMenu } from "./NamespaceMenu";

const PAGE = `items { id namespace name type(at: $at) fieldCount(at: $at) owners(at: $at) dropped(at: $at) updatedAt }
  next totalCount`;

const ALL = `query Datasets($namespace: String, $text: String, $at: DateTime, $after: String) {
  page: datasets(namespace: $namespace, text: $text, at: $at, after: $after) { ${PAGE} }
}`;

const OF_SOURCE = `query SourceDatasets(
  $namespace: String!, $source: String!, $text: String, $at: DateTime, $after: String
) {
  owner: source(namespace: $namespace, alias: $source, at: $at) {
    page: datasetPage(text: $text, after: $after) { ${PAGE} }
  }
}`;

type Item = Dataset & { owners: string[]; dropped: boolean; updatedAt: string };

export function DatasetsPage() {
  const view = useView();
  const { namespace, source } = view;
  const shared = { text: useText(), at: instant(view) };
  const pages = usePages<Item>(
    source ? OF_SOURCE : ALL,
    source ? { namespace, source, ...shared } : { namespace: namespace || undefined, ...shared },
  );
  // The time of the last event is known only for now.
  const updated = shared.at ? [] : ["Updated"];
  return (
    <Page
      title="Datasets"
      lead="Every table, view, file and stream that an event has named."
      actions={<TimeMenu only="instants" />}
    >
      <Paged
        pages={pages}
        noun="dataset"
        filters={source ? <ActiveFilter label={`Source ${source}`} without={{ source: "" }} /> : <NamespaceMenu />}
        empty={<Empty icon={Table2} title="No datasets here" />}
      >
        {(datasets) => (
          <Table label="Datasets" columns={["Dataset", "Namespace", "Columns", "Owners", ...updated, "Lineage"]}>
            {datasets.map((dataset) => (
              <tr key={dataset.id}>
                <td>
                  <DatasetLink dataset={dataset} /> {dataset.dropped && <Badge tone="bad">Dropped</Badge>}
                </td>
                <td className="muted">
                  <Name name={dataset.namespace} />
                </td>
                <td className="short">{dataset.fieldCount}</td>
                <td>{dataset.owners.join(", ")}</td>
                {!shared.at && (
                  <td className="muted">
                    <Age time={dataset.updatedAt} />
                  </td>
                )}
                <td className="short">
                  <Link className="link" to={traceOfDataset(dataset)} aria-label={`Trace ${dataset.name}`}>
                    Trace
                  </Link>
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Paged>
    </Page>
  );
}
