import { Download, History, SearchX, Waypoints } from "lucide-react";
import { useAnswer } from "../api/hooks";
import { type Access, GRANT, type Grant, TAG, type Tag, type Visibility } from "../api/types";
import { downloadCsv } from "../export/files";
import { Capabilities, DATASET_DETAILS, type DatasetDetails, DatasetFacts } from "../panels/datasetDetails";
import { Filtered, Page, Section, Table } from "../ui/layout";
import { DatasetIcon, SignBadge, Tags, VISIBILITY } from "../ui/marks";
import { Empty, Loaded } from "../ui/states";
import { Link, traceOfDataset, traceOfField, useView } from "../view/navigation";
import { TimeMenu } from "../view/TimeMenus";
import { GrantHistory } from "./GrantHistory";

const QUERY = `query DatasetPage($namespace: String!, $name: String!, $at: DateTime) {
  dataset(namespace: $namespace, name: $name) {
    ${DATASET_DETAILS}
    grantHistory { ${GRANT} }
    fields(at: $at) {
      id name type description
      tags(at: $at, inherited: true) { ${TAG} }
      access(at: $at) { role visibility rowFiltered }
      withoutRoles: visibility(roles: [], at: $at)
    }
  }
}`;

interface Column {
  id: string;
  name: string;
  type: string | null;
  description: string | null;
  tags: Tag[];
  access: Access[];
  withoutRoles: Visibility;
}

type Details = DatasetDetails & { grantHistory: Grant[]; fields: Column[] };

function visibilityFor({ role }: Grant, column: Column): Visibility {
  return column.access.find((access) => access.role === role)?.visibility ?? column.withoutRoles;
}

function Matrix({ dataset }: { dataset: Details }) {
  const { grants, fields } = dataset;
  return (
    <Filtered items={fields} noun="columns" textOf={(field) => field.name}>
      {(columns) => (
        <Table label="Role matrix" columns={["Column", "Type", "Tags", ...grants.map((grant) => grant.role)]}>
          {grants.length > 0 && (
            <tr className="subheader">
              <th scope="row" colSpan={3}>
                On the dataset
              </th>
              {grants.map((grant) => (
                <td key={grant.role}>
                  <Capabilities grant={grant} />
                </td>
              ))}
            </tr>
          )}
          {columns.map((column) => (
            <tr key={column.id}>
              <th scope="row">
                <Link to={traceOfField({ dataset, name: column.name })}>{column.name}</Link>
                {column.description && <small className="below">{column.description}</small>}
              </th>
              <td className="type">{column.type}</td>
              <td>
                <span className="chips">
                  <Tags tags={column.tags} />
                </span>
              </td>
              {grants.map((grant) => (
                <td key={grant.role}>
                  <SignBadge sign={VISIBILITY[visibilityFor(grant, column)]} />
                </td>
              ))}
            </tr>
          ))}
        </Table>
      )}
    </Filtered>
  );
}

function saveMatrix({ name, fields, grants }: Details) {
  const rows = fields.map((column) => [column.name, ...grants.map((grant) => visibilityFor(grant, column))]);
  downloadCsv(`${name} roles`, [["column", ...grants.map((grant) => grant.role)], ...rows]);
}

function Content({ dataset }: { dataset: Details }) {
  const { name, namespace, description, grants, grantHistory } = dataset;
  const ungranted = grantHistory.length ? "No role holds a grant at this time" : "No grant was ever reported for it";
  const actions = (
    <>
      <TimeMenu only="instants" />
      {grants.length > 0 && (
        <button type="button" className="button" onClick={() => saveMatrix(dataset)}>
          <Download />
          CSV
        </button>
      )}
      <Link className="button" to={{ page: "runs", namespace, dataset: name }}>
        <History />
        Runs
      </Link>
      <Link className="button primary" to={traceOfDataset(dataset)}>
        <Waypoints />
        Trace
      </Link>
    </>
  );
  return (
    <Page title={name} icon={<DatasetIcon dataset={dataset} />} lead={description} actions={actions}>
      <DatasetFacts dataset={dataset} />
      <Section title="Who can read each column" note={!grants.length && ungranted}>
        <Matrix dataset={dataset} />
      </Section>
      {grantHistory.length > 0 && (
        <Section title="History of its grants" note="Pick a time to see the matrix as it was">
          <GrantHistory history={grantHistory} />
        </Section>
      )}
    </Page>
  );
}

export function DatasetPage() {
  const { namespace, dataset: name, at } = useView();
  const answer = useAnswer<{ dataset: Details | null }>(QUERY, { namespace, name, at: at || undefined });
  const missing = (
    <Empty icon={SearchX} title="No such dataset">
      <p>
        No event has named {name} in {namespace}.
      </p>
    </Empty>
  );
  return <Loaded answer={answer}>{({ dataset }) => (dataset ? <Content dataset={dataset} /> : missing)}</Loaded>;
}
