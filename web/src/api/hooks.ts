import { infiniteQueryOptions, keepPreviousData, QueryClient, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { request, type Variables } from "./client";
import { apiKey } from "./key";
import type { Page } from "./types";

export const cache = new QueryClient({
  defaultOptions: {
    queries: { retry: false, staleTime: 30_000, refetchOnWindowFocus: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

// What one key could read must not stay on screen for the next.
apiKey.subscribe(() => cache.resetQueries());

function asking<T>(query: string, variables: Variables) {
  return {
    queryKey: [query, variables],
    queryFn: ({ signal }: { signal: AbortSignal }) => request<T>(query, variables, signal),
  };
}

export function ask<T>(query: string, variables: Variables = {}): Promise<T> {
  return cache.fetchQuery(asking<T>(query, variables));
}

interface Options {
  enabled?: boolean;
  keepPrevious?: boolean;
}

export function useAnswer<T>(query: string, variables: Variables = {}, { enabled, keepPrevious }: Options = {}) {
  return useQuery({
    ...asking<T>(query, variables),
    enabled,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
}

function paging<P extends Page<unknown>>(query: string, variables: Variables) {
  return infiniteQueryOptions({
    queryKey: ["pages", query, variables],
    queryFn: ({ pageParam, signal }) => request<{ page: P }>(query, { ...variables, after: pageParam }, signal),
    initialPageParam: null as string | null,
    getNextPageParam: (last) => last.page.next,
  });
}

/** Pages through a query that takes `$after` and names its result `page`. */
export function usePages<T>(query: string, variables: Variables = {}) {
  return useInfiniteQuery({
    ...paging<Page<T>>(query, variables),
    select: (data) => data.pages.flatMap(({ page }) => page.items),
  });
}

/** What the first page of `usePages` says beside its items. The two share one request. */
export function useFirstPage<T>(query: string, variables: Variables): T | undefined {
  return useInfiniteQuery(paging<T & Page<unknown>>(query, variables)).data?.pages[0]?.page;
}
