import { CircleCheck, CircleDashed, LoaderCircle, PanelRight } from "lucide-react";
import { ApiError } from "../api/client";
import { Canvas } from "../canvas/Canvas";
import { Notices } from "../canvas/Notices";
import { useScene } from "../canvas/scene";
import { Toolbar } from "../canvas/Toolbar";
import { ExportMenu } from "../export/ExportMenu";
import { SidePanel } from "../panels/SidePanel";
import { incompleteReasons } from "../trace/completeness";
import { useTrace } from "../trace/load";
import type { Trace } from "../trace/model";
import { useTitle } from "../ui/layout";
import { DatasetIcon } from "../ui/marks";
import { Failure, Loading } from "../ui/states";
import { count, splitName } from "../ui/words";
import { change, useView } from "../view/navigation";
import { TimeMenu } from "../view/TimeMenus";
import { NotFound } from "./NotFound";

function summary({ nodes, edges, level }: Trace): string {
  const datasets = count(new Set([...nodes.values()].map((node) => node.dataset.id)).size, "dataset");
  const columns = level === "field" ? `${count(nodes.size, "column")} in ` : "";
  return `${columns}${datasets}, ${count(edges.size, "edge")}`;
}

function VerdictButton({ trace }: { trace: Trace }) {
  const isComplete = !incompleteReasons(trace).length;
  return (
    <button
      type="button"
      className="button verdict"
      data-tone={isComplete ? "good" : "warn"}
      onClick={() => change({ panel: "blind-spots" })}
    >
      {isComplete ? <CircleCheck /> : <CircleDashed />}
      {isComplete ? "Complete" : "Incomplete"}
    </button>
  );
}

export function TracePage() {
  const view = useView();
  const { data: trace, error, isFetching: isTracing, isPlaceholderData, refetch } = useTrace(view);
  const { scene, isFetching: isChecking } = useScene(error ? undefined : trace);
  const isFetching = isTracing || isChecking;
  const field = view.level === "field" ? view.field : "";
  const { short } = splitName(view.dataset);
  useTitle(field ? `${short}.${field}` : short);

  function body() {
    if (error instanceof ApiError && error.code === "NOT_FOUND") return <NotFound error={error} />;
    if (error) return <Failure error={error} retry={refetch} />;
    if (!scene) return <Loading what="Tracing" />;
    return (
      <>
        <div className="stage">
          <Notices scene={scene} />
          <Canvas scene={scene} />
        </div>
        <SidePanel scene={scene} />
      </>
    );
  }

  return (
    <div className="trace" aria-busy={isFetching} data-tracing={isTracing}>
      <header className="trace-header">
        <DatasetIcon dataset={scene?.trace.start.dataset ?? { namespace: view.namespace, name: view.dataset }} />
        <div className="two-lines">
          <h1 title={field ? `${short}.${field}` : short}>
            {field && <span className="muted">{short}.</span>}
            {field || short}
          </h1>
          <small>
            {view.dataset} · {view.namespace}
          </small>
        </div>
        <span className="summary muted">
          {isFetching && scene && <LoaderCircle className="spin" />}
          {scene && summary(scene.trace)}
        </span>
        {view.exposed ? (
          <TimeMenu only="instants" />
        ) : (
          scene && !isPlaceholderData && <VerdictButton trace={scene.trace} />
        )}
        <button
          type="button"
          className="button"
          disabled={!scene}
          onClick={() => change({ panel: `${trace?.start.column ? "column" : "dataset"}:${trace?.start.id}` })}
        >
          <PanelRight />
          Details
        </button>
        <ExportMenu scene={isFetching ? undefined : scene} />
      </header>
      {!view.exposed && <Toolbar trace={trace} />}
      <div className="trace-body">{body()}</div>
    </div>
  );
}
