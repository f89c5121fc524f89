/** Folds the API's answers into one trace. */

import type { BlindSpot, Dataset, Named, Notice, Truncation, Visibility } from "../api/types";
import {
  type Change,
  edgeKey,
  ends,
  groupBy,
  type Side,
  stepOf,
  type Trace,
  type TraceEdge,
  type TraceNode,
} from "./model";

export interface ApiColumn {
  id: string;
  name: string;
  type: string | null;
  visibility?: Visibility;
  dataset: Dataset;
}

type Marks = Partial<Pick<TraceEdge, "direct" | "masking" | "inferred" | "approximate" | "guessed">> & {
  job: Named | null;
};
export type WholeEdge = Marks & { source: ApiColumn; target: ApiColumn };
type ApiNode = { depth: number; hasMore: boolean } & ({ field: ApiColumn } | { dataset: Dataset });

/** What an answer says that it leaves out. */
interface Omissions {
  truncated: Truncation | null;
  blindSpots: BlindSpot[];
}

export interface Lineage extends Omissions {
  start: { id: string };
  nodes: ApiNode[];
  edges: (Marks & { sourceId: string; targetId: string })[];
  notices: Notice[];
}

export type Diff = Record<Change, WholeEdge[]> & Omissions;

export function columnNode({ id, dataset, ...column }: ApiColumn, hop = 0): TraceNode {
  return { id, dataset, column, hop, more: [] };
}

export function toNode(node: ApiNode, hop = 0): TraceNode {
  return "field" in node ? columnNode(node.field, hop) : { id: node.dataset.id, dataset: node.dataset, hop, more: [] };
}

function toEdge(sourceId: string, targetId: string, marks: Marks, change?: Change): TraceEdge {
  const { direct = true, masking = false, inferred = false, approximate = false, guessed = false, job } = marks;
  return { sourceId, targetId, direct, masking, inferred, approximate, guessed, job, change };
}

export function fromWholeEdge(edge: WholeEdge, change?: Change): TraceEdge {
  return toEdge(edge.source.id, edge.target.id, edge, change);
}

function edgesOf(lineage: Lineage, change?: Change): TraceEdge[] {
  return lineage.edges.map((edge) => toEdge(edge.sourceId, edge.targetId, edge, change));
}

function addOmissions(trace: Trace, { truncated, blindSpots }: Omissions) {
  if (truncated) trace.truncated.add(truncated);
  for (const spot of blindSpots) trace.blindSpots.set(JSON.stringify(spot), spot);
}

/** Adds a walk that began `from` hops away from the trace's start. */
export function addLineage(trace: Trace, lineage: Lineage, side: Side, from: number) {
  const reached = new Set([...trace.edges.values()].map((edge) => ends(edge, side)[0]));
  for (const found of lineage.nodes) {
    const fresh = toNode(found, from + stepOf(side) * found.depth);
    const known = trace.nodes.get(fresh.id);
    const node = known ?? fresh;
    const alreadyFollowed = known && !known.more.includes(side) && reached.has(node.id);
    node.more = node.more.filter((other) => other !== side);
    if (found.hasMore && !alreadyFollowed) node.more.push(side);
    trace.nodes.set(node.id, node);
  }
  for (const edge of edgesOf(lineage)) if (!trace.edges.has(edgeKey(edge))) trace.edges.set(edgeKey(edge), edge);
  addOmissions(trace, lineage);
}

/** Adds edges that are gone, as far as they still connect to the trace, with the nodes that only they reach. */
function addRemoved(trace: Trace, removed: TraceEdge[], nodes: TraceNode[], side: Side) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const leaving = groupBy(removed, (edge) => ends(edge, side)[0]);
  // A Map's iterator also visits what is added on the way, which makes this a breadth-first walk.
  for (const near of trace.nodes.values()) {
    for (const edge of leaving.get(near.id) ?? []) {
      const far = byId.get(ends(edge, side)[1]);
      if (far && !trace.nodes.has(far.id)) trace.nodes.set(far.id, { ...far, hop: near.hop + stepOf(side) });
      if (!trace.edges.has(edgeKey(edge))) trace.edges.set(edgeKey(edge), edge);
    }
  }
}

export function addDiff(trace: Trace, diff: Diff, side: Side) {
  for (const change of ["added", "changed"] as const) {
    for (const edge of diff[change]) {
      const drawn = trace.edges.get(edgeKey(fromWholeEdge(edge)));
      if (drawn) drawn.change = change;
    }
  }
  const { added, changed, removed } = diff;
  for (const edge of [...added, ...changed, ...removed]) trace.differing.add(edgeKey(fromWholeEdge(edge)));
  const nodes = removed.flatMap((edge) => [columnNode(edge.source), columnNode(edge.target)]);
  const edges = removed.map((edge) => fromWholeEdge(edge, "removed"));
  addRemoved(trace, edges, nodes, side);
  addOmissions(trace, diff);
}

/** The API compares columns only, so datasets are compared here, from the lineage at both times. */
export function addEarlier(trace: Trace, now: Lineage, earlier: Lineage, side: Side) {
  const before = edgesOf(earlier, "removed");
  const known = new Set(before.map(edgeKey));
  for (const key of edgesOf(now).map(edgeKey)) {
    const drawn = trace.edges.get(key);
    if (drawn && !known.has(key)) drawn.change = "added";
  }
  const nodes = earlier.nodes.map((node) => toNode(node));
  addRemoved(trace, before, nodes, side);
  addOmissions(trace, earlier);
}
