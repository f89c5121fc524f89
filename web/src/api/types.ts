/** The parts of the GraphQL schema that several views share, each beside the selection that fetches it. */

export type Visibility = "VISIBLE" | "MASKED" | "PARTIAL" | "HIDDEN" | "UNKNOWN";
export type RunState = "RUNNING" | "COMPLETE" | "FAIL" | "ABORT";
export type Truncation = "DEPTH" | "LIMIT" | "TIMEOUT";

export interface Page<T> {
  items: T[];
  next: string | null;
  totalCount: number;
}

export interface Named {
  namespace: string;
  name: string;
}

export interface Notice {
  code: string;
  message: string;
}

export const DATASET = "id namespace name type fieldCount";
export interface Dataset extends Named {
  id: string;
  type: string | null;
  fieldCount: number;
}

export const FIELD_NAME = "id name dataset { namespace name }";
export interface FieldName {
  id: string;
  name: string;
  dataset: Named;
}

export const TAG = `key value source inheritedFrom { ${FIELD_NAME} }`;
export interface Tag {
  key: string;
  value: string | null;
  source: string | null;
  inheritedFrom: FieldName | null;
}

export const RUN = "id state startedAt endedAt error subject roles";
export interface Run {
  id: string;
  state: RunState;
  startedAt: string;
  endedAt: string | null;
  error: string | null;
  subject: string | null;
  roles: string[];
}

export const GRANT = "role capabilities rowFiltered visibleFields maskedFields since until";
export interface Grant {
  role: string;
  capabilities: string[];
  rowFiltered: boolean;
  visibleFields: string[];
  maskedFields: string[];
  since: string;
  until: string | null;
}

export interface Access {
  role: string;
  visibility: Visibility;
  rowFiltered: boolean;
}

export type ExposureKind = "DOWNSTREAM" | "SAME_ORIGIN" | "NO_GRANT";

export const BLIND_SPOT = "kind message dataset { namespace name } job { namespace name }";
export interface BlindSpot {
  kind: string;
  message: string;
  dataset: Named;
  job: Named | null;
}

export function fieldRef({ dataset, name }: Pick<FieldName, "dataset" | "name">) {
  return { namespace: dataset.namespace, dataset: dataset.name, field: name };
}

export function nameRef({ namespace, name }: Named): Named {
  return { namespace, name };
}
