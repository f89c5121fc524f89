import { Braces, Clock } from "lucide-react";
import { Component, type ReactNode } from "react";
import { stale } from "../api/client";
import { cache } from "../api/hooks";
import { DatasetPage } from "../pages/DatasetPage";
import { DatasetsPage } from "../pages/DatasetsPage";
import { ExposuresPage } from "../pages/ExposuresPage";
import { HomePage } from "../pages/HomePage";
import { JobPage, JobsPage } from "../pages/JobsPage";
import { RolesPage } from "../pages/RolesPage";
import { RunsPage } from "../pages/RunsPage";
import { SourcesPage } from "../pages/SourcesPage";
import { TracePage } from "../pages/TracePage";
import { Failure } from "../ui/states";
import { useStore } from "../ui/store";
import { Link, useView } from "../view/navigation";
import type { PageName } from "../view/view";
import { KeyDialog } from "./KeyDialog";
import { Search } from "./Search";
import { Brand, TopBar } from "./TopBar";

const PAGES: Partial<Record<PageName, () => ReactNode>> = {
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
};

const SECTIONS: [string, PageName, PageName?][] = [
  ["Datasets", "datasets", "dataset"],
  ["Jobs", "jobs", "job"],
  ["Runs", "runs"],
  ["Roles", "roles"],
  ["Exposures", "exposures"],
  ["Sources", "sources"],
];

/** A fault while drawing one page leaves the navigation working. */
class Guard extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};
  static getDerivedStateFromError = (error: Error) => ({ error });
  render() {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => this.setState({ error: undefined })} /> : this.props.children;
  }
}

function StaleBanner() {
  if (!useStore(stale)) return null;
  return (
    <p className="banner" data-tone="warn" role="status">
      <Clock />
      The server is still working through recent events, so this may be out of date.
      <button type="button" className="link" onClick={() => cache.resetQueries()}>
        Refresh
      </button>
    </p>
  );
}

export function App() {
  const { page } = useView();
  const Content = PAGES[page] ?? HomePage;
  return (
    <>
      <button type="button" className="button skip" onClick={() => document.querySelector("main")?.focus()}>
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
          GraphiQL
        </a>
      </TopBar>
      <StaleBanner />
      <main tabIndex={-1}>
        <Guard key={page}>
          <Content />
        </Guard>
      </main>
      <KeyDialog />
    </>
  );
}
