import { useQuery } from "@tanstack/react-query";
import { ask } from "../api/hooks";
import { type Run, runFields } from "../api/types";
import { type EdgeIdentity, edgeKey, type Side, type TraceEdge, type TraceNode } from "../trace/model";
import { buildRequest, DIRECTION, levelOf, viewValues } from "../trace/queries";
import { useView } from "../view/navigation";
import { comparedTimes, instant, NOW } from "../view/time";
import type { View } from "../view/view";

export interface Transformation {
  type: string;
  subtype: string | null;
  description: string | null;
  masking: boolean;
}

export interface Operation {
  name: string;
  description: string | null;
  type: "READ" | "TRANSFORM" | "WRITE";
  stage: string | null;
  /** Set for a line of a recipe, whose text is then the description. */
  line: number | null;
  inputs: string[];
  outputs: string[];
}

export interface EdgeDetails {
  wholeDataset: boolean;
  transformations: Transformation[];
  operations: Operation[];
  /** Of the write that made the edge at the time on screen. Its job may have run other SQL since. */
  sql: string | null;
  runs: Run[];
  /** Above 1 where many one-off jobs give the same edge. */
  jobCount: number;
}

/** In a comparison, a changed edge also has what it `was`. */
type Compared = EdgeDetails & { was?: EdgeDetails };

const OF_ANY_EDGE = `sourceId targetId job { namespace name } jobCount sql runs(first: 5) { ${runFields("$seenAt")} }`;
const OF_A_FIELD_EDGE = `wholeDataset transformations { type subtype description masking }
  operations { name type description stage line inputs outputs }`;

/** For an edge between datasets. */
const NO_FIELD_DETAILS = { wholeDataset: false, transformations: [], operations: [] };

type Lists = Record<string, (EdgeIdentity & EdgeDetails)[] | undefined>;

/** In a comparison, an edge and its runs are of the later time, unless it was removed. */
function instantOf(view: View, { change }: TraceEdge): string | undefined {
  return instant(view.compare ? comparedTimes(view)[change === "removed" ? "before" : "after"] : view);
}

async function seenFrom(view: View, edge: TraceEdge, { dataset, column }: TraceNode, side: Side) {
  const level = levelOf(view, { dataset, field: column?.name, depth: 1 });
  const list = view.compare ? (edge.change ?? "unchanged") : "edges";
  const lists = [list, ...(list === "changed" ? ["changedFrom"] : [])].map((name) => `${name} { ...Details }`);
  const start = view.compare
    ? `${level.diff}, before: $before, after: $after`
    : `${level.trace}, window: $window, at: $at`;
  const { query, variables } = buildRequest(
    "EdgeDetails",
    [`lineage: ${start}, direction: ${DIRECTION[side]}, depth: 1) { ${lists.join(" ")} }`],
    [`fragment Details on ${level.name}Edge { ${OF_ANY_EDGE} ${column ? OF_A_FIELD_EDGE : ""} }`],
    { ...level.values, seenAt: instantOf(view, edge) },
  );
  const { lineage } = await ask<{ lineage: Lists }>(query, variables);
  const place = lineage[list]?.findIndex((found) => edgeKey(found) === edgeKey(edge)) ?? -1;
  const found = lineage[list]?.[place];
  return found ? { ...NO_FIELD_DETAILS, ...found, was: lineage.changedFrom?.[place] } : null;
}

/** The path of an exposure is of one instant, may cross gaps, and is never compared. */
function asAsked(view: View): View {
  return view.exposed ? { ...view, ...NOW, at: instant(view) ?? "", compare: "", guess: true, indirect: true } : view;
}

/** A trace holds only what it takes to draw an edge. The rest is fetched when the edge is opened. */
export function useEdgeDetails(edge: TraceEdge, source: TraceNode, target: TraceNode) {
  const view = asAsked(useView());
  return useQuery({
    queryKey: ["edge", edge, viewValues(view)],
    // A staging table that was emptied has no lineage of its own, but its sources still lead to it.
    queryFn: async (): Promise<Compared | null> =>
      (await seenFrom(view, edge, target, "upstream")) ?? (await seenFrom(view, edge, source, "downstream")),
  });
}
