import { useQuery } from "@tanstack/react-query";
import { ShieldAlert, ShieldCheck, ShieldQuestion } from "lucide-react";
import { request } from "../api/client";
import { useAnswer } from "../api/hooks";
import { DATASET, type Dataset, FIELD_NAME, type FieldName, type Named, type Page, RUN, type Run } from "../api/types";
import { Search } from "../shell/Search";
import { Section, useTitle } from "../ui/layout";
import { ColumnName } from "../ui/links";
import { Age, Badge, DatasetIcon, RUN_STATES } from "../ui/marks";
import { Loaded } from "../ui/states";
import { count, splitName } from "../ui/words";
import { Link, pageOfJob, traceOfDataset } from "../view/navigation";
import { pathOfExposure } from "./ExposuresPage";
import { FirstEvent } from "./FirstEvent";

const LISTED = 6;
const POLL_MS = 2000;

const OVERVIEW = `query Overview {
  datasets(first: ${LISTED}) { items { ${DATASET} } }
  runs(first: ${LISTED}) { items { ${RUN} job { namespace name } } }
  jobs(first: 1) { items { id } }
  status { version engine failedEvents }
}`;

const EXPOSURES = `query FirstExposures {
  exposures(first: ${LISTED}) {
    items { role certain restricted { ${FIELD_NAME} } exposed { ${FIELD_NAME} } }
    complete
  }
}`;

interface Overview {
  datasets: Page<Dataset>;
  runs: Page<Run & { job: Named }>;
  jobs: Page<unknown>;
  status: { version: string; engine: string; failedEvents: number };
}

function isEmpty(overview?: Overview): boolean {
  return overview?.datasets.items.length === 0 && overview.jobs.items.length === 0;
}

function Exposures() {
  type Item = { role: string; certain: boolean; restricted: FieldName; exposed: FieldName };
  type Answer = { exposures: Page<Item> & { complete: boolean } };
  return (
    <Loaded answer={useAnswer<Answer>(EXPOSURES)}>
      {({ exposures }) => (
        <div className="shelf">
          {exposures.items.map((exposure) => (
            <Link key={exposure.role + exposure.restricted.id + exposure.exposed.id} to={pathOfExposure(exposure)}>
              <span className="mark large" data-tone={exposure.certain ? "bad" : "warn"}>
                <ShieldAlert />
              </span>
              <span className="two-lines">
                <strong>
                  <ColumnName field={exposure.restricted} />
                </strong>
                <small>
                  {exposure.role} {exposure.certain ? "reads" : "possibly reads"} it as{" "}
                  <ColumnName field={exposure.exposed} />
                </small>
              </span>
            </Link>
          ))}
          {!exposures.complete && (
            <p className="muted">
              <ShieldQuestion />
              {exposures.items.length ? "There may be more:" : "None found, but"} the audit is incomplete.
            </p>
          )}
          {exposures.complete && !exposures.items.length && (
            <p className="muted">
              <ShieldCheck />
              No role can read what is kept from it.
            </p>
          )}
        </div>
      )}
    </Loaded>
  );
}

function Runs({ runs }: { runs: Overview["runs"]["items"] }) {
  return (
    <div className="shelf">
      {runs.map(({ id, job, state, startedAt }) => {
        const { icon: Icon, tone, label } = RUN_STATES[state];
        return (
          <Link key={id + job.name} to={pageOfJob(job)}>
            <span className="mark large" data-tone={tone}>
              <Icon />
            </span>
            <span className="two-lines">
              <strong>{job.name}</strong>
              <small>
                {label} · <Age time={startedAt} />
              </small>
            </span>
          </Link>
        );
      })}
      {!runs.length && <p className="muted">No run has been reported.</p>}
    </div>
  );
}

function Home({ overview: { datasets, runs, status } }: { overview: Overview }) {
  return (
    <div className="home">
      <div className="hero">
        <h1>Where does this column come from?</h1>
        <p>Trace it through every job, see what it feeds, and check who can read it.</p>
        <Search large />
      </div>
      <div className="shelves">
        <Section title="Datasets" note={<Link to={{ page: "datasets" }}>All datasets</Link>}>
          <div className="shelf">
            {datasets.items.map((dataset) => (
              <Link key={dataset.id} to={traceOfDataset(dataset)} title={dataset.name}>
                <DatasetIcon dataset={dataset} />
                <span className="two-lines">
                  <strong>{splitName(dataset.name).short}</strong>
                  <small>
                    {count(dataset.fieldCount, "column")} · {dataset.namespace}
                  </small>
                </span>
              </Link>
            ))}
          </div>
        </Section>
        <Section title="Latest runs" note={<Link to={{ page: "runs" }}>All runs</Link>}>
          <Runs runs={runs.items} />
        </Section>
        <Section title="Exposures" note={<Link to={{ page: "exposures" }}>All exposures</Link>}>
          <Exposures />
        </Section>
      </div>
      <p className="colophon muted">
        Graph Lineage {status.version} on {status.engine}
        {status.failedEvents > 0 && <Badge tone="warn">{count(status.failedEvents, "event")} set aside</Badge>}
      </p>
    </div>
  );
}

export function HomePage() {
  useTitle("");
  const answer = useQuery({
    queryKey: [OVERVIEW],
    queryFn: () => request<Overview>(OVERVIEW),
    refetchInterval: ({ state }) => isEmpty(state.data) && POLL_MS,
  });
  return <Loaded answer={answer}>{(data) => (isEmpty(data) ? <FirstEvent /> : <Home overview={data} />)}</Loaded>;
}
