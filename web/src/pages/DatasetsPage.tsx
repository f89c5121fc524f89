import { Table2 } from "lucide-react";
import { usePages } from "../api/hooks";
import { DATASET, type Dataset } from "../api/types";
import { Page, Table } from "../ui/layout";
import { DatasetLink } from "../ui/links";
import { Age, Badge } from "../ui/marks";
import { Empty, Paged } from "../ui/states";
import { Link, traceOfDataset, useView } from "../view/navigation";
import { NamespaceMenu } from "./NamespaceMenu";

const QUERY = `query Datasets($namespace: String, $after: String) {
  page: datasets(namespace: $namespace, after: $after) { items { ${DATASET} owners dropped updatedAt } next }
}`;

type Item = Dataset & { owners: string[]; dropped: boolean; updatedAt: string | null };

export function DatasetsPage() {
  const pages = usePages<Item>(QUERY, { namespace: useView().namespace || undefined });
  return (
    <Page
      title="Datasets"
      lead="Every table, view, file and stream that an event has named."
      actions={<NamespaceMenu />}
    >
      <Paged pages={pages} empty={<Empty icon={Table2} title="No datasets here" />}>
        {(datasets) => (
          <Table label="Datasets" columns={["Dataset", "Namespace", "Columns", "Owners", "Updated", "Lineage"]}>
            {datasets.map((dataset) => (
              <tr key={dataset.id}>
                <td>
                  <DatasetLink dataset={dataset} /> {dataset.dropped && <Badge tone="bad">Dropped</Badge>}
                </td>
                <td className="muted">{dataset.namespace}</td>
                <td>{dataset.fieldCount}</td>
                <td>{dataset.owners.join(", ")}</td>
                <td className="muted">{dataset.updatedAt && <Age time={dataset.updatedAt} />}</td>
                <td>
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
