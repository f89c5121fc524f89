import {
  keepPreviousData,
  QueryClient,
  type UseInfiniteQueryResult,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import { request, stale, type Variables } from "./client";
import { apiKey } from "./key";
import type { Page } from "./types";

/** Any event can change any answer, so a cached one only fills the screen while it is asked for again. */
export const cache = new QueryClient({
  defaultOptions: {
    queries: { retry: false, staleTime: 0, refetchOnWindowFocus: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

// Signing out clears the screen. A new key leaves it in place, with whatever was being typed.
apiKey.subscribe(() => (apiKey.get() ? cache.invalidateQueries() : cache.resetQueries()));

/** Asks again for everything on screen. */
export function refresh() {
  stale.set(false);
  cache.invalidateQueries();
}

function optionsOf<T>(query: string, variables: Variables) {
  return {
    queryKey: [query, variables],
    queryFn: ({ signal }: { signal: AbortSignal }) => request<T>(query, variables, signal),
  };
}

export function ask<T>(query: string, variables: Variables = {}, { staleTime = 0 } = {}): Promise<T> {
  return cache.fetchQuery({ ...optionsOf<T>(query, variables), staleTime });
}

interface Options {
  enabled?: boolean;
  keepPrevious?: boolean;
}

export function useAnswer<T>(query: string, variables: Variables = {}, { enabled, keepPrevious }: Options = {}) {
  return useQuery({
    ...optionsOf<T>(query, variables),
    enabled,
    refetchOnWindowFocus: true,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

/** The first page, with the items of every page that is loaded. */
export type Pages<T> = UseInfiniteQueryResult<Page<T>>;

type Answer<P> = { page: P } | { owner: { page: P } | null };

const NO_PAGE: Page<never> = { items: [], next: null, totalCount: 0 };

/** Pages through a query that takes `$after`. Its list is named `page`, at the top or within `owner`. */
export function usePages<T>(query: string, variables: Variables = {}): Pages<T> {
  return useInfiniteQuery({
    queryKey: ["pages", query, variables],
    async queryFn({ pageParam, signal }) {
      const answer = await request<Answer<Page<T>>>(query, { ...variables, after: pageParam }, signal);
      return "page" in answer ? answer.page : (answer.owner?.page ?? NO_PAGE);
    },
    initialPageParam: null as string | null,
    getNextPageParam: (last) => last.next,
    refetchOnWindowFocus: true,
    select: ({ pages }) => ({ ...(pages[0] ?? NO_PAGE), items: pages.flatMap((page) => page.items) }),
  });
}
