import { expansionText } from "../trace/expansions";
import { ends, type Side, stepOf } from "../trace/model";
import { LARGEST_LIMIT, type View } from "../view/view";
import type { Drawing } from "./scene";

export function nextLimit({ limit }: View): number {
  return Math.max(limit, Math.min(LARGEST_LIMIT, limit * 10));
}

/**
 * What the `+` of a card does: it loads the next hop. At a hub the limit cut that hop short, and would again, so there
 * it raises the limit and opens the group of the rest.
 */
export function expansionOf({ trace, diagram }: Drawing, view: View, datasetId: string, side: Side): Partial<View> {
  const open = [...trace.nodes.values()].filter((node) => node.dataset.id === datasetId && node.more.includes(side));
  const onward = (id: string) => [...trace.edges.values()].filter((edge) => ends(edge, side)[0] === id);
  const step = expansionText({ side, id: datasetId });
  const wasFollowed =
    view.expand.includes(step) || !view.depth || open.every(({ hop }) => hop * stepOf(side) < view.depth);
  const isHub = trace.truncated.has("LIMIT") && wasFollowed && open.every(({ id }) => onward(id).length > 0);
  if (!isHub) return { expand: [...view.expand, step] };
  const anchors = open.flatMap(({ id }) => onward(id)).map((edge) => diagram.anchorOf.get(ends(edge, side)[1]) ?? "");
  const groups = anchors.filter((anchor) => !trace.nodes.has(anchor));
  const group = groups.find((anchor) => !diagram.cardOf.get(anchor)?.dataset) ?? groups[0];
  return { limit: nextLimit(view), panel: group ? `group:${group}` : view.panel };
}
