import { Table2 } from "lucide-react";
import { useState } from "react";
import { useAnswer } from "../api/hooks";
import type { Named, Page } from "../api/types";
import { Menu, MenuItem } from "../ui/controls";
import { nameKey } from "../ui/links";
import { Loaded } from "../ui/states";
import { useDebounced } from "../ui/useDebounced";
import { count } from "../ui/words";
import { change, useView } from "../view/navigation";
import { instant } from "../view/time";
import type { View } from "../view/view";

const QUERY = `query DatasetMenu($text: String, $at: DateTime) {
  datasets(text: $text, at: $at, first: 20) { items { namespace name } totalCount }
}`;

/** The dataset that a list is narrowed to, as a `DatasetRef`. */
export function chosenDataset({ namespace, dataset: name }: View): Named | undefined {
  return name ? { namespace, name } : undefined;
}

function Choices({ close }: { close(): void }) {
  const view = useView();
  const [typed, setTyped] = useState("");
  const text = useDebounced(typed.trim()) || undefined;
  const answer = useAnswer<{ datasets: Page<Named> }>(QUERY, { text, at: instant(view) }, { keepPrevious: true });
  function choose({ namespace, name }: Named) {
    change({ namespace, dataset: name });
    close();
  }
  return (
    <>
      <input
        type="search"
        className="input"
        aria-label="Find a dataset"
        placeholder="Find a dataset"
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <MenuItem chosen={!view.dataset} onClick={() => choose({ namespace: "", name: "" })}>
        All datasets
      </MenuItem>
      <Loaded answer={answer}>
        {({ datasets: { items, totalCount } }) => (
          <>
            {items.map((dataset) => (
              <MenuItem
                key={nameKey(dataset)}
                chosen={dataset.name === view.dataset && dataset.namespace === view.namespace}
                onClick={() => choose(dataset)}
              >
                <span>
                  {dataset.name}
                  <small className="below">{dataset.namespace}</small>
                </span>
              </MenuItem>
            ))}
            {totalCount > items.length && (
              <p className="menu-note">Type to find one of {count(totalCount - items.length, "other")}.</p>
            )}
            {!totalCount && <p className="menu-note">No dataset matches.</p>}
          </>
        )}
      </Loaded>
    </>
  );
}

export function DatasetMenu() {
  const { dataset } = useView();
  const face = (
    <>
      <Table2 />
      <span className="clipped">{dataset || "All datasets"}</span>
    </>
  );
  return (
    <Menu label="Dataset" face={face} active={dataset !== ""}>
      {(close) => <Choices close={close} />}
    </Menu>
  );
}
