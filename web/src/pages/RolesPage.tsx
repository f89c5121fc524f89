import { History, ShieldAlert, UserRound } from "lucide-react";
import { useAnswer } from "../api/hooks";
import { DATASET, type Dataset, GRANT, type Grant } from "../api/types";
import { Capabilities } from "../panels/datasetDetails";
import { Filtered, Page, Table } from "../ui/layout";
import { DatasetLink } from "../ui/links";
import { Age } from "../ui/marks";
import { Empty, Loaded } from "../ui/states";
import { Link, traceOfField, useView } from "../view/navigation";
import { TimeMenu } from "../view/TimeMenus";

const ROLES = "query Roles($at: DateTime) { roles(at: $at) { name } }";
const GRANTS = `query RoleGrants($name: String!, $at: DateTime) {
  role(name: $name) { grants(at: $at) { ${GRANT} dataset { ${DATASET} } } }
}`;
const MOST_NAMED = 8;

type DatasetGrant = Grant & { dataset: Dataset };

function Columns({ grant, names, tone }: { grant: DatasetGrant; names: string[]; tone: string }) {
  const { dataset, role, capabilities } = grant;
  if (!capabilities.includes("select")) return <small>No select</small>;
  return (
    <span className="chips">
      {names.slice(0, MOST_NAMED).map((name) => (
        <Link key={name} className="chip" data-tone={tone} to={{ ...traceOfField({ dataset, name }), role: [role] }}>
          {name}
        </Link>
      ))}
      {names.length > MOST_NAMED && <small>and {names.length - MOST_NAMED} more</small>}
    </span>
  );
}

function Grants({ name, at }: { name: string; at?: string }) {
  const answer = useAnswer<{ role: { grants: DatasetGrant[] } | null }>(GRANTS, { name, at });
  const columns = ["Dataset", "May", "Visible columns", "Masked columns", "Since"];
  return (
    <Loaded answer={answer}>
      {({ role }) =>
        role?.grants.length ? (
          <Filtered items={role.grants} noun="datasets" textOf={(grant) => grant.dataset.name}>
            {(grants) => (
              <Table label={`Grants of ${name}`} columns={columns}>
                {grants.map((grant) => (
                  <tr key={grant.dataset.id}>
                    <td>
                      <DatasetLink dataset={grant.dataset} />
                    </td>
                    <td>
                      <Capabilities grant={grant} />
                    </td>
                    <td>
                      <Columns grant={grant} names={grant.visibleFields} tone="good" />
                    </td>
                    <td>
                      <Columns grant={grant} names={grant.maskedFields} tone="warn" />
                    </td>
                    <td className="muted">
                      <Age time={grant.since} />
                    </td>
                  </tr>
                ))}
              </Table>
            )}
          </Filtered>
        ) : (
          <Empty icon={UserRound} title={`${name} holds no grant at this time`} />
        )
      }
    </Loaded>
  );
}

export function RolesPage() {
  const view = useView();
  const at = view.at || undefined;
  const answer = useAnswer<{ roles: { name: string }[] }>(ROLES, { at });
  const chosen = view.role[0] ?? answer.data?.roles[0]?.name;
  const actions = (
    <>
      <TimeMenu only="instants" />
      {chosen && (
        <>
          <Link className="button" to={{ page: "runs", role: [chosen] }}>
            <History />
            Its runs
          </Link>
          <Link className="button" to={{ page: "exposures", role: [chosen], at }}>
            <ShieldAlert />
            Its exposures
          </Link>
        </>
      )}
    </>
  );
  return (
    <Page
      title="Roles"
      lead="Pick a role to see what it can read. Columns not listed are hidden from it."
      actions={actions}
    >
      <Loaded answer={answer}>
        {({ roles }) =>
          chosen ? (
            <>
              <nav className="tabs" aria-label="Roles">
                {roles.map(({ name }) => (
                  <Link key={name} to={{ ...view, role: [name] }} aria-current={name === chosen || undefined}>
                    {name}
                  </Link>
                ))}
              </nav>
              <Grants key={chosen} name={chosen} at={at} />
            </>
          ) : (
            <Empty icon={UserRound} title="No roles">
              <p>Roles come from the role tags on datasets. None holds a grant at this time.</p>
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
