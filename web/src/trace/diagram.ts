/** Decides what of a trace is drawn. Whatever does not fit joins a group, so a drawing stays small for any trace. */

import type { Dataset } from "../api/types";
import { type Change, groupBy, push, type Side, type Trace, type TraceEdge, type TraceNode } from "./model";

const CARDS_PER_HOP = 8;
const ROWS_PER_CARD = { usual: 10, crowded: 4 };
const CROWDED_FROM = 6;
const MORE_AT_A_TIME = 10;
const FURTHEST_HOP = 15;
const MOST_LINKS = 800;

/** Nodes that are drawn as one: the datasets past the room of a hop, or the columns past the room of a card. */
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
  /** Absent when the whole card is a group. */
  dataset?: Dataset;
  rows: TraceNode[];
  group?: Group;
  untraced: number;
  more: Side[];
}

/** One line, for all the edges between two anchors. An anchor is a drawn node or a group. */
export interface DiagramLink {
  id: string;
  from: string;
  to: string;
  edges: TraceEdge[];
  direct: boolean;
  masking: boolean;
  inferred: boolean;
  approximate: boolean;
  change?: Change;
}

export interface Diagram {
  cards: Card[];
  links: DiagramLink[];
  anchorOf: Map<string, string>;
  cardOf: Map<string, Card>;
  undrawnLinks: number;
}

export interface Room {
  more: string[];
  pin: string[];
}

/** Keeps what is pinned and the first of the rest. A group of one would save no room, so none is made. */
function fit<T>(items: T[], room: number, pinned: (item: T) => boolean): [T[], T[]] {
  if (room > 0 && items.length <= room + 1) return [items, []];
  const kept = new Set([...items.slice(0, room), ...items.filter(pinned)]);
  return [items.filter((item) => kept.has(item)), items.filter((item) => !kept.has(item))];
}

function roomOf(groupId: string, usual: number, { more }: Room): number {
  return usual + MORE_AT_A_TIME * more.filter((id) => id === groupId).length;
}

function datasetCard(dataset: Dataset, nodes: TraceNode[], usualRows: number, room: Room, pinned: Set<string>): Card {
  const columns = nodes.filter((node) => node.column);
  const id = `columns-${dataset.id}`;
  const [rows, rest] = fit(columns, roomOf(id, usualRows, room), (node) => pinned.has(node.id));
  return {
    id: dataset.id,
    dataset,
    rows,
    group: rest.length ? { id, of: "columns", nodes: rest, size: rest.length, growable: true } : undefined,
    untraced: Math.max(0, dataset.fieldCount - columns.length),
    more: [...new Set(nodes.flatMap((node) => node.more))],
  };
}

function hopOf(nodes: TraceNode[]): number {
  const nearest = nodes.reduce((best, { hop }) => (Math.abs(hop) < Math.abs(best) ? hop : best), Infinity);
  return Math.max(-FURTHEST_HOP - 1, Math.min(FURTHEST_HOP + 1, nearest));
}

function chooseCards(trace: Trace, room: Room): Card[] {
  const pinned = new Set([trace.start.id, trace.exposure?.exposed.id ?? "", ...room.pin]);
  const neighbours = new Map<string, string[]>();
  for (const { sourceId, targetId } of trace.edges.values()) {
    push(neighbours, sourceId, targetId);
    push(neighbours, targetId, sourceId);
  }
  const datasets = groupBy(trace.nodes.values(), (node) => node.dataset.id);
  const hops = [...groupBy(datasets.values(), hopOf)].sort(([a], [b]) => Math.abs(a) - Math.abs(b));
  const drawn = new Set<string>();
  const cards: Card[] = [];
  for (const [hop, members] of hops) {
    // Datasets that touch what is already drawn come first, and among those the best connected.
    const ranked = members
      .map((nodes) => {
        const around = nodes.flatMap((node) => neighbours.get(node.id) ?? []);
        const dataset = (nodes[0] as TraceNode).dataset;
        return { dataset, nodes, touches: Number(around.some((id) => drawn.has(id))), degree: around.length };
      })
      .sort((a, b) => b.touches - a.touches || b.degree - a.degree || (a.dataset.name < b.dataset.name ? -1 : 1));
    const id = `hop${hop}`;
    const growable = Math.abs(hop) <= FURTHEST_HOP;
    const space = growable ? roomOf(id, CARDS_PER_HOP, room) : 0;
    const [kept, rest] = fit(ranked, space, ({ nodes }) => nodes.some((node) => pinned.has(node.id)));
    const rows = ROWS_PER_CARD[kept.length < CROWDED_FROM ? "usual" : "crowded"];
    for (const { dataset, nodes } of kept) {
      cards.push(datasetCard(dataset, nodes, rows, room, pinned));
      for (const node of nodes) drawn.add(node.id);
    }
    if (!rest.length) continue;
    const group: Group = { id, of: "datasets", nodes: rest.flatMap(({ nodes }) => nodes), size: rest.length, growable };
    cards.push({ id, rows: [], group, untraced: 0, more: [] });
  }
  return cards;
}

function toLink(from: string, to: string, edges: TraceEdge[]): DiagramLink {
  const changes = new Set(edges.map((edge) => edge.change));
  return {
    id: `${from}_${to}`,
    from,
    to,
    edges,
    direct: edges.some((edge) => edge.direct),
    // One edge that does not mask lets the value through.
    masking: edges.some((edge) => edge.masking) && edges.every((edge) => edge.masking || !edge.direct),
    inferred: edges.every((edge) => edge.inferred),
    approximate: edges.some((edge) => edge.approximate || edge.guessed),
    change: changes.size > 1 ? "changed" : [...changes][0],
  };
}

export function buildDiagram(trace: Trace, room: Room): Diagram {
  const cards = chooseCards(trace, room);
  const anchorOf = new Map<string, string>();
  const cardOf = new Map<string, Card>();
  for (const card of cards) {
    const own = trace.level === "dataset" && card.dataset ? [card.id] : card.rows.map((row) => row.id);
    for (const id of own) anchorOf.set(id, id);
    for (const node of card.group?.nodes ?? []) anchorOf.set(node.id, card.group?.id ?? "");
    for (const id of card.group ? [...own, card.group.id] : own) cardOf.set(id, card);
  }
  const links: DiagramLink[] = [];
  const anchors = (edge: TraceEdge) => [anchorOf.get(edge.sourceId), anchorOf.get(edge.targetId)];
  for (const edges of groupBy(trace.edges.values(), (edge) => anchors(edge).join()).values()) {
    const [from, to] = anchors(edges[0] as TraceEdge);
    const insideGroup = from === to && !trace.nodes.has(from ?? "");
    if (from && to && !insideGroup) links.push(toLink(from, to, edges));
  }
  links.sort((a, b) => Number(b.direct) - Number(a.direct));
  const undrawnLinks = Math.max(0, links.length - MOST_LINKS);
  return { cards, links: links.slice(0, MOST_LINKS), anchorOf, cardOf, undrawnLinks };
}
