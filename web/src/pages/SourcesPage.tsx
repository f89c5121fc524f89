import { Database, Plug, Unplug } from "lucide-react";
import { useAnswer } from "../api/hooks";
import type { Named } from "../api/types";
import { Page, Table } from "../ui/layout";
import { DatasetChips } from "../ui/links";
import { Badge, DatasetIcon } from "../ui/marks";
import { Empty, Loaded } from "../ui/states";
import { sentenceCase } from "../ui/words";
import { Link, useView } from "../view/navigation";
import { TimeMenu } from "../view/TimeMenus";

const QUERY = `query Sources($at: DateTime) {
  sources(at: $at) { namespace alias uri kind attached datasets { namespace name } }
}`;
const MOST_NAMED = 8;

interface Source {
  namespace: string;
  alias: string;
  uri: string | null;
  kind: string | null;
  attached: boolean;
  datasets: Named[];
}

function SourceRow({ source: { namespace, alias, uri, kind, attached, datasets } }: { source: Source }) {
  return (
    <tr>
      <th scope="row">
        <span className="with-icon">
          <DatasetIcon dataset={{ namespace, name: alias, type: "SOURCE" }} />
          {alias}
        </span>
      </th>
      <td>
        <Badge tone={attached ? "good" : "warn"} icon={attached ? Plug : Unplug}>
          {attached ? "Attached" : "Detached"}
        </Badge>
      </td>
      <td>{kind && sentenceCase(kind)}</td>
      <td className="type">{uri ?? namespace}</td>
      <td>
        <DatasetChips datasets={datasets.slice(0, MOST_NAMED)} />
        {datasets.length > MOST_NAMED && (
          <Link className="link below" to={{ page: "datasets", namespace }}>
            All its datasets
          </Link>
        )}
      </td>
    </tr>
  );
}

export function SourcesPage() {
  const answer = useAnswer<{ sources: Source[] }>(QUERY, { at: useView().at || undefined });
  return (
    <Page
      title="Sources"
      lead="The databases and stores that have been attached."
      actions={<TimeMenu only="instants" />}
    >
      <Loaded answer={answer}>
        {({ sources }) =>
          sources.length ? (
            <Table label="Sources" columns={["Source", "State", "Kind", "Address", "Datasets"]}>
              {sources.map((source) => (
                <SourceRow key={JSON.stringify([source.namespace, source.alias])} source={source} />
              ))}
            </Table>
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
