/** What the side panel and the dataset's own page both say about a dataset. */

import { ListFilter } from "lucide-react";
import { DATASET, type Dataset, GRANT, type Grant, type Named, TAG, type Tag } from "../api/types";
import { Facts } from "../ui/layout";
import { Age, Badge, Tags } from "../ui/marks";
import { sentenceCase } from "../ui/words";
import { Link } from "../view/navigation";

export const DATASET_DETAILS = `${DATASET} description owners dropped updatedAt
  aliases { namespace name }
  source { alias kind attached }
  tags(at: $at) { ${TAG} }
  grants(at: $at) { ${GRANT} }`;

export interface DatasetDetails extends Dataset {
  description: string | null;
  owners: string[];
  dropped: boolean;
  updatedAt: string | null;
  aliases: Named[];
  source: { alias: string; kind: string | null; attached: boolean } | null;
  tags: Tag[];
  grants: Grant[];
}

export function DatasetFacts({ dataset }: { dataset: DatasetDetails }) {
  const { namespace, name, type, owners, source, tags, dropped, updatedAt } = dataset;
  const aliases = dataset.aliases.filter((alias) => alias.name !== name || alias.namespace !== namespace);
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
        ["Also known as", aliases.map((alias) => `${alias.name} in ${alias.namespace}`).join("\n")],
        ["Tags", tags.length > 0 && <Tags tags={tags} />],
        ["Updated", updatedAt && <Age time={updatedAt} />],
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
