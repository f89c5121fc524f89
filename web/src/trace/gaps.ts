/** Where in the drawing each blind spot lies. */

import type { Card } from "./cards";
import { push, SIDES, type Side, type Spot, type Trace } from "./model";

/** The blind spots past which lineage may go on, on one side of one card. */
export interface Gap {
  id: string;
  side: Side;
  /** The id of that card. */
  beside: string;
  spots: Spot[];
  /** Whether the server can guess columns across it. */
  crossable: boolean;
}

/** These cast doubt on edges that are drawn, and hide no way of their own. */
const ON_THE_CARD = ["APPROXIMATE", "FIELD_REMOVED"];
const GUESSABLE = ["NO_COLUMN_LINEAGE", "SQL_NOT_READ"];

export function datasetsIn({ dataset, group }: Card): string[] {
  return dataset ? [dataset.id] : [...new Set(group?.nodes.map((node) => node.dataset.id))];
}

/** Makes the function that says whether guessed edges already lead from one dataset to another. */
function guessesOf({ nodes, edges }: Trace): (source: string, target: string) => boolean {
  const pair = (...ids: string[]) => ids.map((id) => nodes.get(id)?.dataset.id).join();
  const pairs = new Set([...edges.values()].filter((it) => it.guessed).map((it) => pair(it.sourceId, it.targetId)));
  return (source, target) => pairs.has([source, target].join());
}

export function gapsOf(trace: Trace, cards: Card[]): Gap[] {
  const holder = new Map(cards.flatMap((card) => datasetsIn(card).map((id) => [id, card.id])));
  const guessed = guessesOf(trace);
  return SIDES.flatMap((side) => {
    const byCard = new Map<string, Spot[]>();
    for (const spot of trace.blindSpots[side].values()) {
      const sources = spot.sources.filter(({ id }) => !guessed(id, spot.dataset.id));
      if (ON_THE_CARD.includes(spot.kind) || (spot.sources.length && !sources.length)) continue;
      const near = (side === "upstream" ? [spot.dataset] : sources).flatMap(({ id }) => holder.get(id) ?? []);
      for (const card of new Set(near)) push(byCard, card, { ...spot, sources });
    }
    return [...byCard].map(([beside, spots]) => ({
      id: `gap-${side}-${beside}`,
      side,
      beside,
      spots,
      crossable: trace.level === "field" && spots.some((spot) => GUESSABLE.includes(spot.kind) && spot.sources.length),
    }));
  });
}
