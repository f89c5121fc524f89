/** Which part of a drawing is on screen at first. */

import { expansionsOf } from "../trace/expansions";
import { type PlacedCard, SIZE } from "../trace/layout";
import type { View } from "../view/view";
import type { Drawing } from "./scene";

const MARGIN = { x: 36, top: 24, bottom: 68 };
export const ZOOM = { least: 0.08, small: 0.35, readable: 0.55, comfortable: 0.85, most: 1.1 };

interface Size {
  width: number;
  height: number;
}

/** The card that the user last asked about. For the start, also its groups, which hold most of a hub. */
function cardsInFocus({ layout, diagram, trace }: Drawing, { panel, expand, pin }: View): PlacedCard[] {
  const subject = panel.split(/[:_]/).at(-1);
  const asked = [panel.startsWith("group:") && pin.at(-1), subject, expansionsOf(expand).at(-1)?.id];
  const cardId = (id: string) => diagram.cardOf.get(diagram.anchorOf.get(id) ?? id)?.id;
  const start = trace.start.dataset.id;
  const focus = asked.map((id) => id && cardId(id)).find(Boolean) || start;
  const joined = diagram.links.map(({ from, to }) => [cardId(from), cardId(to)]).filter((ids) => ids.includes(start));
  const beside = new Set(focus === start ? joined.flat() : []);
  return layout.cards.filter((card) => card.id === focus || (beside.has(card.id) && card.group?.of === "datasets"));
}

function span(starts: number[], ends: number[]) {
  const [from, to] = [Math.min(...starts), Math.max(...ends)];
  return { middle: (from + to) / 2, length: to - from };
}

/** Centres what fits. What does not fit is shown around `focus`, without empty space at either end. */
function offset(available: number, extent: number, focus: number): number {
  return extent <= available
    ? (available - extent) / 2
    : Math.min(0, Math.max(available - extent, available / 2 - focus));
}

export function viewportOf(drawing: Drawing, view: View, frame: Size, leastZoom: number) {
  const [width, height] = [frame.width - 2 * MARGIN.x, frame.height - MARGIN.top - MARGIN.bottom];
  const { layout } = drawing;
  const cards = cardsInFocus(drawing, view);
  const across = span(
    cards.map(({ x }) => x),
    cards.map(({ x }) => x + SIZE.width),
  );
  const down = span(
    cards.map(({ y }) => y),
    cards.map((card) => card.y + card.height),
  );
  const whole = Math.max(ZOOM.least, Math.min(ZOOM.most, width / layout.width, height / layout.height));
  const part = Math.max(ZOOM.small, Math.min(ZOOM.comfortable, width / across.length, height / down.length));
  // A graph that would be too small to read whole is shown in part.
  const zoom = whole < leastZoom ? Math.max(whole, part) : whole;
  const x = MARGIN.x + offset(width, layout.width * zoom, across.middle * zoom);
  const y = MARGIN.top + offset(height, layout.height * zoom, down.middle * zoom);
  return { x: Math.round(x), y: Math.round(y), zoom };
}
