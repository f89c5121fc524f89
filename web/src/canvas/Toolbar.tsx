import { ArrowLeft, ArrowLeftRight, ArrowRight, Route } from "lucide-react";
import type { Trace } from "../trace/model";
import { Menu, MenuItem, Segmented } from "../ui/controls";
import { count } from "../ui/words";
import { change, useView } from "../view/navigation";
import { RoleMenu } from "../view/RoleMenu";
import { CompareMenu, TimeMenu } from "../view/TimeMenus";
import type { Direction } from "../view/view";

const DEPTHS = [1, 2, 3, 4, 6, 10, 0];
const DIRECTIONS = [
  ["upstream", ArrowLeft, "Upstream"],
  ["both", ArrowLeftRight, "Both"],
  ["downstream", ArrowRight, "Downstream"],
] as const;

function depthLabel(depth: number): string {
  return depth ? count(depth, "hop") : "All hops";
}

function DepthMenu() {
  const view = useView();
  const face = (
    <>
      <Route />
      {depthLabel(view.depth)}
    </>
  );
  return (
    <Menu label="Depth" face={face}>
      {(close) =>
        DEPTHS.map((depth) => (
          <MenuItem
            key={depth}
            chosen={depth === view.depth}
            onClick={() => {
              change({ depth, expand: [] });
              close();
            }}
          >
            {depthLabel(depth)}
          </MenuItem>
        ))
      }
    </Menu>
  );
}

function Switch({ label, title, setting }: { label: string; title: string; setting: "indirect" | "guess" }) {
  const on = useView()[setting];
  return (
    <button
      type="button"
      role="switch"
      className="button"
      aria-checked={on}
      title={title}
      onClick={() => change({ [setting]: !on })}
    >
      <span className="switch" />
      {label}
    </button>
  );
}

export function Toolbar({ trace }: { trace?: Trace }) {
  const view = useView();
  const level = view.field ? view.level : "dataset";

  function setLevel(next: typeof level) {
    // A trace of a whole dataset has no column to go down to, so its schema opens to pick one.
    if (!view.field) change({ panel: next === "field" && trace ? `dataset:${trace.start.id}` : "" });
    else change({ level: next, expand: [], more: [], pin: [], panel: "" });
  }

  return (
    <div className="toolbar">
      <Segmented
        label="Level"
        value={level}
        options={[
          ["field", "Columns"],
          ["dataset", "Datasets"],
        ]}
        onChange={setLevel}
      />
      <Segmented<Direction>
        label="Direction"
        value={view.direction}
        options={DIRECTIONS.map(([direction, Icon, label]) => [direction, [<Icon key="icon" />, label]])}
        onChange={(direction) => change({ direction, expand: [] })}
      />
      <DepthMenu />
      {level === "field" && <Switch label="Indirect" title="Join, filter, group and sort keys" setting="indirect" />}
      {level === "field" && !view.compare && (
        <Switch
          label="Guess"
          title="Cross writes without column lineage, to the columns of the same name"
          setting="guess"
        />
      )}
      <span className="spacer" />
      <div className="time-settings">
        <TimeMenu />
        <CompareMenu />
      </div>
      {level === "field" && <RoleMenu several />}
    </div>
  );
}
