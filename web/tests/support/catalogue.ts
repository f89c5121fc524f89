/** Events for the tests of the pages. Each test has a namespace of its own, since they share a server. */

import { now, write } from "./events";

export function namesIn(namespace: string) {
  return (name: string) => ({ namespace, name });
}

/** A time on a day of March 2026. */
export function march(day: number, clock = "10:00:00"): string {
  return `2026-03-${String(day).padStart(2, "0")}T${clock}Z`;
}

export function defined(dataset: object, facets: object, eventTime = now().eventTime) {
  return { ...now(), eventTime, dataset: { ...dataset, facets } };
}

export function schema(...names: string[]) {
  return { schema: { fields: names.map((name) => ({ name, type: "text" })) } };
}

/** The role tags that let a role select, each column being `visible` or `masked`. */
export function grant(role: string, columns: Record<string, string> = {}) {
  const key = `acl.role.${role}`;
  return [{ key, value: "select" }, ...Object.entries(columns).map(([field, value]) => ({ key, value, field }))];
}

export function tagged(...tags: object[][]) {
  return { tags: { tags: tags.flat() } };
}

export function ran(eventTime: string, parts: Parameters<typeof write>[0], eventType = "COMPLETE") {
  return { ...write(parts), eventTime, eventType };
}
