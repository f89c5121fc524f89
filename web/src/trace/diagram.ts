/** The cards of a drawing, and the lines between them. */

import { type Card, chooseCards, type Shown } from "./cards";
import { gapsOf } from "./gaps";
import { CHANGES, type Change, groupBy, type Trace, type TraceEdge } from "./model";

const MOST_LINKS = 800;

/** How far a line can be trusted: it stands for stated edges, only guessed ones, or the unknown way to a gap. */
export type Evidence = "stated" | "guessed" | "gap";

/** One line, for all the edges between two anchors. An anchor is a drawn node, a group or a card. */
export interface DiagramLink {
  id: string;
  from: string;
  to: string;
  edges: TraceEdge[];
  evidence: Evidence;
  direct: boolean;
  masking: boolean;
  inferred: boolean;
  approximate: boolean;
  /** What happened to any of its edges. */
  changes: Change[];
  /** What happened to all of them, if it is the same. */
  change?: Change;
}

export interface Diagram {
  cards: Card[];
  links: DiagramLink[];
  anchorOf: Map<string, string>;
  cardOf: Map<string, Card>;
  undrawnLinks: number;
}

function toLink(from: string, to: string, edges: TraceEdge[]): DiagramLink {
  const all = (has: (edge: TraceEdge) => boolean) => edges.length > 0 && edges.every(has);
  const changes = CHANGES.filter((change) => edges.some((edge) => edge.change === change));
  return {
    id: `${from}_${to}`,
    from,
    to,
    edges,
    evidence: edges.length ? (all((edge) => edge.guessed) ? "guessed" : "stated") : "gap",
    direct: !all((edge) => !edge.direct),
    // One edge that does not mask lets the value through.
    masking: edges.some((edge) => edge.masking) && all((edge) => edge.masking || !edge.direct),
    inferred: all((edge) => edge.inferred),
    approximate: edges.some((edge) => edge.approximate && !edge.guessed),
    changes,
    change: changes.find((change) => all((edge) => edge.change === change)),
  };
}

export function buildDiagram(trace: Trace, shown: Shown): Diagram {
  const cards = chooseCards(trace, shown);
  const anchorOf = new Map<string, string>();
  const cardOf = new Map<string, Card>();
  for (const card of cards) {
    const own = trace.level === "dataset" && card.dataset ? [card.id] : card.rows.map((row) => row.id);
    for (const id of own) anchorOf.set(id, id);
    for (const node of card.group?.nodes ?? []) anchorOf.set(node.id, card.group?.id ?? "");
    for (const id of [...own, card.id, card.group?.id ?? card.id]) cardOf.set(id, card);
  }
  const links: DiagramLink[] = [];
  for (const gap of gapsOf(trace, cards)) {
    const card = { id: gap.id, rows: [], gap, untraced: 0, more: [] };
    cards.push(card);
    cardOf.set(gap.id, card);
    links.push(gap.side === "upstream" ? toLink(gap.id, gap.beside, []) : toLink(gap.beside, gap.id, []));
  }
  const anchors = (edge: TraceEdge) => [anchorOf.get(edge.sourceId), anchorOf.get(edge.targetId)];
  for (const edges of groupBy(trace.edges.values(), (edge) => anchors(edge).join()).values()) {
    const [from, to] = anchors(edges[0] as TraceEdge);
    const insideGroup = from === to && !trace.nodes.has(from ?? "");
    if (from && to && !insideGroup) links.push(toLink(from, to, edges));
  }
  links.sort((a, b) => b.changes.length - a.changes.length || Number(b.direct) - Number(a.direct));
  const undrawnLinks = Math.max(0, links.length - MOST_LINKS);
  return { cards, links: links.slice(0, MOST_LINKS), anchorOf, cardOf, undrawnLinks };
}
