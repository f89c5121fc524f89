/** The feed of everything and the search for causes need a window with a start. */

import { Clock } from "lucide-react";
import { Remark } from "../../ui/states";
import { normalised } from "../../view/instants";
import { useView } from "../../view/navigation";
import { before, formatTime, instant, NOW, period, type Time } from "../../view/time";
import { useStableTime } from "../../view/useTime";
import type { Change } from "./change";

const WEEK_MS = 7 * 24 * 3_600_000;

function weekBefore(time: string): string {
  return normalised(time, BigInt(-WEEK_MS) * 1000n);
}

function recent(time: Time) {
  const { start, end } = period(time) ?? {};
  return { start: start ?? (end ? weekBefore(end) : before(WEEK_MS)), end };
}

/** The window that is set or, where that has no start, its last week. */
export function useRecent() {
  return useStableTime(recent);
}

/** Says so when the time that is set has no start, and only its last week is shown. */
export function RecentOnly() {
  const view = useView();
  const end = instant(view);
  if (!end || period(view)?.start) return null;
  return (
    <Remark tone="info" icon={Clock}>
      This covers the 7 days up to {formatTime(end)} UTC. Set a window for more.
    </Remark>
  );
}

/** Where to look for the causes of a change: the window that is set, or else from a week before the change. */
export function windowAround({ time, endedAt }: Change, view: Time): Partial<Time> {
  if (period(view)?.start) return {};
  const [day = ""] = weekBefore(time).split("T");
  return { ...NOW, from: `${day}T00:00:00Z`, to: period(view)?.end ?? endedAt ?? "" };
}
