/** Decides what of a trace is drawn. Whatever does not fit joins a group, so a drawing stays small for any trace. */

import type { Gap } from "./gaps";
import { groupBy, push, type Side, type Trace, type TracedDataset, type TraceNode } from "./model";

const CARDS_PER_HOP = 8;
const ROWS_PER_CARD = { usual: 10, crowded: 4 };
const CROWDED_FROM = 6;
const MORE_AT_A_TIME = 10;
const FURTHEST_HOP = 15;

/** Nodes that are drawn as one: the datasets that do not fit in a hop, or the columns that do not fit in a card. */
export interface Group {
  id: string;
  of: "datasets" | "columns";
  nodes: TraceNode[];
  size: number;
  /** False past the furthest hop, where members are only drawn one by one. */
  growable: boolean;
}

export interface Card {
  id: string;
  /** Absent when the whole card is a group or a gap. */
  dataset?: TracedDataset;
  rows: TraceNode[];
  group?: Group;
  gap?: Gap;
  untraced: number;
  more: Side[];
}

export interface Shown {
  more: string[];
  pin: string[];
}

/** Keeps what is pinned and the first of the rest. A group of one would save no room, so none is made. */
function fit<T>(items: T[], capacity: number, pinned: (item: T) => boolean): [T[], T[]] {
  if (capacity > 0 && items.length <= capacity + 1) return [items, []];
  const kept = new Set([...items.slice(0, capacity), ...items.filter(pinned)]);
  return [items.filter((item) => kept.has(item)), items.filter((item) => !kept.has(item))];
}

function capacityOf(groupId: string, usual: number, { more }: Shown): number {
  return usual + MORE_AT_A_TIME * more.filter((id) => id === groupId).length;
}

function datasetCard(
  dataset: TracedDataset,
  nodes: TraceNode[],
  usualRows: number,
  shown: Shown,
  pinned: Set<string>,
): Card {
  const columns = nodes.filter((node) => node.column);
  const id = `columns-${dataset.id}`;
  const [rows, rest] = fit(columns, capacityOf(id, usualRows, shown), (node) => pinned.has(node.id));
  return {
    id: dataset.id,
    dataset,
    rows,
    group: rest.length ? { id, of: "columns", nodes: rest, size: rest.length, growable: true } : undefined,
    untraced: Math.max(0, dataset.fieldCount - columns.filter((node) => !node.column?.removed).length),
    more: [...new Set(nodes.flatMap((node) => node.more))],
  };
}

function hopOf(nodes: TraceNode[]): number {
  const nearest = nodes.reduce((best, { hop }) => (Math.abs(hop) < Math.abs(best) ? hop : best), Infinity);
  return Math.max(-FURTHEST_HOP - 1, Math.min(FURTHEST_HOP + 1, nearest));
}

/** A pinned node brings the nodes between it and the start, so that its line does not come out of a group. */
function withParents(ids: string[], { nodes }: Trace, neighbours: Map<string, string[]>): Set<string> {
  const pinned = new Set(ids);
  const hop = (id: string) => nodes.get(id)?.hop ?? 0;
  for (const id of pinned) {
    const parents = (neighbours.get(id) ?? []).filter((other) => hop(other) === hop(id) - Math.sign(hop(id)));
    if (hop(id) && parents[0] && !parents.some((parent) => pinned.has(parent))) pinned.add(parents[0]);
  }
  return pinned;
}

export function chooseCards(trace: Trace, shown: Shown): Card[] {
  const neighbours = new Map<string, string[]>();
  const differing = new Set<string>();
  for (const { sourceId, targetId, change } of trace.edges.values()) {
    push(neighbours, sourceId, targetId);
    push(neighbours, targetId, sourceId);
    if (change) differing.add(sourceId).add(targetId);
  }
  const pinned = withParents([trace.start.id, trace.exposure?.exposed.id ?? "", ...shown.pin], trace, neighbours);
  const differs = (node?: TraceNode) => Number(differing.has(node?.id ?? ""));
  const differingFirst = [...trace.nodes.values()].sort((a, b) => differs(b) - differs(a));
  const datasets = groupBy(differingFirst, (node) => node.dataset.id);
  const hops = [...groupBy(datasets.values(), hopOf)].sort(([a], [b]) => Math.abs(a) - Math.abs(b));
  const drawn = new Set<string>();
  const cards: Card[] = [];
  for (const [hop, members] of hops) {
    // Those with a changed edge come first, then those that touch what is already drawn, then the best connected.
    const ranked = members
      .map((nodes) => {
        const around = nodes.flatMap((node) => neighbours.get(node.id) ?? []);
        const dataset = (nodes[0] as TraceNode).dataset;
        return { dataset, nodes, touches: Number(around.some((id) => drawn.has(id))), degree: around.length };
      })
      .sort(
        (a, b) =>
          differs(b.nodes[0]) - differs(a.nodes[0]) ||
          b.touches - a.touches ||
          b.degree - a.degree ||
          (a.dataset.name < b.dataset.name ? -1 : 1),
      );
    const id = `hop${hop}`;
    const growable = Math.abs(hop) <= FURTHEST_HOP;
    const capacity = growable ? capacityOf(id, CARDS_PER_HOP, shown) : 0;
    const [kept, rest] = fit(ranked, capacity, ({ nodes }) => nodes.some((node) => pinned.has(node.id)));
    const rows = ROWS_PER_CARD[kept.length < CROWDED_FROM ? "usual" : "crowded"];
    for (const { dataset, nodes } of kept) {
      cards.push(datasetCard(dataset, nodes, rows, shown, pinned));
      for (const node of nodes) drawn.add(node.id);
    }
    if (!rest.length) continue;
    const group: Group = { id, of: "datasets", nodes: rest.flatMap(({ nodes }) => nodes), size: rest.length, growable };
    cards.push({ id, rows: [], group, untraced: 0, more: [] });
  }
  return cards;
}
