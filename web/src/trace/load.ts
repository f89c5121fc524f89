import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ApiError } from "../api/client";
import { ask } from "../api/hooks";
import type { ExposureKind, Notice, Page } from "../api/types";
import { sentenceCase } from "../ui/words";
import { withReadableTimes } from "../view/time";
import type { View } from "../view/view";
import { type Expansion, expansionsOf } from "./expansions";
import {
  type ApiColumn,
  addFound,
  addLineage,
  columnNode,
  type Found,
  fromWholeEdge,
  type Lineage,
  toNode,
  type WholeEdge,
} from "./merge";
import { edgeKey, emptyTrace, SIDES, type Side, type Trace } from "./model";
import { exposureRequest, firstWalk, searchRequest, type Walk, walkRequest } from "./queries";
import { fontsLoaded } from "./textWidth";

/** Each column of an expanded card is one request. A card with more keeps its button. */
const COLUMNS_PER_EXPANSION = 25;

type WalkAnswer = Partial<Record<Side, Lineage>>;
export type SearchAnswer = Partial<Record<Side, Found>>;

function askWalk(view: View, walk: Walk): Promise<WalkAnswer> {
  const { query, variables } = walkRequest(view, walk);
  return ask(query, variables);
}

function addAnswer(trace: Trace, answer: WalkAnswer, from: number) {
  for (const side of SIDES) if (answer[side]) addLineage(trace, answer[side], side, from);
  trace.notices.push(...noticesOf(answer));
}

/** The page says these in its own words, with a button that helps. */
const SAID_BY_THE_PAGE = ["TRUNCATED", "STALE", "BLIND_SPOT"];
/** That lineage ends on one side needs no explaining while the other side has some. */
const ENDS = ["NO_LINEAGE", "NO_COLUMN_LINEAGE"];
const SILENT_ON_THE_SIDE = ["OUTSIDE_WINDOW", "ONLY_INDIRECT"];

function noticesOf(answer: WalkAnswer): Notice[] {
  const hasEdges = SIDES.some((side) => answer[side]?.edges?.length);
  return SIDES.flatMap((side) =>
    (answer[side]?.notices ?? [])
      .filter(({ code }) => !SAID_BY_THE_PAGE.includes(code) && !(hasEdges && ENDS.includes(code)))
      .map(({ code, message }) => ({
        code,
        message: (SILENT_ON_THE_SIDE.includes(code) ? `${sentenceCase(side)}: ` : "") + withReadableTimes(message),
      })),
  );
}

async function reach(trace: Trace, view: View, { side, id, depth = 0 }: Expansion) {
  // A search knows nothing of what changed, so in a comparison its edges would pass for unchanged.
  if (view.compare || trace.nodes.has(id)) return;
  const walk = { ...firstWalk(view), sides: [side], depth };
  const { query, variables } = searchRequest(view, walk, { text: "", ids: [id] });
  const found = (await ask<SearchAnswer>(query, variables))[side];
  if (found) addFound(trace, found, side);
}

async function expand(trace: Trace, view: View, { side, id: datasetId }: Expansion) {
  const nodes = [...trace.nodes.values()]
    .filter((node) => node.dataset.id === datasetId && node.more.includes(side))
    .slice(0, COLUMNS_PER_EXPANSION);
  const walks = nodes.map(async ({ dataset, column, hop }) => ({
    hop,
    answer: await askWalk(view, { dataset, field: column?.name, sides: [side], depth: 1 }),
  }));
  for (const { answer, hop } of await Promise.all(walks)) addAnswer(trace, answer, hop);
}

export async function loadLineage(view: View): Promise<Trace> {
  const walk = firstWalk(view);
  const answer = await askWalk(view, walk);
  const start = (answer.upstream ?? answer.downstream)?.nodes[0];
  if (!start) throw new ApiError("The server's answer does not hold the start of the trace.");
  const trace = emptyTrace(walk.field === undefined ? "dataset" : "field", toNode(start));
  addAnswer(trace, answer, 0);
  for (const each of expansionsOf(view.expand)) await (each.depth === undefined ? expand : reach)(trace, view, each);
  trace.notices = [...new Map(trace.notices.map((notice) => [notice.message, notice])).values()];
  return trace;
}

interface Exposure {
  role: string;
  kind: ExposureKind;
  certain: boolean;
  restricted: ApiColumn;
  exposed: ApiColumn;
  path: WholeEdge[];
}

async function loadExposure(view: View, cursor?: string): Promise<Trace> {
  const { query, variables } = exposureRequest(view, cursor);
  const { exposures } = await ask<{ exposures: Page<Exposure> }>(query, variables);
  const found = exposures.items.find(
    ({ restricted, exposed }) =>
      exposed.id === view.exposed && restricted.name === view.field && restricted.dataset.name === view.dataset,
  );
  if (!found && exposures.next) return loadExposure(view, exposures.next);
  if (!found) throw new ApiError("This exposure does not exist at this time. It may have been closed.", "NOT_FOUND");
  const trace = emptyTrace("field", columnNode(found.restricted));
  const exposed = columnNode(found.exposed, found.path.length);
  trace.nodes.set(exposed.id, exposed);
  for (const [index, edge] of found.path.entries()) {
    for (const node of [columnNode(edge.source, index), columnNode(edge.target, index + 1)]) {
      if (!trace.nodes.has(node.id)) trace.nodes.set(node.id, node);
    }
    trace.edges.set(edgeKey(fromWholeEdge(edge)), fromWholeEdge(edge));
  }
  return { ...trace, exposure: { role: found.role, kind: found.kind, certain: found.certain, exposed } };
}

export function useTrace(view: View) {
  const { panel: _panel, more: _more, pin: _pin, ...asked } = view;
  return useQuery({
    queryKey: ["trace", asked],
    queryFn: async () => {
      const [trace] = await Promise.all([view.exposed ? loadExposure(view) : loadLineage(view), fontsLoaded()]);
      return trace;
    },
    placeholderData: keepPreviousData,
    structuralSharing: false,
  });
}
