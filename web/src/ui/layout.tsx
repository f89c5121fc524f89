import { type ReactNode, useEffect, useState } from "react";
import { hasWords } from "./words";

export function useTitle(title: string) {
  useEffect(() => {
    document.title = title ? `${title} · Graph Lineage` : "Graph Lineage";
  }, [title]);
}

interface PageProps {
  title: string;
  icon?: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, icon, lead, actions, children }: PageProps) {
  useTitle(title);
  return (
    <div className="page">
      <header className="page-header">
        {icon}
        <div>
          <h1>{title}</h1>
          {lead && <p>{lead}</p>}
        </div>
        <div className="actions">{actions}</div>
      </header>
      {children}
    </div>
  );
}

export function Section({ title, note, children }: { title: string; note?: ReactNode; children: ReactNode }) {
  return (
    <section className="section" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {note && <span className="muted">{note}</span>}
      </header>
      {children}
    </section>
  );
}

interface TableProps {
  label: string;
  columns: string[];
  /** Whether the headings and the rows' labels stay in sight while it scrolls. */
  sticky?: boolean;
  children: ReactNode;
}

export function Table({ label, columns, sticky, children }: TableProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a wide table
    <div className={sticky ? "table sticky" : "table"} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column, place) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a role may be named like another heading
              <th key={place} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Named values. Those without a value are left out. */
export function Facts({ facts }: { facts: [string, ReactNode][] }) {
  return (
    <dl className="facts">
      {facts
        .filter(([, value]) => value && !(Array.isArray(value) && !value.length))
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** Says how much of a list is on screen, beside the button for more. */
export function ShowMore({ shown, total, onClick }: { shown: number; total: number; onClick(): void }) {
  if (total <= shown) return null;
  return (
    <p className="more">
      Showing {shown.toLocaleString("en")} of {total.toLocaleString("en")}.
      <button type="button" className="button" onClick={onClick}>
        Show more
      </button>
    </p>
  );
}

const MOST_LISTED = 100;
const FEWEST_FILTERED = 16;

interface FilteredProps<T> {
  items: T[];
  noun: string;
  textOf(item: T): string;
  children(items: T[]): ReactNode;
}

/** Keeps a list of any length quick: shows its first items, says how many more there are, and offers a filter. */
export function Filtered<T>({ items, noun, textOf, children }: FilteredProps<T>) {
  const [text, setText] = useState("");
  const [most, setMost] = useState(MOST_LISTED);
  const found = items.filter((item) => hasWords(textOf(item), text));
  return (
    <>
      {(items.length >= FEWEST_FILTERED || text) && (
        <input
          type="search"
          className="input filter"
          aria-label={`Filter ${noun}`}
          placeholder={`Filter ${items.length.toLocaleString("en")} ${noun}`}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      )}
      {text && !found.length ? <p className="muted">No {noun} match.</p> : children(found.slice(0, most))}
      <ShowMore shown={most} total={found.length} onClick={() => setMost(most + MOST_LISTED)} />
    </>
  );
}
