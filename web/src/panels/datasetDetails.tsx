/** What the side panel and the dataset's own page both say about a dataset. */

import { ListFilter } from "lucide-react";
import { type Dataset, GRANT, type Grant, type Named, type Page, TAG, type Tag } from "../api/types";
import { Facts } from "../ui/layout";
import { nameKey } from "../ui/links";
import { Collapsed } from "../ui/lists";
import { Age, Badge, Tags } from "../ui/marks";
import { sentenceCase } from "../ui/words";
import { Link, useView } from "../view/navigation";
import { instant } from "../view/time";

export const DATASET_DETAILS = `id namespace name updatedAt
  type(at: $at) fieldCount(at: $at) description(at: $at) owners(at: $at) dropped(at: $at)
  aliases { namespace name }
  partitions(at: $at, first: 1) { items { name } totalCount }
  source(at: $at) { alias kind attached }
  tags(at: $at) { ${TAG} }
  grants(at: $at) { ${GRANT} }`;

export interface DatasetDetails extends Dataset {
  description: string | null;
  owners: string[];
  dropped: boolean;
  updatedAt: string | null;
  aliases: Named[];
  partitions: Page<{ name: string }>;
  source: { alias: string; kind: string | null; attached: boolean } | null;
  tags: Tag[];
  grants: Grant[];
}

function Aliases({ aliases }: { aliases: Named[] }) {
  return (
    <Collapsed items={aliases}>
      {(alias) => (
        <span key={nameKey(alias)} className="chip">
          <span>
            {alias.name} <small>in {alias.namespace}</small>
          </span>
        </span>
      )}
    </Collapsed>
  );
}

export function DatasetFacts({ dataset }: { dataset: DatasetDetails }) {
  const { namespace, type, owners, aliases, source, tags, dropped, updatedAt, partitions } = dataset;
  // The time of the last event is known only for now.
  const isNow = !instant(useView());
  const [latest] = partitions.items;
  const sourceFact = source && (
    <>
      <Link to={{ page: "sources" }}>{source.alias}</Link>
      {!source.attached && <Badge tone="warn">Detached</Badge>}
    </>
  );
  return (
    <Facts
      facts={[
        ["Namespace", namespace],
        ["Type", type && sentenceCase(type)],
        ["State", dropped && <Badge tone="bad">Dropped</Badge>],
        ["Owners", owners.join(", ")],
        ["Source", sourceFact],
        ["Also known as", aliases.length > 0 && <Aliases aliases={aliases} />],
        ["Partitions", latest && `${partitions.totalCount.toLocaleString("en")}, the latest ${latest.name}`],
        ["Tags", tags.length > 0 && <Tags tags={tags} />],
        ["Updated", isNow && updatedAt && <Age time={updatedAt} />],
      ]}
    />
  );
}

export function RowFilter() {
  return (
    <Badge tone="info" icon={ListFilter} title="The role sees only some rows">
      some rows
    </Badge>
  );
}

export function Capabilities({ grant }: { grant: Grant }) {
  return (
    <span className="chips">
      {grant.capabilities.map((capability) => (
        <Badge key={capability}>{capability}</Badge>
      ))}
      {grant.rowFiltered && <RowFilter />}
    </span>
  );
}
