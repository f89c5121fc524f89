import type { UseQueryResult } from "@tanstack/react-query";
import { LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { isKeyError } from "../api/client";
import { withReadableTimes } from "../view/time";
import type { Tone } from "./marks";

export function Loading({ what = "Loading" }: { what?: string }) {
  return (
    <div className="loading" role="status">
      <LoaderCircle className="spin" />
      {what}…
    </div>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Remark({ tone, icon: Icon, children }: { tone: Tone; icon: LucideIcon; children: ReactNode }) {
  return (
    <p className="notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <span>{children}</span>
    </p>
  );
}

export function Failure({ error, retry }: { error: Error; retry(): void }) {
  return (
    <div role="alert" className="failure">
      <Empty icon={TriangleAlert} title="That did not load">
        <p>{withReadableTimes(error.message)}</p>
        <button type="button" className="button" onClick={() => retry()}>
          Try again
        </button>
      </Empty>
    </div>
  );
}

export type Loadable<T> = Pick<UseQueryResult<T>, "data" | "error" | "isFetching" | "isRefetchError"> & {
  refetch(): void;
};

/** An answer that could not be renewed stays on screen and says so, unless it was the key that was refused. */
export function Loaded<T>({ answer, children }: { answer: Loadable<T>; children(data: T): ReactNode }) {
  const { data, error, isFetching, isRefetchError, refetch } = answer;
  if (error && (data === undefined || isKeyError(error))) return <Failure error={error} retry={refetch} />;
  if (data === undefined) return <Loading />;
  return (
    <>
      {isFetching && <span className="refreshing" aria-busy />}
      {isRefetchError && (
        <Remark tone="bad" icon={TriangleAlert}>
          This may be out of date. {error?.message}{" "}
          <button type="button" className="link" onClick={() => refetch()}>
            Try again
          </button>
        </Remark>
      )}
      {children(data)}
    </>
  );
}
