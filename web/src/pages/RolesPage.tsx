import { History, ShieldAlert, UserRound, UserRoundX } from "lucide-react";
import { usePages } from "../api/hooks";
import { GRANT, GRANT_ACCESS, type Grant, type GrantAccess, type Named, type Visibility } from "../api/types";
import { Capabilities } from "../panels/datasetDetails";
import { Filtered, Page, Table } from "../ui/layout";
import { DatasetLink } from "../ui/links";
import { Collapsed, Paged, useText } from "../ui/lists";
import { Age, Badge, VISIBILITY } from "../ui/marks";
import { Empty, Loaded } from "../ui/states";
import { Link, traceOfField, useView } from "../view/navigation";
import { type Role, useRoles } from "../view/RoleMenu";
import { TimeMenu } from "../view/TimeMenus";
import { instant } from "../view/time";

const GRANTS = `query RoleGrants($name: String!, $text: String, $at: DateTime, $after: String) {
  owner: role(name: $name) {
    page: grantPage(at: $at, text: $text, first: 50, after: $after) {
      items { ${GRANT} dataset { id namespace name type } ${GRANT_ACCESS} }
      next totalCount
    }
  }
}`;

interface Item extends Grant, GrantAccess {
  dataset: Named & { id: string; type: string | null };
}

const SHOWN: Visibility[] = ["VISIBLE", "MASKED", "PARTIAL", "HIDDEN"];

function Columns({ grant: { dataset, role, access }, visibility }: { grant: Item; visibility: Visibility }) {
  const { tone } = VISIBILITY[visibility];
  return (
    <Collapsed items={access.filter((each) => each.visibility === visibility).map(({ field }) => field.name)}>
      {(name) => (
        <Link key={name} className="chip" data-tone={tone} to={{ ...traceOfField({ dataset, name }), role: [role] }}>
          {name}
        </Link>
      )}
    </Collapsed>
  );
}

function Grants({ name }: { name: string }) {
  const pages = usePages<Item>(GRANTS, { name, text: useText(), at: instant(useView()) });
  const columns = ["Dataset", "May", ...SHOWN.map((visibility) => VISIBILITY[visibility].label), "Since"];
  return (
    <Paged
      pages={pages}
      noun="dataset"
      empty={<Empty icon={UserRound} title={`${name} holds no grant at this time`} />}
    >
      {(grants) => (
        <Table label={`Grants of ${name}`} columns={columns}>
          {grants.map((grant) => (
            <tr key={grant.dataset.id}>
              <td>
                <DatasetLink dataset={grant.dataset} whole />
              </td>
              <td>
                <Capabilities grant={grant} />
              </td>
              {SHOWN.map((visibility) => (
                <td key={visibility}>
                  <Columns grant={grant} visibility={visibility} />
                </td>
              ))}
              <td className="muted">
                <Age time={grant.since} />
              </td>
            </tr>
          ))}
        </Table>
      )}
    </Paged>
  );
}

function RoleTabs({ roles, chosen }: { roles: Role[]; chosen: string }) {
  return (
    <Filtered items={roles} noun="roles" textOf={(role) => role.name}>
      {(found) => (
        <nav className="tabs" aria-label="Roles">
          {found.map(({ name, revoked }) => (
            <Link key={name} to={{ page: "roles", role: [name] }} aria-current={name === chosen || undefined}>
              {name} {revoked && <Badge>revoked</Badge>}
            </Link>
          ))}
        </nav>
      )}
    </Filtered>
  );
}

export function RolesPage() {
  const answer = useRoles();
  const roles = answer.data?.roles ?? [];
  const chosen = useView().role[0] ?? (roles.find((role) => !role.revoked) ?? roles[0])?.name;
  const actions = (
    <>
      <TimeMenu only="instants" />
      {chosen && (
        <>
          <Link className="button" to={{ page: "runs", role: [chosen] }}>
            <History />
            Its runs
          </Link>
          <Link className="button" to={{ page: "exposures", role: [chosen] }}>
            <ShieldAlert />
            Its exposures
          </Link>
        </>
      )}
    </>
  );
  function body() {
    if (!chosen) {
      return (
        <Empty icon={UserRound} title="No roles">
          <p>Roles come from the role tags on datasets. None had been named by this time.</p>
        </Empty>
      );
    }
    return (
      <>
        <RoleTabs roles={roles} chosen={chosen} />
        {roles.some((role) => role.name === chosen) ? (
          <Grants key={chosen} name={chosen} />
        ) : (
          <div role="alert">
            <Empty icon={UserRoundX} title="No such role">
              <p>No grant had named {chosen} by this time. Letter case counts.</p>
            </Empty>
          </div>
        )}
      </>
    );
  }
  return (
    <Page title="Roles" lead="Pick a role to see what it can read of each dataset." actions={actions}>
      <Loaded answer={answer}>{body}</Loaded>
    </Page>
  );
}
