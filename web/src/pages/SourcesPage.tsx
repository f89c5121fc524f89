import { Database, Plug, Unplug } from "lucide-react";
import { useAnswer } from "../api/hooks";
import type { Page as Listing, Named } from "../api/types";
import { Filtered, Page, Table } from "../ui/layout";
import { DatasetChips, DistinctLabels } from "../ui/links";
import { Badge, DatasetIcon } from "../ui/marks";
import { Empty, Loaded } from "../ui/states";
import { count, sentenceCase } from "../ui/words";
import { Link, useView } from "../view/navigation";
import { TimeMenu } from "../view/TimeMenus";
import { instant } from "../view/time";

const QUERY = `query Sources($at: DateTime) {
  sources(at: $at) {
    namespace alias uri kind attached
    datasetPage(first: 6) { items { namespace name dropped } totalCount }
  }
}`;

interface Source {
  namespace: string;
  alias: string;
  uri: string | null;
  kind: string | null;
  attached: boolean;
  datasetPage: Listing<Named & { dropped: boolean }>;
}

function SourceRow({ source: { namespace, alias, uri, kind, attached, datasetPage } }: { source: Source }) {
  const { items, totalCount } = datasetPage;
  return (
    <tr>
      <th scope="row">
        <span className="with-icon">
          <DatasetIcon dataset={{ namespace, name: alias, type: "SOURCE" }} />
          {alias}
        </span>
      </th>
      <td className="short">
        <Badge tone={attached ? "good" : "warn"} icon={attached ? Plug : Unplug}>
          {attached ? "Attached" : "Detached"}
        </Badge>
      </td>
      <td>{kind && sentenceCase(kind)}</td>
      <td className="type">{uri ?? namespace}</td>
      <td>
        <DatasetChips datasets={items} />
        {totalCount > items.length && (
          <Link className="link below" to={{ page: "datasets", namespace, source: alias }}>
            All its {count(totalCount, "dataset")}
          </Link>
        )}
      </td>
    </tr>
  );
}

function SourceList({ sources }: { sources: Source[] }) {
  return (
    <DistinctLabels datasets={sources.flatMap((source) => source.datasetPage.items)}>
      <p className="total muted">{count(sources.length, "source")}</p>
      <Filtered
        items={sources}
        noun="sources"
        textOf={({ alias, namespace, uri }) => [alias, namespace, uri].join(" ")}
      >
        {(found) => (
          <Table label="Sources" columns={["Source", "State", "Kind", "Address", "Datasets"]}>
            {found.map((source) => (
              <SourceRow key={JSON.stringify([source.namespace, source.alias])} source={source} />
            ))}
          </Table>
        )}
      </Filtered>
    </DistinctLabels>
  );
}

export function SourcesPage() {
  const answer = useAnswer<{ sources: Source[] }>(QUERY, { at: instant(useView()) });
  return (
    <Page
      title="Sources"
      lead="The databases and stores that have been attached."
      actions={<TimeMenu only="instants" />}
    >
      <Loaded answer={answer}>
        {({ sources }) =>
          sources.length ? (
            <SourceList sources={sources} />
          ) : (
            <Empty icon={Database} title="No sources">
              <p>A source appears when a producer reports attaching it.</p>
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
