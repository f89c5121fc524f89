import type { Diagram } from "./diagram";
import { ends, groupBy, SIDES, type Trace, type TraceEdge } from "./model";

/** Makes the function that gives the ids of the anchors, cards and links on a node's whole path. */
export function pathFinder(trace: Trace, diagram: Diagram): (nodeId: string) => Set<string> {
  const linkOf = new Map<TraceEdge, string>(diagram.links.flatMap(({ id, edges }) => edges.map((edge) => [edge, id])));
  const walks = SIDES.map((side) => ({
    side,
    leaving: groupBy(trace.edges.values(), (edge) => ends(edge, side)[0]),
  }));
  return (nodeId) => {
    const highlighted = new Set<string>();
    const highlight = (id: string) => {
      const anchor = diagram.anchorOf.get(id) ?? "";
      highlighted.add(anchor).add(diagram.cardOf.get(anchor)?.id ?? "");
    };
    for (const { side, leaving } of walks) {
      const reached = new Set([nodeId]);
      for (const id of reached) {
        highlight(id);
        for (const edge of leaving.get(id) ?? []) {
          highlighted.add(linkOf.get(edge) ?? "");
          reached.add(ends(edge, side)[1]);
        }
      }
    }
    return highlighted;
  };
}
