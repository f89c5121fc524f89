import { usePages } from "../../api/hooks";
import { type Named, nameRef } from "../../api/types";
import { Section, Table } from "../../ui/layout";
import { Paged, useText } from "../../ui/lists";
import { Age } from "../../ui/marks";
import { useView } from "../../view/navigation";
import { instant } from "../../view/time";

const QUERY = `query Partitions($namespace: String!, $name: String!, $text: String, $at: DateTime, $after: String) {
  owner: dataset(namespace: $namespace, name: $name) {
    page: partitions(text: $text, at: $at, first: 10, after: $after) {
      items { name lastWrittenAt lastReadAt }
      next totalCount
    }
  }
}`;

interface Partition {
  name: string;
  lastWrittenAt: string | null;
  lastReadAt: string | null;
}

export function Partitions({ dataset }: { dataset: Named }) {
  const text = useText();
  const pages = usePages<Partition>(QUERY, { ...nameRef(dataset), text, at: instant(useView()) });
  return (
    <Section title="Partitions" note="The latest first">
      <Paged pages={pages} noun="partition" empty={null}>
        {(partitions) => (
          <Table label="Partitions" columns={["Partition", "Last written", "Last read"]}>
            {partitions.map(({ name, lastWrittenAt, lastReadAt }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td className="muted">{lastWrittenAt && <Age time={lastWrittenAt} />}</td>
                <td className="muted">{lastReadAt && <Age time={lastReadAt} />}</td>
              </tr>
            ))}
          </Table>
        )}
      </Paged>
    </Section>
  );
}
