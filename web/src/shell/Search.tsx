import { Search as SearchIcon } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { ask, useAnswer } from "../api/hooks";
import { useDebounced } from "../ui/useDebounced";
import { go, useView } from "../view/navigation";
import { instant } from "../view/time";
import { type Answer, HitSummary, type Result, SEARCH, viewOf } from "./hits";

const AT_FIRST = 20;
const MOST = 320;
const LABEL = "Search columns, datasets, jobs, tags and runs";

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
  const [first, setFirst] = useState(AT_FIRST);
  const text = useDebounced(typed.trim());
  const at = instant(useView());
  const open = focused && text !== "" && typed !== "";
  const answer = useAnswer<Answer>(SEARCH, { text, first, at }, { enabled: open, keepPrevious: true });
  const { items = [], hasMore = false } = (open && !answer.error && answer.data?.results) || {};
  // The option after the last hit asks for more.
  const options = items.length + Number(hasMore);

  function choose(result: Result | undefined) {
    if (!result) return;
    setTyped("");
    document.querySelector("main")?.focus();
    go(viewOf(result.hit));
  }

  function pick(place: number) {
    if (place < items.length) choose(items[place]);
    else setFirst(Math.min(MOST, first * 2));
  }

  async function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && options) {
      event.preventDefault();
      const next = (active + step + options) % options;
      setActive(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Escape") {
      setTyped("");
    } else if (event.key === "Enter" && active > 0) {
      pick(active);
    } else if (event.key === "Enter" && typed.trim()) {
      // A quick typist is ahead of the list, and means the best hit for the whole text. The list reports a failure.
      const whole = await ask<Answer>(SEARCH, { text: typed.trim(), first, at }).catch(() => null);
      choose(whole?.results.items[0]);
    }
  }

  function option(place: number) {
    return {
      id: `${id}-${place}`,
      role: "option",
      tabIndex: -1,
      "aria-selected": place === active,
      onMouseMove: () => setActive(place),
      onClick: () => pick(place),
    };
  }

  return (
    <search className={large ? "search large" : "search"}>
      <SearchIcon />
      <input
        ref={input}
        role="combobox"
        aria-label={LABEL}
        aria-expanded={options > 0}
        aria-controls={id}
        aria-autocomplete="list"
        aria-activedescendant={active < options ? `${id}-${active}` : undefined}
        placeholder={large ? LABEL : "Search"}
        autoComplete="off"
        spellCheck={false}
        value={typed}
        onChange={(event) => {
          setTyped(event.target.value);
          setActive(0);
          setFirst(AT_FIRST);
        }}
        onFocus={() => setFocused(true)}
        onBlur={() => setFocused(false)}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
      <div
        id={id}
        role="listbox"
        aria-label="Results"
        className="results"
        hidden={!options}
        onMouseDown={(event) => event.preventDefault()}
      >
        {items.map((result, place) => (
          <div key={JSON.stringify(result.hit)} {...option(place)}>
            <HitSummary result={result} text={text} />
          </div>
        ))}
        {hasMore && (
          <div {...option(items.length)}>
            <span className="link">{first < MOST ? "Show more results" : "There are more: add a word"}</span>
          </div>
        )}
      </div>
      {open && !options && (
        <p className="results muted" role="status">
          {answer.error?.message ?? (answer.isFetching ? "Searching…" : `Nothing matches “${text}”.`)}
        </p>
      )}
    </search>
  );
}
