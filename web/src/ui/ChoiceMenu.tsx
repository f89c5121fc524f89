import type { LucideIcon } from "lucide-react";
import { Menu, MenuItem } from "./controls";
import { Filtered } from "./layout";
import { type Loadable, Loaded } from "./states";

interface Props<T> {
  label: string;
  icon: LucideIcon;
  /** The label of the empty choice. */
  any: string;
  value: string;
  answer: Loadable<T>;
  choicesOf(data: T): string[];
  onChange(value: string): void;
}

/** Picks one of the names that a query gives, or none. */
export function ChoiceMenu<T>({ label, icon: Icon, any, value, answer, choicesOf, onChange }: Props<T>) {
  const face = (
    <>
      <Icon />
      <span className="clipped">{value || any}</span>
    </>
  );
  return (
    <Menu label={label} face={face} active={value !== ""}>
      {(close) => {
        function choose(choice: string) {
          onChange(choice);
          close();
        }
        const item = (choice: string) => (
          <MenuItem key={choice} chosen={choice === value} onClick={() => choose(choice)}>
            {choice || any}
          </MenuItem>
        );
        return (
          <>
            {item("")}
            <Loaded answer={answer}>
              {(data) => (
                <Filtered items={choicesOf(data)} noun={`${label.toLowerCase()}s`} textOf={String}>
                  {(found) => found.map(item)}
                </Filtered>
              )}
            </Loaded>
          </>
        );
      }}
    </Menu>
  );
}
