import type { FieldName } from "../api/types";

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** `GROUP_BY` becomes `Group by`. */
export function sentenceCase(constant: string): string {
  const words = constant.replaceAll("_", " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function blindSpotLabel(kind: string): string {
  // "No grants" would read as if nobody could read it.
  return kind === "NO_GRANTS" ? "Readers unknown" : sentenceCase(kind).replace("Sql", "SQL");
}

/** Whether the text has each word of the filter, in any order and letter case. */
export function hasWords(text: string, filter: string): boolean {
  const lower = text.toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

/** Splits a dataset's name, for display only, into the part that people say and the part that places it. */
export function splitName(name: string): { place: string; short: string } {
  const cut = name.includes("/") ? name.replace(/\/+$/, "").lastIndexOf("/") : name.lastIndexOf(".");
  const isFileName = !name.includes("/") && /\.(csv|tsv|json|parquet|avro|orc|txt|xlsx?)$/i.test(name);
  if (cut <= 0 || cut === name.length - 1 || isFileName) return { place: "", short: name };
  return { place: name.slice(0, cut), short: name.slice(cut + 1) };
}

export function columnLabel({ dataset, name }: Pick<FieldName, "dataset" | "name">): string {
  return `${splitName(dataset.name).short}.${name}`;
}
