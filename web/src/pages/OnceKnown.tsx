import { Clock } from "lucide-react";
import type { ReactNode } from "react";
import { Empty } from "../ui/states";
import { isAfter } from "../view/instants";
import { useView } from "../view/navigation";
import { formatTime, instant } from "../view/time";

/** Shows its children only if an event had named their subject by the time on screen. */
export function OnceKnown({ firstSeen, children }: { firstSeen: string; children: ReactNode }) {
  if (!isAfter(firstSeen, instant(useView()))) return children;
  return (
    <Empty icon={Clock} title="Not yet known at this time">
      <p>The first event that names it is of {formatTime(firstSeen)} UTC.</p>
    </Empty>
  );
}
