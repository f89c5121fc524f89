import { Download } from "lucide-react";
import { useAnswer } from "../../api/hooks";
import { nameRef, TAG, type Tag, type Visibility } from "../../api/types";
import { downloadCsv } from "../../export/files";
import { Capabilities, type DatasetDetails } from "../../panels/datasetDetails";
import { Filtered, Section, Table } from "../../ui/layout";
import { SignBadge, Tags, VISIBILITY } from "../../ui/marks";
import { Loaded } from "../../ui/states";
import { count } from "../../ui/words";
import { Link, traceOfField, useView } from "../../view/navigation";
import { instant } from "../../view/time";

const QUERY = `query Matrix($namespace: String!, $name: String!, $at: DateTime) {
  accessMatrix(namespace: $namespace, dataset: $name, at: $at) {
    roles
    rows { field { id name type description tags(at: $at, inherited: true) { ${TAG} } } visibility }
  }
}`;

interface Row {
  field: { id: string; name: string; type: string | null; description: string | null; tags: Tag[] };
  visibility: Visibility[];
}

interface AccessMatrix {
  roles: string[];
  rows: Row[];
}

function grantOf({ grants }: DatasetDetails, role: string) {
  return grants.find((grant) => grant.role === role);
}

/** A line for each column and role, so that each says its instant and its row filter. */
function save(dataset: DatasetDetails, { roles, rows }: AccessMatrix, at: string) {
  const { namespace, name } = dataset;
  const lines = rows.flatMap(({ field, visibility }) =>
    roles.map((role, place) => {
      const rowFiltered = String(grantOf(dataset, role)?.rowFiltered ?? false);
      return [at, namespace, name, field.name, role, visibility[place] ?? "", rowFiltered];
    }),
  );
  const header = ["as_of", "namespace", "dataset", "column", "role", "visibility", "row_filtered"];
  downloadCsv(`${name} roles ${at}`, [header, ...lines]);
}

function ColumnRow({
  dataset,
  roles,
  row: { field, visibility },
}: {
  dataset: DatasetDetails;
  roles: string[];
  row: Row;
}) {
  return (
    <tr>
      <th scope="row">
        <Link to={traceOfField({ dataset, name: field.name })}>{field.name}</Link>
        {field.description && <small className="below">{field.description}</small>}
      </th>
      <td className="type">{field.type}</td>
      <td>
        <span className="chips">
          <Tags tags={field.tags} />
        </span>
      </td>
      {roles.map((role, place) => (
        <td key={role} className="short">
          <SignBadge sign={VISIBILITY[visibility[place] ?? "UNKNOWN"]} />
        </td>
      ))}
    </tr>
  );
}

function Grid({ dataset, matrix: { roles, rows } }: { dataset: DatasetDetails; matrix: AccessMatrix }) {
  if (!rows.length && !roles.length) return <p className="muted">No columns are known.</p>;
  return (
    <Filtered items={rows} noun="columns" textOf={(row) => row.field.name}>
      {(found) => (
        <Table label="Role matrix" columns={["Column", "Type", "Tags", ...roles]} sticky>
          {roles.length > 0 && (
            <tr className="subheader">
              <th scope="row">On the dataset</th>
              <td colSpan={2} />
              {roles.map((role) => {
                const grant = grantOf(dataset, role);
                return <td key={role}>{grant && <Capabilities grant={grant} />}</td>;
              })}
            </tr>
          )}
          {found.map((row) => (
            <ColumnRow key={row.field.id} dataset={dataset} roles={roles} row={row} />
          ))}
        </Table>
      )}
    </Filtered>
  );
}

export function Matrix({ dataset }: { dataset: DatasetDetails }) {
  const at = instant(useView());
  const answer = useAnswer<{ accessMatrix: AccessMatrix }>(QUERY, { ...nameRef(dataset), at });
  const matrix = answer.data?.accessMatrix;
  const granted = dataset.grants.length > 0;
  const note = granted ? (
    <button
      type="button"
      className="button"
      disabled={!matrix}
      onClick={() => matrix && save(dataset, matrix, at ?? new Date(answer.dataUpdatedAt).toISOString())}
    >
      <Download />
      CSV
    </button>
  ) : (
    `${count(dataset.fieldCount, "column")}. No grant on it is known at this time.`
  );
  return (
    <Section title={granted ? "Who can read each column" : "Columns"} note={note}>
      <Loaded answer={answer}>{({ accessMatrix }) => <Grid dataset={dataset} matrix={accessMatrix} />}</Loaded>
    </Section>
  );
}
