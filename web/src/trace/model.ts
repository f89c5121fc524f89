import type { BlindSpot, Dataset, ExposureKind, Named, Notice, Truncation, Visibility } from "../api/types";

export const SIDES = ["upstream", "downstream"] as const;
export type Side = (typeof SIDES)[number];
export const CHANGES = ["added", "removed", "changed"] as const;
export type Change = (typeof CHANGES)[number];

/** As it was at the time on screen. */
export interface TracedDataset extends Dataset {
  dropped: boolean;
}

export interface Column {
  name: string;
  type: string | null;
  /** Whether its dataset's schema has lost it. */
  removed: boolean;
  visibility?: Visibility;
}

export interface Spot extends BlindSpot {
  dataset: Named & { id: string };
  sources: (Named & { id: string })[];
}

/** A column, or at dataset level a whole dataset. */
export interface TraceNode {
  id: string;
  dataset: TracedDataset;
  column?: Column;
  /** Fewest hops from the start: negative upstream, positive downstream. */
  hop: number;
  /** The sides on which the lineage goes on beyond what is loaded. */
  more: Side[];
}

export interface TraceEdge {
  sourceId: string;
  targetId: string;
  direct: boolean;
  masking: boolean;
  inferred: boolean;
  approximate: boolean;
  guessed: boolean;
  job: Named | null;
  change?: Change;
}

export interface Trace {
  level: "field" | "dataset";
  start: TraceNode;
  nodes: Map<string, TraceNode>;
  edges: Map<string, TraceEdge>;
  truncated: Set<Truncation>;
  /** By the side on which they were met. */
  blindSpots: Record<Side, Map<string, Spot>>;
  /** Whether events were still on their way into the graph. */
  stale: boolean;
  notices: Notice[];
  exposure?: { role: string; kind: ExposureKind; certain: boolean; exposed: TraceNode };
}

export type EdgeIdentity = Pick<TraceEdge, "sourceId" | "targetId" | "job">;

export function edgeKey({ sourceId, targetId, job }: EdgeIdentity): string {
  return JSON.stringify([sourceId, targetId, job?.namespace, job?.name]);
}

export function emptyTrace(level: Trace["level"], start: TraceNode): Trace {
  return {
    level,
    start,
    nodes: new Map([[start.id, start]]),
    edges: new Map(),
    truncated: new Set(),
    blindSpots: { upstream: new Map(), downstream: new Map() },
    stale: false,
    notices: [],
  };
}

export function allSpots({ blindSpots }: Trace): Spot[] {
  return [...new Map([...blindSpots.upstream, ...blindSpots.downstream]).values()];
}

export function stepOf(side: Side): number {
  return side === "upstream" ? -1 : 1;
}

export function push<K, V>(lists: Map<K, V[]>, key: K, value: V) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const value of values) push(groups, keyOf(value), value);
  return groups;
}

/** The end of an edge that is nearer to the start, then the further one, when walking to one side. */
export function ends(edge: TraceEdge, side: Side): [string, string] {
  return side === "upstream" ? [edge.targetId, edge.sourceId] : [edge.sourceId, edge.targetId];
}
