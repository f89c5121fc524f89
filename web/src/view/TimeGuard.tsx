import { ClockAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Empty } from "../ui/states";
import { change, useView } from "./navigation";
import { NOW, timeProblem } from "./time";

/** Says what is wrong with a link's times, in place of a page that could only fail. */
export function TimeGuard({ children }: { children: ReactNode }) {
  const problem = timeProblem(useView());
  if (!problem) return children;
  return (
    <div role="alert" className="failure">
      <Empty icon={ClockAlert} title="That time cannot be shown">
        <p>{problem}</p>
        <button type="button" className="button" onClick={() => change({ ...NOW, compare: "" })}>
          Show it as it is now
        </button>
      </Empty>
    </div>
  );
}
