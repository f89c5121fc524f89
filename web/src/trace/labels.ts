import type { Named } from "../api/types";
import { abbreviations, distinctLabels } from "../ui/names";
import { blindSpotLabel, count, splitName } from "../ui/words";
import type { Card, Group } from "./cards";
import type { Diagram } from "./diagram";
import type { Gap } from "./gaps";
import { SIZE } from "./layout";
import { allSpots, type Trace, type TraceNode } from "./model";
import { textWidth } from "./textWidth";

/** The space for text, in pixels. A row keeps some for its marks, and more for a note. */
const TEXT_WIDTH = { header: SIZE.width - 62, row: SIZE.width - 46, noted: SIZE.width - 120 };

export interface Labels {
  /** The shortest name that no other dataset of the trace has. */
  dataset(dataset: Named): string;
  node(node: TraceNode): string;
  /** A card's title, then its smaller lines. */
  header(card: Card): [string, ...string[]];
  row(card: Card, node: TraceNode): string;
}

export function groupLabel({ size, of }: Group): string {
  return count(size, of === "datasets" ? "more dataset" : "more traced column");
}

export function footerLabel({ untraced, rows }: Card): string {
  return count(untraced, rows.length ? "other column" : "column");
}

export function gapLabel({ spots }: Gap): string {
  const [kind = "", ...others] = new Set(spots.map((spot) => spot.kind));
  return others.length ? count(spots.length, "blind spot") : blindSpotLabel(kind);
}

function gapEnds({ side, spots }: Gap, label: Labels["dataset"]): string[] {
  const [first, ...others] = new Set(
    spots.flatMap((it) => (side === "upstream" ? it.sources : [it.dataset])).map(label),
  );
  if (!first) return ["from unknown sources"];
  const more = others.length ? [`and ${count(others.length, "other")}`] : [];
  return [`${side === "upstream" ? "from" : "to"} ${first}`, ...more];
}

/** For lists and filters, which have width for everything that tells a node from another. */
export function fullLabel({ dataset, column }: TraceNode): string {
  return `${column ? `${dataset.name}.${column.name}` : dataset.name} ${dataset.namespace}`;
}

export function nodeLabels(nodes: TraceNode[], others: Named[] = []): Pick<Labels, "dataset" | "node"> {
  const dataset = distinctLabels([...nodes.map((node) => node.dataset), ...others]);
  return { dataset, node: (node) => dataset(node.dataset) + (node.column ? `.${node.column.name}` : "") };
}

export function labelsOf(trace: Trace, { cards }: Diagram): Labels {
  const beyond = allSpots(trace).flatMap((spot) => [spot.dataset, ...spot.sources]);
  const { dataset, node } = nodeLabels([...trace.nodes.values()], beyond);
  function lines({ dataset: own, group, gap }: Card): string[] {
    if (own) return [splitName(own.name).short, splitName(own.name).place, own.namespace].filter(Boolean);
    if (gap) return [gapLabel(gap), ...gapEnds(gap, dataset)];
    if (!group) return [];
    const size = trace.level === "field" ? count(group.nodes.length, "traced column") : "Browse them";
    return [groupLabel(group), size, ...(trace.truncated.has("LIMIT") ? ["of those that are loaded"] : [])];
  }
  const whole = new Map(cards.map((card) => [card.id, lines(card)]));
  const titles = [...whole.values()].flatMap((texts) => texts.slice(0, 1));
  const smaller = [...whole.values()].flatMap((texts) => texts.slice(1));
  const title = abbreviations(titles, (text) => textWidth(text, 13, 600) <= TEXT_WIDTH.header);
  const small = abbreviations(smaller, (text) => textWidth(text, 11) <= TEXT_WIDTH.header);
  const nameOf = (row: TraceNode) => row.column?.name ?? "";
  function rowLabels({ rows }: Card) {
    const width = trace.exposure || rows.some((row) => row.column?.removed) ? TEXT_WIDTH.noted : TEXT_WIDTH.row;
    return abbreviations(rows.map(nameOf), (text) => textWidth(text, 13, 550) <= width);
  }
  const rows = new Map(cards.map((card) => [card.id, rowLabels(card)]));
  return {
    dataset,
    node,
    header(card) {
      const [first = "", ...rest] = whole.get(card.id) ?? [];
      return [title(first), ...rest.map(small)];
    },
    row: (card, row) => rows.get(card.id)?.(nameOf(row)) ?? "",
  };
}
