import { createStore } from "../ui/store";
import { apiKey, keyRequest } from "./key";

export type Variables = Record<string, unknown>;

export class ApiError extends Error {
  constructor(
    message: string,
    readonly code?: string,
    readonly suggestions: string[] = [],
  ) {
    super(message);
  }
}

interface Answer<T> {
  data?: T | null;
  errors?: { message: string; extensions?: { code?: string; suggestions?: string[] } }[];
  error?: string;
  extensions?: { stale?: unknown };
}

/** Whether any answer since the last refresh came before the server had caught up with the events that it accepted. */
export const stale = createStore(false);

function refusal(status: number, key: string | null): string {
  if (status === 403) return "This key is not allowed to do that. Enter one with a wider scope.";
  return key ? "The server did not accept that key." : "This server needs an API key with the read scope.";
}

async function send(body: object, key: string | null, signal?: AbortSignal): Promise<Response> {
  const response = await fetch("graphql", {
    method: "POST",
    headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify(body),
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new ApiError("The server cannot be reached. Check that it is running.");
  });
  if (response.status === 401 || (response.status === 403 && key)) {
    throw new ApiError(refusal(response.status, key), "KEY");
  }
  return response;
}

export function isKeyError(error: unknown): error is ApiError {
  return error instanceof ApiError && error.code === "KEY";
}

/** Throws unless the server lets this key read. */
export async function checkKey(key: string) {
  await send({ query: "query CheckKey { status { version } }" }, key);
}

export async function post<T>(body: object, signal?: AbortSignal): Promise<Answer<T>> {
  const response = await send(body, apiKey.get(), signal).catch((error) => {
    if (isKeyError(error)) keyRequest.set(error.message);
    throw error;
  });
  return response.json().catch(() => {
    throw new ApiError(`The server answered with status ${response.status} and no JSON.`);
  });
}

export async function request<T>(query: string, variables: Variables = {}, signal?: AbortSignal): Promise<T> {
  const answer = await post<T>({ query, variables }, signal);
  const [error] = answer.errors ?? [];
  if (error?.extensions?.code === "FORBIDDEN") keyRequest.set(refusal(403, apiKey.get()));
  if (error) throw new ApiError(error.message, error.extensions?.code, error.extensions?.suggestions);
  if (!answer.data) throw new ApiError(answer.error ?? "The server's answer held no data.");
  if (answer.extensions?.stale) stale.set(true);
  return answer.data;
}
