import { parseInstant } from "../view/instants";

/** Whether a time lies after the instant on screen. Nothing does while that is now. */
export function isAfter(time: string | null, shown: string | undefined): boolean {
  const [one, other] = [parseInstant(time ?? ""), parseInstant(shown ?? "")];
  return one !== undefined && other !== undefined && one > other;
}
