import { allSpots, type Trace } from "../trace/model";
import { DIRECTION, firstWalk } from "../trace/queries";
import { when } from "../view/time";
import type { View } from "../view/view";

/** JSON's escapes are Cypher's too, except that Neo4j reads `\u` before it reads strings. So none may follow `\\`. */
function literal(value: unknown): string {
  if (typeof value !== "string") return JSON.stringify(value ?? null);
  const parts = value.split(/(?<=\\)(?=u)/).map((part) => JSON.stringify(part));
  return parts.length > 1 ? `(${parts.join(" + ")})` : parts.join("");
}

/** Where the saved query's rows differ from this view. docs/neo4j-browser.md has the details. */
export function leftOutOfCypher(trace: Trace, view: View): string[] {
  return [
    trace.exposure !== undefined && "It gives the restricted column's trace, not the path of the exposure.",
    view.compare !== "" && "It gives the lineage of the time on screen, without the comparison.",
    view.role.length > 0 && "It leaves out what roles can read.",
    [...trace.edges.values()].some((edge) => edge.guessed) && "It leaves out guessed edges, which are not stored.",
    allSpots(trace).length > 0 && "It does not list blind spots.",
    trace.truncated.has("LIMIT") && "It has no limit, so it gives more than is loaded here.",
    "A dataset with several names appears under the one that its edge was stated with.",
    "It follows stored edges only: it can differ at an emptied staging table, a write through a virtual table, a renamed table, and a part of a struct that no event names.",
  ].filter((note) => note !== false);
}

/** The saved query for Neo4j Browser that matches the view, with the view's values in place of its parameters. */
export async function cypherOf(trace: Trace, view: View): Promise<string> {
  const { field } = firstWalk(view);
  const response = await fetch(`assets/${field === undefined ? "dataset-lineage" : "lineage-in-window"}.cypher`);
  if (!response.ok) throw new Error(`The server did not give its saved query (status ${response.status}).`);
  const { window, at } = when(view);
  const values: Record<string, unknown> = {
    // As they are stored. Those in the link may need a namespace map or another letter case.
    namespace: trace.start.dataset.namespace,
    dataset: trace.start.dataset.name,
    field: trace.start.column?.name,
    depth: view.depth || null,
    indirect: view.indirect,
    direction: DIRECTION[view.direction],
    ...window,
    at,
  };
  const query = (await response.text()).replace(/^\/\/ :param.*\r?\n/m, "");
  const notes = leftOutOfCypher(trace, view).map((note) => `// ${note}\n`);
  return query.replace(/\$(\w+)/g, (_, name: string) => literal(values[name])) + notes.join("");
}
