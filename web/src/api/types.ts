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

/** A run as it stood at the instant in the variable `at`, or as it is now without one. */
export function runFields(at?: string): string {
  const then = at ? `(at: ${at})` : "";
  return `id job { namespace name } state${then} startedAt endedAt${then} error${then} subject roles`;
}

export interface Run {
  id: string;
  job: Named;
  state: RunState;
  startedAt: string;
  endedAt: string | null;
  error: string | null;
  subject: string | null;
  roles: string[];
}

/** Several jobs may use one run id. */
export function runKey({ id, job }: Run): string {
  return JSON.stringify([id, job.namespace, job.name]);
}

export const GRANT = "role capabilities rowFiltered since until";
export interface Grant {
  role: string;
  capabilities: string[];
  rowFiltered: boolean;
  since: string;
  until: string | null;
}

export const GRANT_ACCESS = "access { field { name } visibility }";
export interface GrantAccess {
  access: { field: { name: string }; visibility: Visibility }[];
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
