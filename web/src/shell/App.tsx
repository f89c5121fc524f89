import { Braces, Clock } from "lucide-react";
import { Component, type ReactNode, useEffect, useRef } from "react";
import { stale } from "../api/client";
import { refresh } from "../api/hooks";
import { CoveragePage } from "../pages/CoveragePage";
import { CausesPage } from "../pages/changes/CausesPage";
import { ChangesPage } from "../pages/changes/ChangesPage";
import { DatasetsPage } from "../pages/DatasetsPage";
import { DatasetPage } from "../pages/dataset/DatasetPage";
import { TimelinePage } from "../pages/dataset/TimelinePage";
import { ExposuresPage } from "../pages/ExposuresPage";
import { HomePage } from "../pages/home/HomePage";
import { JobPage } from "../pages/JobPage";
import { JobsPage } from "../pages/JobsPage";
import { RolesPage } from "../pages/RolesPage";
import { RunPage } from "../pages/runs/RunPage";
import { RunsPage } from "../pages/runs/RunsPage";
import { SourcesPage } from "../pages/SourcesPage";
import { TracePage } from "../pages/TracePage";
import { Failure } from "../ui/states";
import { useStore } from "../ui/store";
import { Link, onNavigation, useView } from "../view/navigation";
import { TimeGuard } from "../view/TimeGuard";
import type { PageName } from "../view/view";
import { KeyDialog } from "./KeyDialog";
import { Search } from "./Search";
import { useScrollPosition } from "./scroll";
import { Brand, TopBar } from "./TopBar";

const PAGES: Record<PageName, () => ReactNode> = {
  home: HomePage,
  trace: TracePage,
  datasets: DatasetsPage,
  dataset: DatasetPage,
  roles: RolesPage,
  exposures: ExposuresPage,
  sources: SourcesPage,
  jobs: JobsPage,
  job: JobPage,
  runs: RunsPage,
  run: RunPage,
  coverage: CoveragePage,
  changes: ChangesPage,
  timeline: TimelinePage,
  causes: CausesPage,
};

const SECTIONS: [string, PageName, ...PageName[]][] = [
  ["Datasets", "datasets", "dataset", "timeline", "causes"],
  ["Jobs", "jobs", "job"],
  ["Runs", "runs", "run"],
  ["Changes", "changes"],
  ["Roles", "roles"],
  ["Exposures", "exposures"],
  ["Coverage", "coverage"],
  ["Sources", "sources"],
];

/** A fault while drawing one page leaves the navigation working. */
class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};
  static getDerivedStateFromError = (error: Error) => ({ error });
  render() {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => this.setState({ error: undefined })} /> : this.props.children;
  }
}

function StaleBanner() {
  useEffect(() => onNavigation(() => stale.get() && refresh()), []);
  if (!useStore(stale)) return null;
  return (
    <p className="banner" data-tone="warn" role="status">
      <Clock />
      The server was still working through recent events, so this may be out of date.
      <button type="button" className="link" onClick={refresh}>
        Refresh
      </button>
    </p>
  );
}

export function App() {
  const view = useView();
  const { page } = view;
  const main = useRef<HTMLElement>(null);
  useScrollPosition(main, view);
  const Content = PAGES[page];
  return (
    <>
      <button type="button" className="button skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <TopBar>
        <Link to={{}} className="brand">
          <Brand />
        </Link>
        <nav aria-label="Sections">
          {SECTIONS.map(([label, ...pages]) => (
            <Link key={label} to={{ page: pages[0] }} aria-current={pages.includes(page) ? "page" : undefined}>
              {label}
            </Link>
          ))}
        </nav>
        {page !== "home" && <Search />}
        <a className="button quiet" href="graphiql">
          <Braces />
          <span className="wide-only">GraphiQL</span>
        </a>
      </TopBar>
      <StaleBanner />
      <main ref={main} tabIndex={-1}>
        <ErrorBoundary key={page}>
          <TimeGuard>
            <Content />
          </TimeGuard>
        </ErrorBoundary>
      </main>
      <KeyDialog />
    </>
  );
}
