import { useAnswer } from "../api/hooks";
import { type Access, fieldRef, TAG, type Tag, type Visibility } from "../api/types";
import type { Scene } from "../canvas/scene";
import type { TraceNode } from "../trace/model";
import { Facts, Section } from "../ui/layout";
import { Age, Badge, SignBadge, VISIBILITY } from "../ui/marks";
import { Loaded } from "../ui/states";
import { isAfter } from "../view/instants";
import { Link, pageOfDataset, useView } from "../view/navigation";
import { instant } from "../view/time";
import { PropertyEditor, TagEditor } from "./Annotations";
import { CausesLink } from "./DatasetHealth";
import { RowFilter } from "./datasetDetails";
import { EdgesOfNode } from "./EdgeList";
import { Panel } from "./Panel";

const QUERY = `query ColumnPanel($namespace: String!, $dataset: String!, $field: String!, $at: DateTime) {
  field(namespace: $namespace, dataset: $dataset, field: $field) {
    type(at: $at) description(at: $at) firstSeen lastSeen properties(at: $at)
    tags(at: $at, inherited: true) { ${TAG} }
    access(at: $at) { role visibility rowFiltered }
    withoutRoles: visibility(roles: [], at: $at)
  }
}`;

interface Details {
  type: string | null;
  description: string | null;
  firstSeen: string;
  lastSeen: string;
  properties: Record<string, unknown>;
  tags: Tag[];
  access: Access[];
  withoutRoles: Visibility;
}

function Readers({ field: { access, withoutRoles } }: { field: Details }) {
  const nobody = withoutRoles === "UNKNOWN" ? "Unknown: no grant was ever reported for this dataset." : "No role can.";
  return (
    <Section title="Who can read it">
      {!access.length && <p className="muted">{nobody}</p>}
      <ul className="list">
        {access.map(({ role, visibility, rowFiltered }) => (
          <li key={role}>
            <Link to={{ page: "roles", role: [role] }}>{role}</Link>
            <span className="spacer" />
            {rowFiltered && <RowFilter />}
            <SignBadge sign={VISIBILITY[visibility]} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function stateOf({ dataset, column }: TraceNode, isYetToCome: boolean) {
  if (isYetToCome) return <Badge>Not seen yet at this time</Badge>;
  if (dataset.dropped) return <Badge tone="bad">Its dataset is dropped</Badge>;
  return column?.removed && <Badge tone="bad">Removed from the schema</Badge>;
}

export function ColumnPanel({ scene, node, name }: { scene: Scene; node: TraceNode; name: string }) {
  const { dataset } = node;
  const ref = fieldRef({ dataset, name });
  const at = instant(useView());
  const answer = useAnswer<{ field: Details | null }>(QUERY, { ...ref, at });
  // These two are of all time. One that lies after the instant on screen was not known then.
  const seen = (time: string) => !isAfter(time, at) && <Age time={time} />;
  return (
    <Panel kind="Column" title={scene.labels.node(node)}>
      <Loaded answer={answer}>
        {({ field }) =>
          field && (
            <>
              {field.description && <p>{field.description}</p>}
              <Facts
                facts={[
                  [
                    "Dataset",
                    <Link key="dataset" to={pageOfDataset(dataset)}>
                      {dataset.name}
                    </Link>,
                  ],
                  ["Namespace", dataset.namespace],
                  ["State", stateOf(node, isAfter(field.firstSeen, at))],
                  ["Type", field.type && <code>{field.type}</code>],
                  ["First seen", seen(field.firstSeen)],
                  ["Last seen", seen(field.lastSeen)],
                ]}
              />
              <div className="actions">
                <CausesLink dataset={dataset} field={name} />
              </div>
              <Readers field={field} />
              <TagEditor field={ref} tags={field.tags} />
              <PropertyEditor field={ref} properties={field.properties} />
              <EdgesOfNode scene={scene} id={node.id} />
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
