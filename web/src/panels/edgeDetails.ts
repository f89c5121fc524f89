import { useQuery } from "@tanstack/react-query";
import { ask } from "../api/hooks";
import { fieldRef, nameRef, RUN, type Run } from "../api/types";
import { type EdgeIdentity, edgeKey, type TraceEdge, type TraceNode } from "../trace/model";
import { useView } from "../view/navigation";
import { when } from "../view/time";

export interface Transformation {
  type: string;
  subtype: string | null;
  description: string | null;
  masking: boolean;
}

export interface Operation {
  name: string;
  description: string | null;
  type: "READ" | "TRANSFORM" | "WRITE";
  stage: string | null;
  /** Set for a line of a recipe, whose text is then the description. */
  line: number | null;
  inputs: string[];
  outputs: string[];
}

export interface EdgeDetails {
  wholeDataset: boolean;
  transformations: Transformation[];
  operations: Operation[];
  /** Of the write that made the edge at the time on screen. Its job may have run other SQL since. */
  sql: string | null;
  runs: Run[];
}

const EDGE = `sourceId targetId job { namespace name } sql runs(first: 5) { ${RUN} }`;

const FIELD_EDGES = `query EdgeDetails(
  $field: FieldRef!, $direction: Direction!, $indirect: Boolean!, $window: Window, $at: DateTime
) {
  lineage: fieldLineage(field: $field, direction: $direction, depth: 1, indirect: $indirect, window: $window, at: $at) {
    edges {
      ${EDGE}
      wholeDataset
      transformations { type subtype description masking }
      operations { name type description stage line inputs outputs }
    }
  }
}`;

const DATASET_EDGES = `query DatasetEdgeDetails($dataset: DatasetRef!, $direction: Direction!, $window: Window, $at: DateTime) {
  lineage: datasetLineage(dataset: $dataset, direction: $direction, depth: 1, window: $window, at: $at) {
    edges { ${EDGE} }
  }
}`;

const NO_DETAILS: EdgeDetails = { wholeDataset: false, transformations: [], operations: [], sql: null, runs: [] };

/** A trace holds only what it takes to draw an edge. The rest is fetched when the edge is opened. */
export function useEdgeDetails(edge: TraceEdge, source: TraceNode, target: TraceNode) {
  const view = useView();
  const { indirect } = view;
  const time = edge.change === "removed" ? { at: view.compare } : when(view);

  async function seenFrom({ dataset, column }: TraceNode, direction: "BACKWARD" | "FORWARD") {
    type Answer = { lineage: { edges: (EdgeIdentity & Partial<EdgeDetails>)[] } };
    const start = column
      ? { field: fieldRef({ dataset, name: column.name }), indirect }
      : { dataset: nameRef(dataset) };
    const { lineage } = await ask<Answer>(column ? FIELD_EDGES : DATASET_EDGES, { ...start, direction, ...time });
    return lineage.edges.find((found) => edgeKey(found) === edgeKey(edge));
  }

  return useQuery({
    queryKey: ["edge", edge, indirect, time],
    queryFn: async (): Promise<EdgeDetails> => {
      if (edge.guessed) return NO_DETAILS;
      // A staging table that was emptied has no lineage of its own, but its sources still lead to it.
      return { ...NO_DETAILS, ...((await seenFrom(target, "BACKWARD")) ?? (await seenFrom(source, "FORWARD"))) };
    },
  });
}
