/** A preset such as "Last 7 days" moves with the clock. These hold it still, or a list would start again each minute. */

import { useMemo } from "react";
import { useView } from "./navigation";
import { period, type Time, when } from "./time";

export function useStableTime<T>(read: (time: Time) => T): T {
  const { last, from, to, at } = useView();
  return useMemo(() => read({ last, from, to, at }), [read, last, from, to, at]);
}

export function useWhen() {
  return useStableTime(when);
}

export function usePeriod() {
  return useStableTime(period);
}
