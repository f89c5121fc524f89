import { Activity } from "lucide-react";
import type { ReactNode } from "react";
import { usePages } from "../../api/hooks";
import { Segmented } from "../../ui/controls";
import { Page, Table } from "../../ui/layout";
import { Paged, useText } from "../../ui/lists";
import { SignBadge } from "../../ui/marks";
import { Empty } from "../../ui/states";
import { change as changeView, Link, pageOfCauses, useView } from "../../view/navigation";
import { TimeMenu } from "../../view/TimeMenus";
import type { period } from "../../view/time";
import { chosenDataset, DatasetMenu } from "../DatasetMenu";
import { What, When, Where } from "./ChangeDetails";
import { CHANGE, type Change, GROUPS, KINDS, kindsOf } from "./change";
import { RecentOnly, useRecent, windowAround } from "./windows";

const QUERY = `query Changes($dataset: DatasetRef, $kinds: [ChangeKind!], $window: Window, $text: String, $after: String) {
  page: changes(dataset: $dataset, kinds: $kinds, window: $window, text: $text, first: 50, after: $after) {
    items { ${CHANGE} }
    next totalCount
  }
}`;

function ChangeRow({ change }: { change: Change }) {
  const view = useView();
  const { kind, dataset, field } = change;
  return (
    <tr>
      <td className="short">
        <When change={change} />
      </td>
      <td className="short">
        <SignBadge sign={KINDS[kind]} />
      </td>
      {view.page !== "timeline" && (
        <td>
          <Where change={change} />
        </td>
      )}
      <td className="prose">
        <What change={change} />
        {dataset && KINDS[kind].group === "problems" && (
          <Link className="link" to={{ ...pageOfCauses(dataset, field?.name), ...windowAround(change, view) }}>
            What changed upstream?
          </Link>
        )}
      </td>
    </tr>
  );
}

interface FeedProps {
  window: ReturnType<typeof period>;
  filters?: ReactNode;
  above?: ReactNode;
}

/** The changes that the view's dataset, group and text select. */
export function Feed({ window, filters, above }: FeedProps) {
  const view = useView();
  const variables = { dataset: chosenDataset(view), kinds: kindsOf(view.kind), window, text: useText() };
  const pages = usePages<Change>(QUERY, variables);
  const where = view.page === "timeline" ? [] : ["Where"];
  const controls = (
    <>
      <Segmented
        label="Kind"
        value={variables.kinds ? view.kind : ""}
        options={[["", "All"], ...Object.entries(GROUPS)]}
        onChange={(kind) => changeView({ kind })}
      />
      {filters}
    </>
  );
  const empty = <Empty icon={Activity} title="No changes in this time" />;
  return (
    <Paged pages={pages} noun="change" filters={controls} above={above} empty={empty}>
      {(changes) => (
        <Table label="Changes" columns={["When (UTC)", "Kind", ...where, "What"]}>
          {changes.map((change) => (
            <ChangeRow key={change.id} change={change} />
          ))}
        </Table>
      )}
    </Paged>
  );
}

export function ChangesPage() {
  return (
    <Page
      title="Changes"
      lead="Failures, unusual volumes, and changes of schema, logic and access, newest first."
      actions={<TimeMenu only="windows" unset="Last 7 days" />}
    >
      <Feed window={useRecent()} filters={<DatasetMenu />} above={<RecentOnly />} />
    </Page>
  );
}
