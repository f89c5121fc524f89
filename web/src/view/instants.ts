/** Times as text, exact to the microsecond like the server's. A `Date` alone would cut them to milliseconds. */

const SPELLING = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:\.(\d+))?)?\s?(Z|[+\- ]\d\d:?\d\d)?)?$/i;

/** Microseconds since 1970. Like the API, reads a time without an offset as UTC. Undefined if it is no time. */
export function parseInstant(text: string): bigint | undefined {
  const [, day, clock = "00:00", seconds = "00", fraction = "", zone = "Z"] = SPELLING.exec(text.trim()) ?? [];
  // A `+` that was not escaped in a link arrives as a space.
  const offset = zone
    .toUpperCase()
    .replace(" ", "+")
    .replace(/(\d\d)(\d\d)$/, "$1:$2");
  const date = new Date(`${day}T${clock}:${seconds}${offset}`);
  const year = date.getUTCFullYear();
  // `Date` would read 30 February as a day in March.
  if (!day || !(year >= 1 && year <= 9999) || !new Date(day).toISOString().startsWith(day)) return undefined;
  return BigInt(date.getTime()) * 1000n + BigInt(fraction.padEnd(6, "0").slice(0, 6));
}

function fractionOf(instant: bigint): bigint {
  return ((instant % 1_000_000n) + 1_000_000n) % 1_000_000n;
}

/** The instant's whole seconds. */
export function dateOf(instant: bigint): Date {
  return new Date(Number((instant - fractionOf(instant)) / 1000n));
}

/** `.25` for a quarter past the second, and nothing on the second. */
export function fractionText(instant: bigint): string {
  return `.${String(fractionOf(instant)).padStart(6, "0")}`.replace(/\.?0*$/, "");
}

export function instantText(instant: bigint): string {
  return `${dateOf(instant).toISOString().slice(0, 19)}${fractionText(instant)}Z`;
}

/** In the one spelling that is sent to the server. What is no time stays as it is. */
export function normalised(text: string, shift = 0n): string {
  const instant = parseInstant(text);
  return instant === undefined ? text : instantText(instant + shift);
}

/** No time is after a missing one, which stands for now. */
export function isAfter(one: string, other = ""): boolean {
  const [first, second] = [parseInstant(one), parseInstant(other)];
  return first !== undefined && second !== undefined && first > second;
}
