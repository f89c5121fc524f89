import { History, SearchX, ShieldAlert, Waypoints } from "lucide-react";
import type { ReactNode } from "react";
import { useAnswer } from "../../api/hooks";
import { DATASET_DETAILS, type DatasetDetails } from "../../panels/datasetDetails";
import { Page } from "../../ui/layout";
import { Badge, DatasetIcon } from "../../ui/marks";
import { Empty, Loaded } from "../../ui/states";
import { Link, pageOfCauses, pageOfDataset, pageOfTimeline, traceOfDataset, useView } from "../../view/navigation";
import { instant } from "../../view/time";
import { OnceKnown } from "../OnceKnown";

const QUERY = `query DatasetFrame($namespace: String!, $name: String!, $at: DateTime) {
  dataset(namespace: $namespace, name: $name) { ${DATASET_DETAILS} firstSeen }
}`;

type Details = DatasetDetails & { firstSeen: string };

const TABS = [
  ["Overview", pageOfDataset],
  ["Timeline", pageOfTimeline],
  ["What changed upstream?", pageOfCauses],
] as const;

interface Props {
  timeMenu: ReactNode;
  children(dataset: DatasetDetails): ReactNode;
}

function Content({ dataset, timeMenu, children }: Props & { dataset: Details }) {
  const view = useView();
  const { name, namespace, description, dropped, firstSeen } = dataset;
  const lead = (
    <>
      {namespace} {dropped && <Badge tone="bad">Dropped</Badge>}
      {description && <span className="below">{description}</span>}
    </>
  );
  const actions = (
    <>
      {timeMenu}
      <Link className="button" to={{ page: "runs", namespace, dataset: name }}>
        <History />
        Runs
      </Link>
      <Link className="button" to={{ page: "exposures", namespace, dataset: name }}>
        <ShieldAlert />
        Exposures
      </Link>
      <Link className="button primary" to={traceOfDataset(dataset)}>
        <Waypoints />
        Trace
      </Link>
    </>
  );
  return (
    <Page title={name} icon={<DatasetIcon dataset={dataset} />} lead={lead} actions={actions}>
      <nav className="tabs" aria-label="Views of the dataset">
        {TABS.map(([label, pageOf]) => (
          <Link key={label} to={pageOf(dataset)} aria-current={pageOf(dataset).page === view.page ? "page" : undefined}>
            {label}
          </Link>
        ))}
      </nav>
      <OnceKnown firstSeen={firstSeen}>{children(dataset)}</OnceKnown>
    </Page>
  );
}

/** The header and tabs that the views of one dataset share. */
export function DatasetFrame(props: Props) {
  const view = useView();
  const { namespace, dataset: name } = view;
  const answer = useAnswer<{ dataset: Details | null }>(QUERY, { namespace, name, at: instant(view) });
  const missing = (
    <Empty icon={SearchX} title="No such dataset">
      <p>
        No event has named {name} in {namespace}.
      </p>
    </Empty>
  );
  return (
    <Loaded answer={answer}>{({ dataset }) => (dataset ? <Content dataset={dataset} {...props} /> : missing)}</Loaded>
  );
}
