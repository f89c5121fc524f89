import { ShieldCheck, ShieldQuestion, Waypoints } from "lucide-react";
import { useFirstPage, usePages } from "../api/hooks";
import { BLIND_SPOT, type BlindSpot, type ExposureKind, FIELD_NAME, type FieldName } from "../api/types";
import { BlindSpots } from "../ui/BlindSpots";
import { Page, Section, Table } from "../ui/layout";
import { ColumnLink } from "../ui/links";
import { Badge } from "../ui/marks";
import { Empty, Paged } from "../ui/states";
import { count } from "../ui/words";
import { Link, useView } from "../view/navigation";
import { RoleMenu } from "../view/RoleMenu";
import { TimeMenu } from "../view/TimeMenus";
import type { View } from "../view/view";

const QUERY = `query Exposures($role: String, $at: DateTime, $after: String) {
  page: exposures(role: $role, at: $at, after: $after) {
    items { role kind certain restricted { ${FIELD_NAME} } exposed { ${FIELD_NAME} } path { direct } }
    next
    complete
    blindSpots { ${BLIND_SPOT} }
  }
}`;

const KINDS: Record<ExposureKind, string> = {
  DOWNSTREAM: "Downstream",
  SAME_ORIGIN: "Same origin",
  NO_GRANT: "No grant",
};

interface Audit {
  complete: boolean;
  blindSpots: BlindSpot[];
}

interface Exposure {
  role: string;
  restricted: FieldName;
  exposed: FieldName;
}

export function pathOfExposure({ role, restricted, exposed }: Exposure, at = ""): Partial<View> {
  const { namespace, name: dataset } = restricted.dataset;
  return { namespace, dataset, field: restricted.name, exposed: exposed.id, role: [role], at };
}

function ColumnCell({ field }: { field: FieldName }) {
  return (
    <td>
      <ColumnLink field={field} />
      <small className="below">{field.dataset.name}</small>
    </td>
  );
}

/** Without a blind spot, only a graph that is behind makes an audit incomplete. */
function doubtOf({ blindSpots }: Audit): string {
  const cause = blindSpots.length ? count(blindSpots.length, "blind spot") : "Events that are not in the graph yet";
  return `${cause} may hide exposures.`;
}

function NoneFound({ audit, role = "a role" }: { audit: Audit; role?: string }) {
  return audit.complete ? (
    <Empty icon={ShieldCheck} title="No exposures">
      <p>Nothing that is kept from {role} can be read by it somewhere else.</p>
    </Empty>
  ) : (
    <Empty icon={ShieldQuestion} title="None found, but the audit is incomplete" />
  );
}

export function ExposuresPage() {
  const { role, at } = useView();
  type Item = Exposure & { kind: ExposureKind; certain: boolean; path: unknown[] };
  const variables = { role: role[0], at: at || undefined };
  const pages = usePages<Item>(QUERY, variables);
  const audit = useFirstPage<Audit>(QUERY, variables);
  return (
    <Page
      title="Exposures"
      lead="Places where a role can read data that is kept from it elsewhere."
      actions={[<RoleMenu key="role" />, <TimeMenu key="time" only="instants" />]}
    >
      {audit && !audit.complete && (
        <p className="notice" data-tone="warn">
          <ShieldQuestion />
          {doubtOf(audit)}
        </p>
      )}
      <Paged pages={pages} empty={audit && <NoneFound audit={audit} role={role[0]} />}>
        {(exposures) => (
          <Table label="Exposures" columns={["Role", "Is kept from", "Yet can read", "How", "Proof"]}>
            {exposures.map((exposure) => (
              <tr key={exposure.role + exposure.restricted.id + exposure.exposed.id}>
                <td>
                  <Link to={{ page: "roles", role: [exposure.role], at }}>{exposure.role}</Link>
                </td>
                <ColumnCell field={exposure.restricted} />
                <ColumnCell field={exposure.exposed} />
                <td>
                  <Badge tone="bad">{KINDS[exposure.kind]}</Badge>{" "}
                  {!exposure.certain && (
                    <Badge tone="warn" title="An edge on its path may not carry the value">
                      Possible
                    </Badge>
                  )}{" "}
                  <small>{count(exposure.path.length, "edge")}</small>
                </td>
                <td>
                  <Link className="button" to={pathOfExposure(exposure, at)}>
                    <Waypoints />
                    Show the path
                  </Link>
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Paged>
      {audit && audit.blindSpots.length > 0 && (
        <Section title="Blind spots">
          <BlindSpots spots={audit.blindSpots} />
        </Section>
      )}
    </Page>
  );
}
