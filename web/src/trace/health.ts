import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ask } from "../api/hooks";
import type { Dataset } from "../api/types";

export interface Health {
  lastWriteFailed: boolean;
  failingAssertions: number;
  overdue: boolean;
  oddVolume: boolean;
}

/** The server takes 100 aliases in one query. */
const AT_ONCE = 80;

async function healthOf(datasets: Dataset[], at?: string): Promise<[string, Health | undefined][]> {
  const declared = datasets.map((_, n) => `$namespace${n}: String!, $name${n}: String!`);
  const fields = datasets.map((_, n) => `d${n}: dataset(namespace: $namespace${n}, name: $name${n}) { ...Health }`);
  const query = `query CardHealth($at: DateTime, ${declared.join(", ")}) { ${fields.join(" ")} }
    fragment Health on Dataset { health(at: $at) { lastWriteFailed failingAssertions overdue oddVolume } }`;
  const names = datasets.flatMap(({ namespace, name }, n) => [
    [`namespace${n}`, namespace],
    [`name${n}`, name],
  ]);
  const answer = await ask<Record<string, { health: Health } | null>>(query, { at, ...Object.fromEntries(names) });
  return datasets.map(({ id }, n) => [id, answer[`d${n}`]?.health]);
}

/** By dataset id. Only drawn cards are asked about, and the drawing does not wait for the answer. */
export function useHealth(datasets: Dataset[], at?: string) {
  return useQuery({
    queryKey: ["health", at, datasets.map(({ id }) => id)],
    queryFn: async () => {
      const parts = Array.from({ length: Math.ceil(datasets.length / AT_ONCE) }, (_, n) => n * AT_ONCE);
      const found = await Promise.all(parts.map((from) => healthOf(datasets.slice(from, from + AT_ONCE), at)));
      return new Map(found.flat());
    },
    // Marks of another time must not linger.
    placeholderData: (previous, query) => (query?.queryKey[1] === at ? keepPreviousData(previous) : undefined),
    structuralSharing: false,
  });
}
