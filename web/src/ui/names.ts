/** Shows the part of a name that differs from the names around it. */

import type { Named } from "../api/types";
import { splitName } from "./words";

/** The texts that stand for more than one item, each with its items. */
function clashes<T>(labels: Map<T, string>): T[][] {
  const sharing = new Map<string, T[]>();
  for (const [item, label] of labels) {
    if (!sharing.get(label)?.push(item)) sharing.set(label, [item]);
  }
  return [...sharing.values()].filter((items) => items.length > 1);
}

/** `orders`, then `sales.orders`, then `shop.sales.orders`. */
function endings(name: string): string[] {
  const { place, short } = splitName(name);
  const cuts = [...place.matchAll(name.includes("/") ? /\//g : /\./g)].map(({ index }) => index + 1);
  return [short, ...cuts.reverse().map((cut) => name.slice(cut)), name];
}

/**
 * Makes the function that gives each dataset the shortest label that none of the others has: `orders`, else
 * `sales.orders`, and `orders (postgres://eu)` where only the namespace differs.
 */
export function distinctLabels(datasets: Iterable<Named>): (dataset: Named) => string {
  const namespaces = new Map<string, Set<string>>();
  for (const { namespace, name } of datasets) namespaces.set(name, (namespaces.get(name) ?? new Set()).add(namespace));
  const labels = new Map([...namespaces.keys()].map((name) => [name, splitName(name).short]));
  for (let step = 1, same = clashes(labels); same.length; step += 1, same = clashes(labels)) {
    for (const name of same.flat()) labels.set(name, endings(name)[step] ?? name);
  }
  return ({ namespace, name }) => {
    const label = labels.get(name) ?? name;
    return (namespaces.get(name)?.size ?? 1) > 1 ? `${label} (${namespace})` : label;
  };
}

const LONGEST = 120;
const MOST_DIFFERENCES = 4;

/** Keeps as many letters as fit around the start, the end and each of the `places`. */
function cut(text: string, places: number[], fits: (text: string) => boolean): string {
  const letters = [...text];
  if (letters.length <= LONGEST && fits(text)) return text;
  const spans = (reach: number): [number, number][] => [
    [0, reach],
    ...places.map((place): [number, number] => [place - (reach >> 1), place + reach]),
    [letters.length - reach, letters.length],
  ];
  function within(reach: number): string {
    let [kept, end] = ["", 0];
    for (const [from, to] of spans(reach).sort(([a], [b]) => a - b)) {
      kept += from > end + 1 ? `…${letters.slice(from, to).join("")}` : letters.slice(end, to).join("");
      end = Math.max(end, to);
    }
    return kept;
  }
  let reach = Math.min(letters.length, LONGEST) >> 1;
  while (reach > 1 && !fits(within(reach))) reach -= 1;
  return within(reach);
}

function firstDifference(texts: string[]): number {
  const [first = [], ...others] = texts.map((text) => [...text]);
  const place = first.findIndex((letter, index) => others.some((other) => other[index] !== letter));
  return place < 0 ? first.length : place;
}

/** Makes the function that shortens each of the texts until it `fits`, by leaving out parts that they share. */
export function abbreviations(texts: Iterable<string>, fits: (text: string) => boolean): (text: string) => string {
  const places = new Map<string, number[]>();
  const labels = new Map([...new Set(texts)].map((text) => [text, cut(text, [], fits)]));
  for (let round = 0; round < MOST_DIFFERENCES; round += 1) {
    for (const same of clashes(labels)) {
      const place = firstDifference(same);
      for (const text of same) {
        const kept = [...(places.get(text) ?? []), place];
        places.set(text, kept);
        labels.set(text, cut(text, kept, fits));
      }
    }
  }
  return (text) => labels.get(text) ?? cut(text, [], fits);
}
