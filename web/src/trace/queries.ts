/** The GraphQL behind a trace. Users get these through "Copy as GraphQL", so they are laid out to be read. */

import type { Variables } from "../api/client";
import { BLIND_SPOT, DATASET, type Named } from "../api/types";
import { instant, when } from "../view/time";
import type { View } from "../view/view";
import type { Side } from "./model";

export interface Question {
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

const DIRECTION = { upstream: "BACKWARD", downstream: "FORWARD" };
const EDGE = "direct masking inferred approximate guessed job { namespace name }";

function columnFragment(withRoles: boolean): string {
  const visibility = withRoles ? "\n  visibility(roles: $roles, at: $seenAt)" : "";
  return `fragment Column on Field {
  id name type${visibility}
  dataset { ${DATASET} }
}`;
}

const FIELD_TRACE = `fragment Trace on FieldLineage {
  start { id }
  nodes { depth hasMore field { ...Column } }
  edges { sourceId targetId ${EDGE} }
  truncated
  blindSpots { ${BLIND_SPOT} }
  notices { code message }
}`;

const DATASET_TRACE = `fragment Trace on DatasetLineage {
  start { id }
  nodes { depth hasMore dataset { ${DATASET} } }
  edges { sourceId targetId job { namespace name } }
  truncated
  blindSpots { ${BLIND_SPOT} }
  notices { code message }
}`;

const WHOLE_EDGE = `fragment Edge on FieldEdge {
  source { ...Column }
  target { ...Column }
  ${EDGE}
}`;

const TYPES: Record<string, string> = {
  field: "FieldRef!",
  dataset: "DatasetRef!",
  depth: "Int",
  indirect: "Boolean!",
  limit: "Int!",
  window: "Window",
  at: "DateTime",
  earlier: "DateTime",
  after: "When",
  cursor: "String",
  role: "String",
  roles: "[String!]!",
  seenAt: "DateTime",
};

/** Declares, and sends, exactly the variables that the text uses. */
function question(name: string, selections: string[], fragments: string[], values: Variables): Question {
  const body = `{\n  ${selections.join("\n  ")}\n}\n\n${fragments.join("\n\n")}\n`;
  const used = Object.keys(TYPES).filter((variable) => new RegExp(`\\$${variable}\\b`).test(body));
  return {
    query: `query ${name}(${used.map((variable) => `$${variable}: ${TYPES[variable]}`).join(", ")}) ${body}`,
    variables: Object.fromEntries(used.map((variable) => [variable, values[variable]])),
  };
}

function viewValues(view: View): Variables {
  const time = when(view);
  return {
    ...time,
    indirect: view.indirect,
    limit: view.limit,
    earlier: view.compare,
    after: time.at || time.window ? time : undefined,
    roles: view.role,
    seenAt: instant(view),
  };
}

function fieldQuestion(view: View, { dataset, field, sides, depth }: Walk): Question {
  const selections = sides.flatMap((side) => {
    const walk = `field: $field, direction: ${DIRECTION[side]}, depth: $depth`;
    const trace = `${side}: fieldLineage(
    ${walk},
    indirect: $indirect, window: $window, at: $at, limit: $limit
  ) { ...Trace }`;
    const changes = `${side}Changes: lineageDiff(
    ${walk},
    indirect: $indirect, before: { at: $earlier }, after: $after
  ) {
    added { ...Edge } removed { ...Edge } changed { ...Edge }
    truncated
    blindSpots { ${BLIND_SPOT} }
  }`;
    return view.compare ? [trace, changes] : [trace];
  });
  const fragments = [FIELD_TRACE, ...(view.compare ? [WHOLE_EDGE] : []), columnFragment(view.role.length > 0)];
  return question("FieldTrace", selections, fragments, {
    ...viewValues(view),
    field: { namespace: dataset.namespace, dataset: dataset.name, field },
    depth: depth || undefined,
  });
}

function datasetQuestion(view: View, { dataset, sides, depth }: Walk): Question {
  const selections = sides.flatMap((side) => {
    const lineage = (alias: string, time: string) => `${alias}: datasetLineage(
    dataset: $dataset, direction: ${DIRECTION[side]}, depth: $depth, ${time}, limit: $limit
  ) { ...Trace }`;
    const trace = lineage(side, "window: $window, at: $at");
    return view.compare ? [trace, lineage(`${side}Earlier`, "at: $earlier")] : [trace];
  });
  return question("DatasetTrace", selections, [DATASET_TRACE], {
    ...viewValues(view),
    dataset: { namespace: dataset.namespace, name: dataset.name },
    depth: depth || undefined,
  });
}

export function walkQuestion(view: View, walk: Walk): Question {
  return walk.field === undefined ? datasetQuestion(view, walk) : fieldQuestion(view, walk);
}

export function exposureQuestion(view: View, cursor?: string): Question {
  const selection = `exposures(role: $role, dataset: $dataset, at: $at, after: $cursor) {
    items { role kind certain restricted { ...Column } exposed { ...Column } path { ...Edge } }
    next
  }`;
  return question("ExposurePath", [selection], [WHOLE_EDGE, columnFragment(view.role.length > 0)], {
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
