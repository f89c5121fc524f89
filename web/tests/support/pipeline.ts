/** Small histories, each in a namespace of its own. Columns are named like `orders.amount`. */

import { now, write } from "./events";
import { url } from "./fixtures";
import { type Server, send } from "./server";

/** So many hours after the start of a day in the past. */
export function hour(hours: number): string {
  return new Date(Date.UTC(2025, 2, 3) + hours * 3_600_000).toISOString();
}

interface Details {
  at?: number;
  job?: string;
  state?: string;
  sql?: string;
  how?: string;
  /** Tables that it reads without column lineage. */
  reads?: string[];
  facets?: object;
}

export function schema(columns: Record<string, string | string[]>) {
  const fields = Object.entries(columns).map(([name, type]) =>
    Array.isArray(type) ? { name, type: "STRUCT", fields: type.map((part) => ({ name: part })) } : { name, type },
  );
  return { schema: { fields } };
}

export function pipeline(server: Server, namespace: string) {
  const named = (name: string) => ({ namespace, name });
  function column(text: string) {
    const cut = text.indexOf(".");
    return { ...named(text.slice(0, cut)), field: text.slice(cut + 1) };
  }
  return {
    named,
    send: (...events: object[]) => send(server.url, events),
    /** The address of the trace of a column, or of a table if there is no dot. */
    trace(start: string, view: Record<string, string> = {}) {
      const { name, field } = start.includes(".") ? column(start) : { name: start, field: "" };
      return url({ namespace, dataset: name, field, ...view }, server.url);
    },
    /** A run that fills each of the table's `columns` from the sources given. */
    run(table: string, columns: Record<string, string | string[]>, details: Details = {}) {
      const { at = 0, job = `make ${table}`, state = "COMPLETE", sql, how, reads = [], facets } = details;
      const transformations = [{ type: "DIRECT", subtype: how ? "TRANSFORMATION" : "IDENTITY", description: how }];
      const sources = Object.entries(columns).map(([name, from]) => [name, [from].flat().map(column)] as const);
      const fields = sources.map(([name, from]) => [
        name,
        { inputFields: from.map((it) => ({ ...it, transformations })) },
      ]);
      const lineage = fields.length ? { columnLineage: { fields: Object.fromEntries(fields) } } : {};
      const event = write({
        job: { ...named(job), facets: sql ? { sql: { query: sql } } : {} },
        inputs: [...new Set([...reads, ...sources.flatMap(([, from]) => from.map(({ name }) => name))])].map(named),
        outputs: [{ ...named(table), facets: { ...lineage, ...facets } }],
      });
      return { ...event, eventType: state, eventTime: hour(at) };
    },
    define: (table: string, facets: object, at = 0) => ({
      ...now(),
      eventTime: hour(at),
      dataset: { ...named(table), facets },
    }),
  };
}
