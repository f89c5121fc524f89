/** What the user loaded beyond the first walk, as the view's `expand` spells it. */

import { SIDES, type Side } from "./model";

export interface Expansion {
  side: Side;
  /** A card, whose next hop is loaded. With `depth`, a node past the limit, which is looked for within so many hops. */
  id: string;
  depth?: number;
}

export function expansionText({ side, id, depth }: Expansion): string {
  return depth === undefined ? `${side}:${id}` : `${side}:${id}:${depth}`;
}

export function expansionsOf(texts: string[]): Expansion[] {
  return texts.flatMap((text) => {
    const [named, id, depth] = text.split(":");
    const side = SIDES.find((each) => each === named);
    return side && id ? [{ side, id, depth: depth === undefined ? undefined : Number(depth) || 0 }] : [];
  });
}
