import { ShieldCheck, ShieldQuestion, UserRoundX, Waypoints } from "lucide-react";
import { useAnswer, usePages } from "../api/hooks";
import { BLIND_SPOT, type ExposureKind, FIELD_NAME, type FieldName } from "../api/types";
import { Page, Table } from "../ui/layout";
import { ColumnLink, DistinctLabels, Name } from "../ui/links";
import { Paged, useText } from "../ui/lists";
import { certaintyOf, SignBadge } from "../ui/marks";
import { Empty, Loaded } from "../ui/states";
import { count } from "../ui/words";
import { Link, useView } from "../view/navigation";
import { RoleMenu } from "../view/RoleMenu";
import { TimeMenu } from "../view/TimeMenus";
import { instant } from "../view/time";
import type { View } from "../view/view";
import { type Audit, BlindSpotSection, Completeness } from "./Completeness";
import { chosenDataset, DatasetMenu } from "./DatasetMenu";

export const EXPOSURE = `role certain restricted { ${FIELD_NAME} } exposed { ${FIELD_NAME} }`;
export interface Exposure {
  role: string;
  certain: boolean;
  restricted: FieldName;
  exposed: FieldName;
}

const QUERY = `query Exposures($role: String, $dataset: DatasetRef, $text: String, $at: DateTime, $after: String) {
  page: exposures(role: $role, dataset: $dataset, text: $text, at: $at, after: $after) {
    items { ${EXPOSURE} kind path { direct } }
    next
  }
}`;

// These take the whole audit, while a page of items does not, so the list need not wait for them.
const AUDIT = `query Audit($role: String, $dataset: DatasetRef, $text: String, $at: DateTime) {
  audit: exposures(role: $role, dataset: $dataset, text: $text, at: $at, first: 0) {
    complete
    blindSpots { ${BLIND_SPOT} }
    notices { code message }
  }
}`;

// Apart from those, since the server keeps the total up to date and answers such questions one at a time.
const TOTAL = `query ExposureTotal($role: String, $dataset: DatasetRef, $text: String, $at: DateTime) {
  counted: exposures(role: $role, dataset: $dataset, text: $text, at: $at, first: 0) { totalCount }
}`;

type Item = Exposure & { kind: ExposureKind; path: unknown[] };

const KINDS: Record<ExposureKind, string> = {
  DOWNSTREAM: "Downstream",
  SAME_ORIGIN: "Same origin",
  NO_GRANT: "No grant",
};

export function pathOfExposure({ role, restricted, exposed }: Exposure): Partial<View> {
  const { namespace, name: dataset } = restricted.dataset;
  return { namespace, dataset, field: restricted.name, exposed: exposed.id, role: [role] };
}

export function exposureKey({ role, restricted, exposed }: Exposure): string {
  return role + restricted.id + exposed.id;
}

export function datasetsOfExposures(exposures: Exposure[]) {
  return exposures.flatMap(({ restricted, exposed }) => [restricted.dataset, exposed.dataset]);
}

function ColumnCell({ field }: { field: FieldName }) {
  return (
    <td>
      <ColumnLink field={field} />
      <small className="below">
        <Name name={field.dataset.name} />
      </small>
    </td>
  );
}

function ExposureRow({ exposure }: { exposure: Item }) {
  const { role, certain, restricted, exposed, kind, path } = exposure;
  return (
    <tr data-certain={certain}>
      <td className="short">
        <SignBadge sign={certaintyOf(certain)} />
      </td>
      <td>
        <Link to={{ page: "roles", role: [role] }}>{role}</Link>
      </td>
      <ColumnCell field={restricted} />
      <ColumnCell field={exposed} />
      <td className="short">
        {KINDS[kind]}
        <small className="below">{count(path.length, "edge")}</small>
      </td>
      <td>
        <Link className="button" to={pathOfExposure(exposure)}>
          <Waypoints />
          Show the path
        </Link>
      </td>
    </tr>
  );
}

function NoneFound({ audit }: { audit: Audit }) {
  const { role, dataset } = useView();
  if (!audit.complete) return <Empty icon={ShieldQuestion} title="None found, but the audit is incomplete" />;
  return (
    <Empty icon={ShieldCheck} title="No exposures">
      <p>
        Nothing that is kept from {role[0] ?? "a role"} can be read by it somewhere else
        {dataset && `, as far as ${dataset} is concerned`}.
      </p>
    </Empty>
  );
}

export function ExposuresPage() {
  const view = useView();
  const variables = { role: view.role[0], dataset: chosenDataset(view), text: useText(), at: instant(view) };
  const pages = usePages<Item>(QUERY, variables);
  const answer = useAnswer<{ audit: Audit }>(AUDIT, variables);
  const total = useAnswer<{ counted: { totalCount: number } }>(TOTAL, variables).data?.counted.totalCount;
  const audit = answer.data?.audit;
  const unknownRole = audit?.notices?.find(({ code }) => code === "UNKNOWN_ROLE");
  const empty = unknownRole ? (
    <div role="alert">
      <Empty icon={UserRoundX} title="No such role">
        <p>{unknownRole.message}</p>
      </Empty>
    </div>
  ) : (
    audit && <NoneFound audit={audit} />
  );
  return (
    <Page
      title="Exposures"
      lead="Places where a role can read data that is kept from it elsewhere."
      actions={<TimeMenu only="instants" />}
    >
      <Paged
        pages={pages}
        noun="exposure"
        filters={[<RoleMenu key="role" />, <DatasetMenu key="dataset" />]}
        total={total}
        above={
          pages.data &&
          !unknownRole && (
            <Loaded answer={answer}>{({ audit }) => <Completeness audit={audit} hidden="exposures" />}</Loaded>
          )
        }
        empty={empty}
      >
        {(exposures) => (
          <DistinctLabels datasets={datasetsOfExposures(exposures)}>
            <Table label="Exposures" columns={["Certainty", "Role", "Is kept from", "Yet can read", "How", "Proof"]}>
              {exposures.map((exposure) => (
                <ExposureRow key={exposureKey(exposure)} exposure={exposure} />
              ))}
            </Table>
          </DistinctLabels>
        )}
      </Paged>
      {audit && <BlindSpotSection audit={audit} />}
    </Page>
  );
}
