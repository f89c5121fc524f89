import { Clock, GitCompareArrows } from "lucide-react";
import { Menu, MenuItem } from "../ui/controls";
import { change, useView } from "./navigation";
import { before, describeTime, formatExactly, fromInput, NOW, PRESETS, type Time, toInput } from "./time";

function TimeInput({ label, name, value, required }: { label: string; name: string; value: string; required?: true }) {
  return (
    <label className="field">
      {label}
      <input
        className="input"
        type="datetime-local"
        step={1}
        name={name}
        defaultValue={toInput(value)}
        required={required}
      />
    </label>
  );
}

function InstantForm({ label, value, onChoose }: { label: string; value: string; onChoose(at: string): void }) {
  return (
    <form className="menu-form" action={(form) => onChoose(fromInput(String(form.get("at")), value))}>
      <TimeInput label={label} name="at" value={value} required />
      <button type="submit" className="button">
        Set instant
      </button>
    </form>
  );
}

function WindowForm({ time, onChoose }: { time: Time; onChoose(window: Partial<Time>): void }) {
  function checkOrder({ elements }: HTMLFormElement) {
    const [from, to] = [elements.namedItem("from"), elements.namedItem("to")] as [HTMLInputElement, HTMLInputElement];
    to.setCustomValidity(
      to.value && toInput(to.value) <= toInput(from.value) ? "The window must end after it starts." : "",
    );
  }
  return (
    <form
      className="menu-form"
      onChange={(event) => checkOrder(event.currentTarget)}
      action={(form) =>
        onChoose({
          from: fromInput(String(form.get("from")), time.from),
          to: fromInput(String(form.get("to")), time.to),
        })
      }
    >
      <TimeInput label="Window from (UTC)" name="from" value={time.from} />
      <TimeInput label="Window until (UTC)" name="to" value={time.to} />
      <button type="submit" className="button">
        Set window
      </button>
    </form>
  );
}

/**
 * Sets the one time setting. `only` narrows what the menu offers; it still shows whatever is set.
 * `unset` names what a page shows while no time is set.
 */
export function TimeMenu({ only, unset }: { only?: "instants" | "windows"; unset?: string }) {
  const view = useView();
  const now = unset ?? (only === "windows" ? "Any time" : "Now");
  const described = describeTime(view);
  const face = (
    <>
      <Clock />
      <span className="clipped">{described === "Now" ? now : described}</span>
    </>
  );
  return (
    <Menu label="Time" face={face} active={described !== "Now"}>
      {(close) => {
        function choose(time: Partial<Time>) {
          change({ ...NOW, ...time });
          close();
        }
        return (
          <>
            <MenuItem chosen={described === "Now"} onClick={() => choose({})}>
              {now}
            </MenuItem>
            {[...PRESETS]
              .filter(([, { label }]) => label !== unset)
              .map(([last, { label, ago, span }]) => (
                <MenuItem
                  key={last}
                  chosen={view.last === last}
                  onClick={() => choose(only === "instants" ? { at: before(span) } : { last })}
                >
                  {only === "instants" ? ago : label}
                </MenuItem>
              ))}
            {only !== "instants" && <WindowForm time={view} onChoose={choose} />}
            {only !== "windows" && (
              <InstantForm label="As of (UTC)" value={view.at} onChoose={(at) => choose({ at })} />
            )}
          </>
        );
      }}
    </Menu>
  );
}

export function CompareMenu() {
  const { compare } = useView();
  const face = (
    <>
      <GitCompareArrows />
      <span className="clipped">{compare ? `vs ${formatExactly(compare)}` : "Compare"}</span>
    </>
  );
  return (
    <Menu label="Comparison" face={face} active={compare !== ""}>
      {(close) => {
        function choose(at: string) {
          change({ compare: at });
          close();
        }
        return (
          <>
            <MenuItem chosen={!compare} onClick={() => choose("")}>
              No comparison
            </MenuItem>
            {[...PRESETS.values()].map(({ ago, span }) => (
              <MenuItem key={ago} onClick={() => choose(before(span))}>
                With {ago}
              </MenuItem>
            ))}
            <InstantForm label="With an instant (UTC)" value={compare} onChoose={choose} />
          </>
        );
      }}
    </Menu>
  );
}
