import { count } from "../ui/words";
import { allSpots, type Trace } from "./model";

export function nounOf({ level }: Trace): string {
  return level === "field" ? "column" : "dataset";
}

export function countWithMore({ nodes }: Trace): number {
  return [...nodes.values()].filter((node) => node.more.length).length;
}

/** Why the trace may not be the whole lineage. Nothing if it is. */
export function incompleteReasons(trace: Trace): string[] {
  const [open, spots] = [countWithMore(trace), allSpots(trace).length];
  return [
    trace.truncated.has("TIMEOUT") && "the server ran out of time",
    open > 0 && `lineage goes on beyond ${count(open, nounOf(trace))}`,
    spots > 0 && `it has ${count(spots, "blind spot")}`,
    trace.stale && "recent events are still on their way into the graph",
  ].filter((reason) => reason !== false);
}

/** In a few words, for exports. */
export function verdict(trace: Trace): string {
  if (trace.exposure) return `one path of a ${trace.exposure.certain ? "certain" : "possible"} exposure`;
  const reasons = incompleteReasons(trace);
  return reasons.length ? `incomplete: ${reasons.join("; ")}` : "complete";
}
