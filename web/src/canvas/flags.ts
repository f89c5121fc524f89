/** What a card says on its top edge: its state and health, or what changed among the members of its group. */

import {
  ChartNoAxesColumn,
  CircleX,
  ClockAlert,
  EyeClosed,
  FlaskConical,
  type LucideIcon,
  Minus,
  Plus,
  Trash2,
  Triangle,
} from "lucide-react";
import type { Card, Group } from "../trace/cards";
import { datasetsIn } from "../trace/gaps";
import type { Health } from "../trace/health";
import { allSpots, CHANGES, type Change, type Trace } from "../trace/model";
import type { Tone } from "../ui/marks";
import { count } from "../ui/words";
import type { Scene } from "./scene";

export interface Flag {
  label: string;
  /** For where there is no room for the label. */
  short?: string;
  tone: Tone;
  icon: LucideIcon;
}

export const CHANGE_TONES = { added: "good", removed: "bad", changed: "warn" } as const;
const CHANGE_ICONS: Record<Change, LucideIcon> = { added: Plus, removed: Minus, changed: Triangle };

export function healthFlags(health?: Health): Flag[] {
  const failing = health?.failingAssertions ?? 0;
  const flags: [boolean | undefined, Flag][] = [
    [health?.lastWriteFailed, { label: "Last write failed", tone: "bad", icon: CircleX }],
    [failing > 0, { label: count(failing, "failing test"), tone: "bad", icon: FlaskConical }],
    [health?.overdue, { label: "Overdue", tone: "warn", icon: ClockAlert }],
    [health?.oddVolume, { label: "Unusual volume", tone: "warn", icon: ChartNoAxesColumn }],
  ];
  return flags.filter(([holds]) => holds).map(([, flag]) => flag);
}

/** Counts the edges with an end in the group, also those that have no line because both ends are in it. */
function changeFlags({ edges }: Trace, group: Group): Flag[] {
  const members = new Set(group.nodes.map((node) => node.id));
  const touching = [...edges.values()].filter(
    (it) => it.change && (members.has(it.sourceId) || members.has(it.targetId)),
  );
  return CHANGES.flatMap((change) => {
    const amount = touching.filter((edge) => edge.change === change).length;
    const short = amount.toLocaleString("en");
    return amount
      ? [{ label: `${short} ${change}`, short, tone: CHANGE_TONES[change], icon: CHANGE_ICONS[change] }]
      : [];
  });
}

/** A card's own blind spots, but for those that a gap beside it shows. */
function spotFlags({ trace, diagram }: Scene, card: Card): Flag[] {
  const own = new Set(datasetsIn(card));
  const inGaps = new Set(diagram.cards.flatMap(({ gap }) => gap?.spots ?? []).map((spot) => spot.message));
  const amount = allSpots(trace).filter((spot) => own.has(spot.dataset.id) && !inGaps.has(spot.message)).length;
  return amount ? [{ label: count(amount, "blind spot"), tone: "warn", icon: EyeClosed }] : [];
}

export function flagsOf(scene: Scene, card: Card): Flag[] {
  const dropped: Flag[] = card.dataset?.dropped ? [{ label: "Dropped", tone: "bad", icon: Trash2 }] : [];
  return [
    ...dropped,
    ...healthFlags(scene.health?.get(card.id)),
    ...(card.group ? changeFlags(scene.trace, card.group) : []),
    ...spotFlags(scene, card),
  ];
}

const MOST_LETTERS = 26;

/** The text that each flag has room for. Those that have none show their icon alone. */
export function flagTexts(flags: Flag[]): string[] {
  const letters = flags.reduce((sum, flag) => sum + flag.label.length + 4, -4);
  return flags.map((flag, place) => (letters <= MOST_LETTERS ? flag.label : (flag.short ?? (place ? "" : flag.label))));
}
