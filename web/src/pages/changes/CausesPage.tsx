import { ArrowRight, Columns3, Scissors, SearchCheck, SearchX } from "lucide-react";
import { Fragment, useState } from "react";
import { useAnswer } from "../../api/hooks";
import { BLIND_SPOT, type Named, nameRef, type Truncation } from "../../api/types";
import { ChoiceMenu } from "../../ui/ChoiceMenu";
import { Facts, ShowMore } from "../../ui/layout";
import { ColumnLink, DatasetChip, DistinctLabels } from "../../ui/links";
import { certaintyOf, SignBadge } from "../../ui/marks";
import { Empty, Loaded, Remark } from "../../ui/states";
import { count } from "../../ui/words";
import { change as changeView, useView } from "../../view/navigation";
import { TimeMenu } from "../../view/TimeMenus";
import { instant } from "../../view/time";
import { type Audit, BlindSpotSection, Completeness } from "../Completeness";
import { DatasetFrame } from "../dataset/DatasetFrame";
import { What, When, Where } from "./ChangeDetails";
import { CHANGE, type Change, KINDS } from "./change";
import { RecentOnly, useRecent } from "./windows";

const QUERY = `query Causes($dataset: DatasetRef!, $field: String, $window: Window!, $first: Int!) {
  search: rootCauseSearch(dataset: $dataset, field: $field, window: $window, first: $first) {
    causes {
      change { ${CHANGE} }
      depth owners reason certain
      path { dataset { namespace name } field { name } }
      effectOf { id }
    }
    totalCount truncated complete
    blindSpots { ${BLIND_SPOT} }
  }
}`;

const COLUMNS = `query ColumnNames($namespace: String!, $name: String!, $at: DateTime) {
  dataset(namespace: $namespace, name: $name) { fields(at: $at) { name } }
}`;

const AT_FIRST = 20;

interface Step {
  dataset: Named;
  field: { name: string } | null;
}

interface Cause {
  change: Change;
  depth: number;
  owners: string[];
  reason: string;
  certain: boolean;
  path: Step[];
  effectOf: { id: string }[];
}

interface Search extends Audit {
  causes: Cause[];
  totalCount: number;
  truncated: Truncation | null;
}

function ColumnMenu({ dataset }: { dataset: Named }) {
  const view = useView();
  type Answer = { dataset: { fields: { name: string }[] } };
  return (
    <ChoiceMenu
      label="Column"
      icon={Columns3}
      any="Any column"
      value={view.field}
      answer={useAnswer<Answer>(COLUMNS, { ...nameRef(dataset), at: instant(view) })}
      choicesOf={(data) => data.dataset.fields.map(({ name }) => name)}
      onChange={(field) => changeView({ field })}
    />
  );
}

function Path({ steps }: { steps: Step[] }) {
  return steps.map(({ dataset, field }, place) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: the steps never move
    <Fragment key={place}>
      {place > 0 && <ArrowRight aria-label="feeds" className="muted" />}
      {field ? <ColumnLink field={{ dataset, name: field.name }} /> : <DatasetChip dataset={dataset} />}
    </Fragment>
  ));
}

function CauseCard({ cause, ranks }: { cause: Cause; ranks: Map<string, number> }) {
  const { change, depth, owners, reason, certain, path, effectOf } = cause;
  const route = depth ? <Path steps={path} /> : "In this dataset";
  const above = effectOf.flatMap(({ id }) => ranks.get(id) ?? []);
  return (
    <li className="cause" data-effect={effectOf.length > 0}>
      <span className="rank">{ranks.get(change.id)}</span>
      <div className="stack">
        <header>
          <Where change={change} />
          <SignBadge sign={KINDS[change.kind]} />
          {!certain && <SignBadge sign={certaintyOf(false)} />}
          <span className="spacer" />
          <span className="muted">
            <When change={change} />
          </span>
        </header>
        <What change={change} text={reason} />
        <Facts
          facts={[
            ["Path", route],
            ["Owners", owners.join(", ") || "None is known"],
            ["May follow from", above.length > 0 && `number ${above.join(", ")}`],
          ]}
        />
      </div>
    </li>
  );
}

function Found({ search }: { search: Search }) {
  const { causes, complete } = search;
  const ranks = new Map(causes.map(({ change }, place) => [change.id, place + 1]));
  if (!causes.length) {
    return (
      <Empty icon={complete ? SearchCheck : SearchX} title="No change was found upstream in this time">
        <p>Try a longer window.</p>
      </Empty>
    );
  }
  return (
    <DistinctLabels datasets={causes.flatMap(({ path }) => path.map((step) => step.dataset))}>
      <ol className="stack" aria-label="Causes">
        {causes.map((cause) => (
          <CauseCard key={cause.change.id} cause={cause} ranks={ranks} />
        ))}
      </ol>
    </DistinctLabels>
  );
}

function Causes({ dataset }: { dataset: Named }) {
  const { field } = useView();
  const [first, setFirst] = useState(AT_FIRST);
  const variables = { dataset: nameRef(dataset), field: field || undefined, window: useRecent(), first };
  const answer = useAnswer<{ search: Search }>(QUERY, variables, { keepPrevious: first > AT_FIRST });
  const total = answer.data?.search.totalCount;
  return (
    <>
      <div className="actions">
        <ColumnMenu dataset={dataset} />
        <span className="muted">The changes that can bear on {field ? "this column" : "it"}, likeliest first.</span>
        <span className="spacer" />
        <output className="total muted">{total !== undefined && count(total, "change")}</output>
      </div>
      <RecentOnly />
      <Loaded answer={answer}>
        {({ search }) => (
          <>
            <Completeness audit={search} hidden="causes" />
            {search.truncated && (
              <Remark tone="warn" icon={Scissors}>
                The lineage upstream is too large to search whole. Pick a column, or a shorter window.
              </Remark>
            )}
            <Found search={search} />
            <ShowMore shown={search.causes.length} total={search.totalCount} onClick={() => setFirst(first * 2)} />
            <BlindSpotSection audit={search} />
          </>
        )}
      </Loaded>
    </>
  );
}

export function CausesPage() {
  return (
    <DatasetFrame timeMenu={<TimeMenu only="windows" unset="Last 7 days" />}>
      {(dataset) => <Causes dataset={dataset} />}
    </DatasetFrame>
  );
}
