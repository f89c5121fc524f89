import { Grid3x3, Waypoints } from "lucide-react";
import { useAnswer } from "../api/hooks";
import { type Dataset, nameRef, TAG, type Tag, type Visibility } from "../api/types";
import type { Scene } from "../canvas/scene";
import { Filtered, Section } from "../ui/layout";
import { Tags, VisibilityMark } from "../ui/marks";
import { Loaded } from "../ui/states";
import { count } from "../ui/words";
import { Link, pageOfDataset, traceOfDataset, traceOfField, useView } from "../view/navigation";
import { instant } from "../view/time";
import { DatasetHealth } from "./DatasetHealth";
import { Capabilities, DATASET_DETAILS, type DatasetDetails, DatasetFacts } from "./datasetDetails";
import { EdgesOfNode } from "./EdgeList";
import { Panel } from "./Panel";

const QUERY = `query DatasetPanel(
  $namespace: String!, $name: String!, $at: DateTime, $roles: [String!]!, $asRole: Boolean!
) {
  dataset(namespace: $namespace, name: $name) {
    ${DATASET_DETAILS}
    fields(at: $at) {
      id name type description
      tags(at: $at) { ${TAG} }
      visibility(roles: $roles, at: $at) @include(if: $asRole)
    }
  }
}`;

interface Column {
  id: string;
  name: string;
  type: string | null;
  description: string | null;
  tags: Tag[];
  visibility?: Visibility;
}

type Details = DatasetDetails & { fields: Column[] };

function Schema({ dataset }: { dataset: Details }) {
  return (
    <Section title="Schema" note={dataset.fields.length ? "Pick a column to trace it" : "No columns are known"}>
      <Filtered items={dataset.fields} noun="columns" textOf={(field) => field.name}>
        {(fields) => (
          <ul className="list">
            {fields.map(({ id, name, type, description, tags, visibility }) => (
              <li key={id} title={description ?? undefined}>
                <Link to={traceOfField({ dataset, name })}>{name}</Link>
                <Tags tags={tags} />
                <span className="row-type">{type}</span>
                {visibility && <VisibilityMark visibility={visibility} />}
              </li>
            ))}
          </ul>
        )}
      </Filtered>
    </Section>
  );
}

function Grants({ dataset }: { dataset: Details }) {
  return (
    <Section title="Grants" note={dataset.grants.length ? count(dataset.grants.length, "role") : "None is known"}>
      <ul className="list">
        {dataset.grants.map((grant) => (
          <li key={grant.role}>
            <Link to={{ page: "roles", role: [grant.role] }}>{grant.role}</Link>
            <span className="spacer" />
            <Capabilities grant={grant} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function DatasetPanel({ scene, dataset }: { scene: Scene; dataset: Dataset }) {
  const view = useView();
  const variables = { ...nameRef(dataset), at: instant(view), roles: view.role, asRole: view.role.length > 0 };
  const answer = useAnswer<{ dataset: Details | null }>(QUERY, variables);
  return (
    <Panel kind="Dataset" title={dataset.name}>
      <Loaded answer={answer}>
        {({ dataset: details }) =>
          details && (
            <>
              {details.description && <p>{details.description}</p>}
              <DatasetFacts dataset={details} />
              <div className="actions">
                <Link className="button" to={traceOfDataset(dataset)}>
                  <Waypoints />
                  Trace the dataset
                </Link>
                <Link className="button" to={pageOfDataset(dataset)}>
                  <Grid3x3 />
                  Role matrix
                </Link>
              </div>
              <DatasetHealth dataset={dataset} />
              <Schema dataset={details} />
              <Grants dataset={details} />
              <EdgesOfNode scene={scene} id={dataset.id} />
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
