import { dateOf, fractionText, isAfter, normalised, parseInstant } from "./instants";
import type { View } from "./view";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export const PRESETS = new Map([
  ["24h", { label: "Last 24 hours", ago: "24 hours ago", span: DAY }],
  ["7d", { label: "Last 7 days", ago: "7 days ago", span: 7 * DAY }],
  ["30d", { label: "Last 30 days", ago: "30 days ago", span: 30 * DAY }],
  ["90d", { label: "Last 90 days", ago: "90 days ago", span: 90 * DAY }],
]);

export const NOW = { last: "", from: "", to: "", at: "" };
export type Time = Pick<View, keyof typeof NOW>;

export interface When {
  window?: { start?: string; end?: string };
  at?: string;
}

/** Rounded to the minute, so that the queries of one view agree and can be cached. */
export function before(span: number): string {
  return new Date(Math.floor((Date.now() - span) / MINUTE) * MINUTE).toISOString().replace(".000Z", "Z");
}

/** For lineage, which takes a window or an instant. */
export function when({ last, from, to, at }: Time): When {
  const preset = PRESETS.get(last);
  if (at) return { at: normalised(at) };
  if (preset) return { window: { start: before(preset.span) } };
  return from || to ? { window: { start: normalised(from) || undefined, end: normalised(to) || undefined } } : {};
}

/** For state, such as grants and schemas. For a window that is its last instant, as in the server. Undefined for now. */
export function instant(time: Time): string | undefined {
  const { at, window } = when(time);
  return at ?? (window?.end && normalised(window.end, -1n));
}

/** For what happened, such as runs. For an instant that is everything up to and including it. Undefined for now. */
export function period(time: Time): When["window"] {
  const { at, window } = when(time);
  return at ? { end: normalised(at, 1n) } : window;
}

/** The time on screen and the instant that it is compared with, the earlier one first. */
export function comparedTimes(view: Time & Pick<View, "compare">): { before: Time; after: Time } {
  const other = { ...NOW, at: view.compare };
  const isLater = isAfter(view.compare, instant(view));
  return isLater ? { before: view, after: other } : { before: other, after: view };
}

/** Why the times in a link cannot be used, if they cannot. */
export function timeProblem(view: Time & Pick<View, "compare">): string | undefined {
  for (const name of ["at", "from", "to", "compare"] as const) {
    if (!view[name] || parseInstant(view[name]) !== undefined) continue;
    return `The link has ${name}=${view[name].slice(0, 60)}, which is not a time. Write one like 2026-03-02T10:00:00Z.`;
  }
  if (view.last && !PRESETS.has(view.last)) {
    return `The link has last=${view.last.slice(0, 60)}. It must be one of ${[...PRESETS.keys()].join(", ")}.`;
  }
  const [from, to] = [parseInstant(view.from), parseInstant(view.to)];
  return from !== undefined && to !== undefined && to <= from ? "The window must end after it starts." : undefined;
}

function parse(text: string): Date {
  return new Date(normalised(text));
}

const format = (timeStyle: "short" | "medium") =>
  new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle, timeZone: "UTC" });
const [TO_THE_MINUTE, TO_THE_SECOND] = [format("short"), format("medium")];

/** With its seconds, unless they are zero. */
export function formatTime(text: string): string {
  const instant = parseInstant(text);
  if (instant === undefined) return text;
  const date = dateOf(instant);
  return (date.getUTCSeconds() ? TO_THE_SECOND : TO_THE_MINUTE).format(date);
}

/** For settings, where two instants that give different answers must not share a label. */
export function formatExactly(text: string): string {
  const instant = parseInstant(text);
  if (instant === undefined || !fractionText(instant)) return formatTime(text);
  return TO_THE_SECOND.format(dateOf(instant)) + fractionText(instant);
}

/** The server's messages spell times for programs. A time inside a name, such as a partition's, is left alone. */
export function withReadableTimes(message: string): string {
  const time = /(?<=^|[\s(])\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|\+00:00)(?=$|[.,;:)]?(?:\s|$))/g;
  return message.replace(time, (text) => `${formatTime(text)} UTC`);
}

/** The value of a `datetime-local` input. The explorer shows every time in UTC. */
export function toInput(text: string): string {
  const instant = parseInstant(text);
  return instant === undefined ? "" : dateOf(instant).toISOString().slice(0, 19);
}

/** An input holds whole seconds, so one that was not edited gives back the exact time that it `showed`. */
export function fromInput(value: string, showed = ""): string {
  return value && toInput(value) === toInput(showed) ? showed : normalised(value);
}

export function describeTime({ last, from, to, at }: Time): string {
  const preset = PRESETS.get(last);
  if (at) return `At ${formatExactly(at)}`;
  if (preset) return preset.label;
  if (from && to) return `${formatExactly(from)} – ${formatExactly(to)}`;
  if (from) return `Since ${formatExactly(from)}`;
  return to ? `Before ${formatExactly(to)}` : "Now";
}

/** For the middle of a sentence or a file, where no menu says that times are in UTC. */
export function timePhrase(time: Time): string {
  const described = describeTime(time).replace(/^At /, "");
  const phrase = described.charAt(0).toLowerCase() + described.slice(1);
  if (PRESETS.has(time.last) && !time.at) return `the ${phrase}`;
  return described === "Now" ? phrase : `${/^(Since|Before)/.test(described) ? "the time " : ""}${phrase} UTC`;
}

export function formatAge(text: string): string {
  const age = Date.now() - parse(text).getTime();
  if (age < -MINUTE || age >= 30 * DAY) return formatTime(text);
  if (age < MINUTE) return "just now";
  if (age < HOUR) return `${Math.floor(age / MINUTE)} min ago`;
  return age < 2 * DAY ? `${Math.floor(age / HOUR)} h ago` : `${Math.floor(age / DAY)} days ago`;
}

export function formatDuration(start: string, end: string): string {
  const seconds = Math.round((parse(end).getTime() - parse(start).getTime()) / 1000);
  if (seconds < 60) return seconds ? `${seconds} s` : "< 1 s";
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
