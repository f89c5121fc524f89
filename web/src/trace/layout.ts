/** Places the cards in layers and routes the lines. The canvas and the exported pictures share this geometry. */

import dagre from "@dagrejs/dagre";
import type { Card } from "./cards";
import type { Diagram, DiagramLink } from "./diagram";
import { groupBy, push } from "./model";

/** Kept in step with canvas.css. */
export const SIZE = { width: 224, header: 64, row: 28, footer: 28, padding: 4, gap: 84 };
const LANE = 7;

export interface Point {
  x: number;
  y: number;
}

export interface PlacedCard extends Card, Point {
  height: number;
}

export interface PlacedLink extends DiagramLink {
  path: string;
  arrow: string;
  middle: Point;
}

export interface Layout {
  cards: PlacedCard[];
  links: PlacedLink[];
  width: number;
  height: number;
}

function rowCount(card: Card): number {
  return card.rows.length + (card.group?.of === "columns" ? 1 : 0);
}

function heightOf(card: Card): number {
  const rows = rowCount(card);
  return (
    SIZE.header +
    (rows ? rows * SIZE.row + 2 * SIZE.padding : 0) +
    (card.untraced || card.gap?.crossable ? SIZE.footer : 0)
  );
}

export function rowMiddle(index: number): number {
  return SIZE.header + SIZE.padding + (index + 0.5) * SIZE.row;
}

function anchorY(card: PlacedCard, anchor: string): number {
  if (!rowCount(card) || anchor === card.id) return card.y + SIZE.header / 2;
  const index = card.rows.findIndex((row) => row.id === anchor);
  return card.y + rowMiddle(index < 0 ? card.rows.length : index);
}

/** Sorts each card's rows towards the rows that they join, which removes most crossings between two cards. */
function sortRows(cards: PlacedCard[], links: DiagramLink[], cardOf: (anchor: string) => PlacedCard) {
  const joined = new Map<string, string[]>();
  for (const { from, to } of links) {
    push(joined, from, to);
    push(joined, to, from);
  }
  for (const card of [...cards, ...cards]) {
    const pulls = card.rows.map((row) => {
      const ys = (joined.get(row.id) ?? [row.id]).map((anchor) => anchorY(cardOf(anchor), anchor));
      return { row, pull: ys.reduce((sum, y) => sum + y, 0) / ys.length };
    });
    card.rows = pulls.sort((a, b) => a.pull - b.pull).map(({ row }) => row);
  }
}

function arrowAt({ x, y }: Point, heading: number): string {
  return `M${x} ${y}l${-7 * heading} -3.5v7z`;
}

function loop(source: Point, target: Point) {
  const reach = 30 + Math.min(30, Math.abs(source.y - target.y) / 6);
  const spread = source.y === target.y ? 7 : 0;
  const [from, to] = [source.y - spread, target.y + spread];
  return {
    path: `M${source.x} ${from}C${source.x + reach} ${from - spread} ${source.x + reach} ${to + spread} ${source.x + 6} ${to}`,
    arrow: arrowAt({ x: source.x, y: to }, -1),
    middle: { x: source.x + reach * 0.75, y: (from + to) / 2 },
  };
}

/** Curves across the gaps between layers, and runs straight through each layer on the way. */
function route(source: Point, target: Point, passes: Point[], heading: number) {
  const half = (heading * SIZE.width) / 2;
  const curve = (a: Point, b: Point) => `C${(a.x + b.x) / 2} ${a.y} ${(a.x + b.x) / 2} ${b.y} ${b.x} ${b.y}`;
  let path = `M${source.x} ${source.y}`;
  let at = source;
  for (const { x, y } of passes) {
    path += `${curve(at, { x: x - half, y })}H${x + half}`;
    at = { x: x + half, y };
  }
  const end = { x: target.x - 6 * heading, y: target.y };
  const middle = passes[passes.length >> 1] ?? { x: (at.x + end.x) / 2, y: (at.y + end.y) / 2 };
  return { path: path + curve(at, end), arrow: arrowAt(target, heading), middle };
}

/** Siblings are stacked in the order of their edges, around their parent. A group at the end would lie off screen. */
function groupsInTheMiddle<B extends { v: string; w: string }>(bundles: B[], { cards }: Diagram): B[] {
  const groups = new Set(cards.filter((card) => !card.dataset).map((card) => card.id));
  return [...groupBy(bundles, ({ v }) => v).values()].flatMap((siblings) => {
    const others = siblings.filter(({ w }) => !groups.has(w));
    return others.toSpliced(others.length >> 1, 0, ...siblings.filter(({ w }) => groups.has(w)));
  });
}

export function layOut(diagram: Diagram): Layout {
  const cardId = (anchor: string) => diagram.cardOf.get(anchor)?.id ?? "";
  const bundles = [...groupBy(diagram.links, ({ from, to }) => `${cardId(from)} ${cardId(to)}`).values()].map(
    (links) => ({ links, v: cardId(links[0]?.from ?? ""), w: cardId(links[0]?.to ?? "") }),
  );
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 26, edgesep: 22, ranksep: SIZE.gap, marginx: 0, marginy: 0 });
  for (const card of diagram.cards) graph.setNode(card.id, { width: SIZE.width, height: heightOf(card) });
  for (const { v, w, links } of groupsInTheMiddle(bundles, diagram)) {
    if (v !== w) graph.setEdge(v, w, { weight: links.some((link) => link.direct) ? 3 : 1 });
  }
  dagre.layout(graph);

  const cards = diagram.cards.map((card): PlacedCard => {
    const { x, y, height } = graph.node(card.id);
    return { ...card, height, x: Math.round(x - SIZE.width / 2), y: Math.round(y - height / 2) };
  });
  const byId = new Map(cards.map((card) => [card.id, card]));
  const cardOf = (anchor: string) => byId.get(cardId(anchor)) as PlacedCard;
  const layers = new Set(cards.map((card) => card.x + SIZE.width / 2));
  sortRows(cards, diagram.links, cardOf);

  const links = bundles.flatMap(({ v, w, links }) => {
    const bends: Point[] = v === w ? [] : graph.edge(v, w).points.slice(1, -1);
    const passes = bends.filter((point) => layers.has(Math.round(point.x)));
    const lane = Math.min(LANE, 20 / links.length);
    const y = (anchor: string) => anchorY(cardOf(anchor), anchor);
    return links
      .toSorted((a, b) => y(a.from) - y(b.from) || y(a.to) - y(b.to))
      .map((link, index): PlacedLink => {
        const [from, to] = [cardOf(link.from), cardOf(link.to)];
        const heading = to.x >= from.x ? 1 : -1;
        const source = { x: from.x + (heading > 0 ? SIZE.width : 0), y: y(link.from) };
        const target = { x: to.x + (heading > 0 ? 0 : SIZE.width), y: y(link.to) };
        const shifted = passes.map((pass) => ({ x: pass.x, y: pass.y + lane * (index - (links.length - 1) / 2) }));
        return { ...link, ...(v === w ? loop(source, target) : route(source, target, shifted, heading)) };
      });
  });
  // Direct lines come last, so that they lie on top.
  links.sort((a, b) => Number(a.direct) - Number(b.direct));
  const { width = SIZE.width, height = SIZE.header } = graph.graph();
  return { cards, links, width, height };
}
