import { verdict } from "../trace/completeness";
import type { Trace, TraceEdge, TraceNode } from "../trace/model";
import { comparedTimes, type Time, when } from "../view/time";
import type { View } from "../view/view";

type Column = [heading: string, valueOf: (edge: TraceEdge) => unknown];

/** An instant, or a window as an ISO 8601 interval. A file outlives the page, so now is spelled out. */
function timeCell(time: Time, now: string): string {
  const { at, window } = when(time);
  return window ? `${window.start ?? ".."}/${window.end ?? now}` : (at ?? now);
}

/** Every loaded edge, drawn or not, under a row of headings. Each row says its time, and whether the table is whole. */
export function edgeTable(trace: Trace, view: View): string[][] {
  const { level, nodes, edges } = trace;
  const given = (wanted: boolean, ...columns: Column[]) => (wanted ? columns : []);
  const asRole = [...nodes.values()].some((node) => node.column?.visibility);
  const compared = view.compare && !trace.exposure ? comparedTimes(view) : undefined;
  const [now, whole] = [new Date().toISOString(), verdict(trace)];
  const node = (edge: TraceEdge, side: "source" | "target") => nodes.get(edge[`${side}Id`]) as TraceNode;
  const end = (side: "source" | "target"): Column[] => [
    [`${side}_namespace`, (edge) => node(edge, side).dataset.namespace],
    [`${side}_dataset`, (edge) => node(edge, side).dataset.name],
    ...given(level === "field", [`${side}_field`, (edge) => node(edge, side).column?.name]),
    ...given(asRole, [`${side}_visibility`, (edge) => node(edge, side).column?.visibility]),
  ];
  const flag = (name: keyof TraceEdge): Column => [name, (edge) => edge[name]];
  const columns: Column[] = [
    ...end("source"),
    ...end("target"),
    ...given(level === "field", ...(["direct", "masking", "inferred", "approximate"] as const).map(flag)),
    ["job_namespace", (edge) => edge.job?.namespace],
    ["job", (edge) => edge.job?.name],
    ...given(!!compared, flag("change"), ["before", () => timeCell(compared?.before ?? view, now)]),
    ...given(level === "field", flag("guessed")),
    ...given(asRole, ["roles", () => view.role.join(" + ")]),
    ["time", () => timeCell(compared?.after ?? view, now)],
    ["source_has_more", (edge) => node(edge, "source").more.length > 0],
    ["target_has_more", (edge) => node(edge, "target").more.length > 0],
    ["trace", () => whole],
  ];
  const rows = [...edges.values()].map((edge) => columns.map(([, valueIn]) => String(valueIn(edge) ?? "")));
  return [columns.map(([heading]) => heading), ...rows];
}
