/** What every list that the server pages has: a text filter, a total, and Load more. */

import { SearchX, TriangleAlert, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Pages } from "../api/hooks";
import { change, replace, useView } from "../view/navigation";
import type { View } from "../view/view";
import { Empty, Loaded, Remark } from "./states";
import { useDebounced } from "./useDebounced";
import { count } from "./words";

/** The view's text filter, as the `text` argument of a list. */
export function useText(): string | undefined {
  return useView().q.trim() || undefined;
}

function TextFilter({ noun }: { noun: string }) {
  const { q } = useView();
  const [typed, setTyped] = useState(q);
  const debounced = useDebounced(typed);
  // Typing reaches the address after a pause. Back and links change the address, and so the text.
  useEffect(() => replace({ q: debounced }), [debounced]);
  useEffect(() => setTyped(q), [q]);
  return (
    <input
      type="search"
      className="input filter"
      aria-label={`Filter ${noun}s`}
      placeholder={`Filter ${noun}s`}
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
}

export function ActiveFilter({ label, without }: { label: string; without: Partial<View> }) {
  return (
    <button
      type="button"
      className="button"
      data-active
      aria-label={`Clear ${label}`}
      title={label}
      onClick={() => change(without)}
    >
      <span className="clipped">{label}</span>
      <X />
    </button>
  );
}

function LoadMore({ pages, total }: { pages: Pages<unknown>; total?: number }) {
  if (!pages.hasNextPage || !pages.data) return null;
  return (
    <>
      {pages.isFetchNextPageError && (
        <Remark tone="bad" icon={TriangleAlert}>
          The next page did not load. {pages.error.message}
        </Remark>
      )}
      <p className="more">
        Showing {pages.data.items.length.toLocaleString("en")} of {total?.toLocaleString("en") ?? "more"}.
        <button type="button" className="button" disabled={pages.isFetching} onClick={() => pages.fetchNextPage()}>
          Load more
        </button>
      </p>
    </>
  );
}

interface PagedProps<T> {
  pages: Pages<T>;
  noun: string;
  /** For a list that is slow to count, and so is counted by another query. */
  total?: number;
  /** Controls beside the text filter. */
  filters?: ReactNode;
  /** What is said of the whole list, between the controls and the items. */
  above?: ReactNode;
  /** Shown when the list is empty, unless the text filter made it so. */
  empty: ReactNode;
  children(items: T[]): ReactNode;
}

export function Paged<T>({
  pages,
  noun,
  total = pages.data?.totalCount,
  filters,
  above,
  empty,
  children,
}: PagedProps<T>) {
  const text = useText();
  const nothing = text ? <Empty icon={SearchX} title={`No ${noun} matches “${text}”`} /> : empty;
  return (
    <div className="stack">
      <div className="actions">
        <TextFilter noun={noun} />
        {filters}
        <span className="spacer" />
        <output className="total muted">{total !== undefined && count(total, noun)}</output>
      </div>
      {above}
      <Loaded answer={pages}>
        {({ items }) => (
          <>
            {items.length || pages.hasNextPage ? children(items) : nothing}
            <LoadMore pages={pages} total={total} />
          </>
        )}
      </Loaded>
    </div>
  );
}

const SHOWN_COLLAPSED = 6;

/** The first few of a row of chips, and a button for the rest. */
export function Collapsed<T>({ items, children }: { items: T[]; children(item: T): ReactNode }) {
  const [open, setOpen] = useState(false);
  const rest = items.length - SHOWN_COLLAPSED;
  const folds = rest > 1;
  return (
    <span className="chips">
      {(folds && !open ? items.slice(0, SHOWN_COLLAPSED) : items).map(children)}
      {folds && (
        <button type="button" className="link" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Show fewer" : `and ${rest.toLocaleString("en")} more`}
        </button>
      )}
    </span>
  );
}
