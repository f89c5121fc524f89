import { useQuery } from "@tanstack/react-query";
import { ask } from "../api/hooks";
import { RUN, type Run } from "../api/types";
import { type EdgeIdentity, edgeKey, type Side, type TraceEdge, type TraceNode } from "../trace/model";
import { DIRECTION, levelOf, question, viewValues } from "../trace/queries";
import { useView } from "../view/navigation";
import { instant, NOW } from "../view/time";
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
}

/** In a comparison, a changed edge also has what it `was`. */
export type Compared = EdgeDetails & { was?: EdgeDetails };

const OF_ANY_EDGE = `sourceId targetId job { namespace name } sql runs(first: 5) { ${RUN} }`;
const OF_A_FIELD_EDGE = `wholeDataset transformations { type subtype description masking }
  operations { name type description stage line inputs outputs }`;

const NO_DETAILS: EdgeDetails = { wholeDataset: false, transformations: [], operations: [], sql: null, runs: [] };

type Lists = Record<string, (EdgeIdentity & Partial<EdgeDetails>)[] | undefined>;

async function seenFrom(view: View, edge: TraceEdge, { dataset, column }: TraceNode, side: Side) {
  const level = levelOf(view, { dataset, field: column?.name, depth: 1 });
  const list = view.compare ? (edge.change ?? "unchanged") : "edges";
  const lists = [list, ...(list === "changed" ? ["changedFrom"] : [])].map((name) => `${name} { ...Details }`);
  const start = view.compare
    ? `${level.diff}, before: $before, after: $after`
    : `${level.trace}, window: $window, at: $at`;
  const { query, variables } = question(
    "EdgeDetails",
    [`lineage: ${start}, direction: ${DIRECTION[side]}, depth: 1) { ${lists.join(" ")} }`],
    [`fragment Details on ${level.name}Edge { ${OF_ANY_EDGE} ${column ? OF_A_FIELD_EDGE : ""} }`],
    level.values,
  );
  const { lineage } = await ask<{ lineage: Lists }>(query, variables);
  const place = lineage[list]?.findIndex((found) => edgeKey(found) === edgeKey(edge)) ?? -1;
  const was = lineage.changedFrom?.[place];
  return place < 0 ? undefined : { ...NO_DETAILS, ...lineage[list]?.[place], was: was && { ...NO_DETAILS, ...was } };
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
    queryFn: async (): Promise<Compared> =>
      (await seenFrom(view, edge, target, "upstream")) ??
      (await seenFrom(view, edge, source, "downstream")) ??
      NO_DETAILS,
  });
}
