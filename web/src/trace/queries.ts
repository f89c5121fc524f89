/** The GraphQL behind a trace. Users get these through "Copy as GraphQL", so they are laid out to be read. */

import type { Variables } from "../api/client";
import type { Named } from "../api/types";
import { comparedTimes, instant, when } from "../view/time";
import type { View } from "../view/view";
import type { Side } from "./model";

export interface GraphqlRequest {
  query: string;
  variables: Variables;
}

/** One walk from one column, or from a dataset when there is no `field`. */
export interface Walk {
  dataset: Named;
  field?: string;
  sides: Side[];
  depth: number;
}

export const DIRECTION = { upstream: "BACKWARD", downstream: "FORWARD", both: "BOTH" };
const JOB = "job { namespace name }";
const MARKS = `direct masking inferred approximate guessed ${JOB}`;

const TABLE = `fragment Table on Dataset {
  id namespace name type(at: $seenAt) fieldCount(at: $seenAt) dropped(at: $seenAt)
}`;

function columnFragments({ role }: View): string[] {
  const visibility = role.length ? "\n  visibility(roles: $roles, at: $seenAt)" : "";
  const column = `fragment Column on Field {
  id name type(at: $seenAt) removed(at: $seenAt)${visibility}
  dataset { ...Table }
}`;
  return [column, TABLE];
}

const OMISSIONS = `complete truncated
    blindSpots { kind message dataset { id namespace name } sources { id namespace name } ${JOB} }`;

const TYPES: Record<string, string> = {
  field: "FieldRef!",
  dataset: "DatasetRef!",
  depth: "Int",
  indirect: "Boolean!",
  limit: "Int!",
  window: "Window",
  at: "DateTime",
  guess: "Boolean!",
  before: "When!",
  after: "When",
  text: "String!",
  ids: "[ID!]",
  cursor: "String",
  role: "String",
  roles: "[String!]!",
  seenAt: "DateTime",
};

/** Declares, and sends, exactly the variables that the text uses. */
export function buildRequest(
  name: string,
  selections: string[],
  fragments: string[],
  values: Variables,
): GraphqlRequest {
  const body = `${[`{\n  ${selections.join("\n  ")}\n}`, ...fragments].join("\n\n")}\n`;
  const used = Object.keys(TYPES).filter((variable) => new RegExp(`\\$${variable}\\b`).test(body));
  return {
    query: `query ${name}(${used.map((variable) => `$${variable}: ${TYPES[variable]}`).join(", ")}) ${body}`,
    variables: Object.fromEntries(used.map((variable) => [variable, values[variable]])),
  };
}

export function viewValues(view: View): Variables {
  const { indirect, limit, role } = view;
  const times = view.compare ? comparedTimes(view) : undefined;
  const compared = times && { before: when(times.before), after: when(times.after) };
  return { ...when(view), ...compared, indirect, guess: view.guess, limit, roles: role, seenAt: instant(view) };
}

/** What differs between a walk over columns and one over datasets. */
export function levelOf(view: View, { dataset, field, depth }: Omit<Walk, "sides">) {
  const { namespace, name } = dataset;
  const values = { ...viewValues(view), depth: depth || undefined };
  if (field === undefined) {
    return {
      name: "Dataset",
      trace: "datasetLineage(dataset: $dataset",
      search: "datasetLineageSearch(dataset: $dataset",
      diff: "datasetLineageDiff(dataset: $dataset",
      lists: ["added", "removed", "unchanged"],
      fragments: [
        "fragment Node on DatasetNode { depth hasMore dataset { ...Table } }",
        `fragment Edge on DatasetEdge { sourceId targetId ${JOB} }`,
        TABLE,
      ],
      values: { ...values, dataset: { namespace, name } },
    };
  }
  return {
    name: "Field",
    trace: "fieldLineage(field: $field, indirect: $indirect, guess: $guess",
    search: "fieldLineageSearch(field: $field, indirect: $indirect, guess: $guess",
    diff: "lineageDiff(field: $field, indirect: $indirect",
    lists: ["added", "removed", "changed", "unchanged"],
    fragments: [
      "fragment Node on FieldNode { depth hasMore field { ...Column } }",
      `fragment Edge on FieldEdge {\n  sourceId targetId ${MARKS}\n}`,
      ...columnFragments(view),
    ],
    values: { ...values, field: { namespace, dataset: name, field } },
  };
}

export function walkRequest(view: View, walk: Walk): GraphqlRequest {
  const level = levelOf(view, walk);
  const selections = walk.sides.map((side) => {
    const reach = `direction: ${DIRECTION[side]}, depth: $depth, limit: $limit`;
    const [start, time, edges] = view.compare
      ? [level.diff, "before: $before, after: $after", level.lists.map((list) => `${list} { ...Edge }`).join(" ")]
      : [level.trace, "window: $window, at: $at", "edges { ...Edge }\n    notices { code message }"];
    return `${side}: ${start},
    ${reach}, ${time}
  ) {
    nodes { ...Node }
    ${edges}
    ${OMISSIONS}
  }`;
  });
  return buildRequest(
    `${level.name}${view.compare ? "Comparison" : "Trace"}`,
    selections,
    level.fragments,
    level.values,
  );
}

/** Looks through the whole of a walk, also past the view's limit. */
export function searchRequest(view: View, walk: Walk, wanted: { text: string; ids?: string[] }): GraphqlRequest {
  const level = levelOf(view, walk);
  const selections = walk.sides.map(
    (side) => `${side}: ${level.search},
    direction: ${DIRECTION[side]}, depth: $depth, window: $window, at: $at, text: $text, ids: $ids
  ) { matches totalCount truncated nodes { ...Node } edges { ...Edge } }`,
  );
  return buildRequest(`${level.name}TraceSearch`, selections, level.fragments, { ...level.values, ...wanted });
}

export function exposureRequest(view: View, cursor?: string): GraphqlRequest {
  const selection = `exposures(role: $role, dataset: $dataset, at: $seenAt, after: $cursor) {
    items {
      role kind certain restricted { ...Column } exposed { ...Column }
      path { source { ...Column } target { ...Column } ${MARKS} }
    }
    next
  }`;
  return buildRequest("ExposurePath", [selection], columnFragments(view), {
    ...viewValues(view),
    role: view.role[0],
    dataset: { namespace: view.namespace, name: view.dataset },
    cursor,
  });
}

/** The walk that a view starts with, before any card is expanded. */
export function firstWalk(view: View): Walk {
  return {
    dataset: { namespace: view.namespace, name: view.dataset },
    field: view.field && view.level === "field" ? view.field : undefined,
    sides: view.direction === "both" ? ["upstream", "downstream"] : [view.direction],
    depth: view.depth,
  };
}
