import type { UseInfiniteQueryResult, UseQueryResult } from "@tanstack/react-query";
import { LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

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

export function Failure({ error, retry }: { error: Error; retry(): void }) {
  return (
    <div role="alert" className="failure">
      <Empty icon={TriangleAlert} title="That did not load">
        <p>{error.message}</p>
        <button type="button" className="button" onClick={() => retry()}>
          Try again
        </button>
      </Empty>
    </div>
  );
}

export function Loaded<T>({ answer, children }: { answer: UseQueryResult<T>; children(data: T): ReactNode }) {
  if (answer.error) return <Failure error={answer.error} retry={answer.refetch} />;
  return answer.data === undefined ? <Loading /> : children(answer.data);
}

interface PagedProps<T> {
  pages: UseInfiniteQueryResult<T[]>;
  empty: ReactNode;
  children(items: T[]): ReactNode;
}

export function Paged<T>({ pages, empty, children }: PagedProps<T>) {
  if (pages.error) return <Failure error={pages.error} retry={pages.refetch} />;
  if (!pages.data) return <Loading />;
  return (
    <>
      {pages.data.length || pages.hasNextPage ? children(pages.data) : empty}
      {pages.hasNextPage && (
        <p className="more">
          Showing the first {pages.data.length.toLocaleString("en")}.
          <button type="button" className="button" disabled={pages.isFetching} onClick={() => pages.fetchNextPage()}>
            Load more
          </button>
        </p>
      )}
    </>
  );
}
