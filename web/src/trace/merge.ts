/** Folds the API's answers into one trace. */

import type { Named, Notice, Truncation } from "../api/types";
import {
  CHANGES,
  type Change,
  type Column,
  edgeKey,
  ends,
  type Side,
  type Spot,
  stepOf,
  type Trace,
  type TracedDataset,
  type TraceEdge,
  type TraceNode,
} from "./model";

export interface ApiColumn extends Column {
  id: string;
  dataset: TracedDataset;
}

type Marks = Partial<Pick<TraceEdge, "direct" | "masking" | "inferred" | "approximate" | "guessed">> & {
  job: Named | null;
};
export type WholeEdge = Marks & { source: ApiColumn; target: ApiColumn };
type ApiEdge = Marks & { sourceId: string; targetId: string };
type ApiNode = { depth: number; hasMore: boolean } & ({ field: ApiColumn } | { dataset: TracedDataset });

/** A trace lists its `edges`. A comparison sorts them by what happened to them. */
interface Graph extends Partial<Record<"edges" | "unchanged" | Change, ApiEdge[]>> {
  nodes: ApiNode[];
  truncated: Truncation | null;
}

export interface Lineage extends Graph {
  complete: boolean;
  blindSpots: Spot[];
  notices?: Notice[];
}

export interface Found extends Graph {
  matches: string[];
  totalCount: number;
}

export function columnNode({ id, dataset, ...column }: ApiColumn, hop = 0): TraceNode {
  return { id, dataset, column, hop, more: [] };
}

export function toNode(node: ApiNode, hop = 0): TraceNode {
  return "field" in node ? columnNode(node.field, hop) : { id: node.dataset.id, dataset: node.dataset, hop, more: [] };
}

function toEdge({ sourceId, targetId, job, ...marks }: ApiEdge, change?: Change): TraceEdge {
  const { direct = true, masking = false, inferred = false, approximate = false, guessed = false } = marks;
  return { sourceId, targetId, direct, masking, inferred, approximate, guessed, job, change };
}

export function fromWholeEdge(edge: WholeEdge): TraceEdge {
  return toEdge({ ...edge, sourceId: edge.source.id, targetId: edge.target.id });
}

function addEdges(trace: Trace, graph: Graph) {
  const plain = (graph.edges ?? graph.unchanged ?? []).map((edge) => toEdge(edge));
  const differing = CHANGES.flatMap((change) => graph[change]?.map((edge) => toEdge(edge, change)) ?? []);
  for (const edge of [...plain, ...differing])
    if (!trace.edges.has(edgeKey(edge))) trace.edges.set(edgeKey(edge), edge);
}

/** Adds a walk that began `from` hops away from the trace's start. */
export function addLineage(trace: Trace, lineage: Lineage, side: Side, from: number) {
  const reached = new Set([...trace.edges.values()].map((edge) => ends(edge, side)[0]));
  for (const found of lineage.nodes) {
    const fresh = toNode(found, from + stepOf(side) * found.depth);
    const known = trace.nodes.get(fresh.id);
    const node = known ?? fresh;
    const alreadyFollowed = known && found.depth > 0 && !known.more.includes(side) && reached.has(node.id);
    node.more = node.more.filter((other) => other !== side);
    if (found.hasMore && !alreadyFollowed) node.more.push(side);
    trace.nodes.set(node.id, node);
  }
  addEdges(trace, lineage);
  const { complete, truncated, blindSpots, notices } = lineage;
  if (truncated) trace.truncated.add(truncated);
  for (const spot of blindSpots) {
    const key = JSON.stringify([spot.kind, spot.dataset.id, spot.job, spot.message]);
    const sources = [...(trace.blindSpots[side].get(key)?.sources ?? []), ...spot.sources];
    trace.blindSpots[side].set(key, { ...spot, sources: [...new Map(sources.map((it) => [it.id, it])).values()] });
  }
  // A comparison has no notices, but nothing else would leave it incomplete without a cut or a blind spot.
  trace.stale ||= notices?.some(({ code }) => code === "STALE") ?? !(complete || truncated || blindSpots.length);
}

/** Adds the way from the start to what a search found. */
export function addFound(trace: Trace, found: Found, side: Side) {
  for (const each of found.nodes) {
    const node = { ...toNode(each, stepOf(side) * each.depth), more: each.hasMore ? [side] : [] };
    if (!trace.nodes.has(node.id)) trace.nodes.set(node.id, node);
  }
  addEdges(trace, found);
}
