import { Columns3, Search as SearchIcon, Workflow } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { ask, useAnswer } from "../api/hooks";
import { FIELD_NAME, type FieldName, type Named } from "../api/types";
import { DatasetIcon, Tile } from "../ui/marks";
import { go, pageOfJob, traceOfDataset, traceOfField } from "../view/navigation";

const SEARCH = `query Search($text: String!) {
  search(text: $text, first: 20) {
    kind: __typename
    ... on Field { ${FIELD_NAME} }
    ... on Dataset { id namespace name type }
    ... on Job { id namespace name }
  }
}`;
const PAUSE_MS = 100;

type Hit =
  | ({ kind: "Field" } & FieldName)
  | ({ kind: "Dataset"; id: string; type: string | null } & Named)
  | ({ kind: "Job"; id: string } & Named);

function viewOf(hit: Hit) {
  if (hit.kind === "Field") return traceOfField(hit);
  return hit.kind === "Dataset" ? traceOfDataset(hit) : pageOfJob(hit);
}

function Matched({ name, text }: { name: string; text: string }) {
  const start = name.toLowerCase().indexOf(text.toLowerCase());
  if (start < 0) return name;
  return (
    <>
      {name.slice(0, start)}
      <mark>{name.slice(start, start + text.length)}</mark>
      {name.slice(start + text.length)}
    </>
  );
}

function HitSummary({ hit, text }: { hit: Hit; text: string }) {
  return (
    <>
      {hit.kind === "Dataset" ? (
        <DatasetIcon dataset={hit} />
      ) : (
        <Tile icon={hit.kind === "Job" ? Workflow : Columns3} />
      )}
      <span className="two-lines">
        <strong>
          <Matched name={hit.name} text={text} />
        </strong>
        <small>{hit.kind === "Field" ? `${hit.dataset.name} · ${hit.dataset.namespace}` : hit.namespace}</small>
      </span>
      <small>{hit.kind === "Field" ? "Column" : hit.kind}</small>
    </>
  );
}

function usePaused(text: string): string {
  const [paused, setPaused] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return paused;
}

function useShortcut(focusAtOnce: boolean) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (focusAtOnce) input.current?.focus();
    function listen(event: globalThis.KeyboardEvent) {
      const typing = (event.target as Element).matches("input, textarea, select");
      if (!(event.key === "/" && !typing) && !(event.key === "k" && (event.metaKey || event.ctrlKey))) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    }
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, [focusAtOnce]);
  return input;
}

export function Search({ large = false }: { large?: boolean }) {
  const id = useId();
  const input = useShortcut(large);
  const [typed, setTyped] = useState("");
  const [focused, setFocused] = useState(false);
  const [active, setActive] = useState(0);
  const text = usePaused(typed.trim());
  const answer = useAnswer<{ search: Hit[] }>(SEARCH, { text }, { enabled: text !== "", keepPrevious: true });
  const open = focused && text !== "" && typed !== "";
  const hits = (open && answer.data?.search) || [];

  function choose(hit: Hit | undefined) {
    if (!hit) return;
    setTyped("");
    document.querySelector("main")?.focus();
    go(viewOf(hit));
  }

  async function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && hits.length) {
      event.preventDefault();
      const next = (active + step + hits.length) % hits.length;
      setActive(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Escape") {
      setTyped("");
    } else if (event.key === "Enter" && typed.trim()) {
      // A quick typist is ahead of the list, and means the hits for the whole text. The list reports a failure.
      const whole = await ask<{ search: Hit[] }>(SEARCH, { text: typed.trim() }).catch(() => null);
      choose(whole?.search[active]);
    }
  }

  const settled = answer.isSuccess && !answer.isPlaceholderData;
  return (
    <search className={large ? "search large" : "search"}>
      <SearchIcon />
      <input
        ref={input}
        role="combobox"
        aria-label="Search columns, datasets and jobs"
        aria-expanded={hits.length > 0}
        aria-controls={id}
        aria-autocomplete="list"
        aria-activedescendant={hits[active] && `${id}-${active}`}
        placeholder="Search columns, datasets and jobs"
        autoComplete="off"
        spellCheck={false}
        value={typed}
        onChange={(event) => {
          setTyped(event.target.value);
          setActive(0);
        }}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
      <div id={id} role="listbox" aria-label="Results" className="results" hidden={!hits.length}>
        {hits.map((hit, place) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the input handles the keys
          <div
            key={hit.id}
            id={`${id}-${place}`}
            role="option"
            tabIndex={-1}
            aria-selected={place === active}
            onMouseDown={(event) => event.preventDefault()}
            onMouseMove={() => setActive(place)}
            onClick={() => choose(hit)}
          >
            <HitSummary hit={hit} text={text} />
          </div>
        ))}
      </div>
      {open && !hits.length && (
        <p className="results muted" role="status">
          {answer.error?.message ?? (settled ? `Nothing is named like “${text}”.` : "Searching…")}
        </p>
      )}
    </search>
  );
}
