import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { request } from "../../api/client";
import type { Page } from "../../api/types";
import { Search } from "../../shell/Search";
import { useTitle } from "../../ui/layout";
import { Loaded, Remark } from "../../ui/states";
import { count } from "../../ui/words";
import { TimeMenu } from "../../view/TimeMenus";
import { FirstEvent } from "./FirstEvent";
import { Datasets, Exposures, Problems, Runs } from "./previews";

const POLL_MS = 2000;

const OVERVIEW = `query Overview {
  datasets(first: 1) { items { id } }
  jobs(first: 1) { items { id } }
  status { version engine failedEvents problem }
}`;

interface Overview {
  datasets: Page<unknown>;
  jobs: Page<unknown>;
  status: { version: string; engine: string; failedEvents: number; problem: string | null };
}

function isEmpty(overview?: Overview): boolean {
  return overview?.datasets.items.length === 0 && overview.jobs.items.length === 0;
}

function ServerProblems({ status: { problem, failedEvents } }: Pick<Overview, "status">) {
  return (
    <div className="remarks">
      {problem && (
        <Remark tone="bad" icon={TriangleAlert}>
          {problem}
        </Remark>
      )}
      {failedEvents > 0 && (
        <Remark tone="warn" icon={TriangleAlert}>
          The graph lacks {count(failedEvents, "event")} that the server set aside.
        </Remark>
      )}
    </div>
  );
}

function Home({ status }: Pick<Overview, "status">) {
  return (
    <div className="home">
      <div className="actions">
        <ServerProblems status={status} />
        <span className="spacer" />
        <TimeMenu />
      </div>
      <div className="hero">
        <h1>Where does this column come from?</h1>
        <p>Trace it through every job, see what it feeds, and check who can read it.</p>
        <Search large />
      </div>
      <div className="previews">
        <Problems />
        <Exposures />
        <Datasets />
        <Runs />
      </div>
      <p className="version muted">
        Graph Lineage {status.version} on {status.engine}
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
  return (
    <Loaded answer={answer}>
      {(data) =>
        isEmpty(data) ? (
          <FirstEvent problems={<ServerProblems status={data.status} />} />
        ) : (
          <Home status={data.status} />
        )
      }
    </Loaded>
  );
}
