/** A change of the server's feed, and how each kind looks. */

import {
  ChartColumnDecreasing,
  CircleX,
  ClockAlert,
  CodeXml,
  FlaskConical,
  KeyRound,
  ListMinus,
  ListPlus,
  Replace,
  ShieldAlert,
  ShieldCheck,
  Trash2,
  Unplug,
  Waypoints,
} from "lucide-react";
import type { Named } from "../../api/types";
import type { Sign } from "../../ui/marks";

export const GROUPS = { problems: "Problems", schema: "Schema", logic: "Logic", access: "Access" };
export type Group = keyof typeof GROUPS;

export const KINDS = {
  RUN_FAILED: { group: "problems", label: "Run failed", tone: "bad", icon: CircleX },
  ASSERTION_FAILED: { group: "problems", label: "Assertion failed", tone: "bad", icon: FlaskConical },
  VOLUME_CHANGED: { group: "problems", label: "Volume changed", tone: "warn", icon: ChartColumnDecreasing },
  OVERDUE: { group: "problems", label: "Overdue", tone: "warn", icon: ClockAlert },
  FIELD_ADDED: { group: "schema", label: "Column added", tone: "good", icon: ListPlus },
  FIELD_REMOVED: { group: "schema", label: "Column removed", tone: "warn", icon: ListMinus },
  TYPE_CHANGED: { group: "schema", label: "Type changed", tone: "warn", icon: Replace },
  DATASET_DROPPED: { group: "schema", label: "Dropped", tone: "bad", icon: Trash2 },
  SOURCE_DETACHED: { group: "schema", label: "Source detached", tone: "warn", icon: Unplug },
  LINEAGE_CHANGED: { group: "logic", label: "Lineage changed", tone: "accent", icon: Waypoints },
  SQL_CHANGED: { group: "logic", label: "SQL changed", tone: "accent", icon: CodeXml },
  GRANT_CHANGED: { group: "access", label: "Grant changed", tone: "info", icon: KeyRound },
  EXPOSURE_OPENED: { group: "access", label: "Exposure opened", tone: "bad", icon: ShieldAlert },
  EXPOSURE_CLOSED: { group: "access", label: "Exposure closed", tone: "good", icon: ShieldCheck },
} satisfies Record<string, Sign & { group: Group }>;

export type ChangeKind = keyof typeof KINDS;

/** Undefined, which the API reads as every kind, for anything that names no group. */
export function kindsOf(group: string): ChangeKind[] | undefined {
  const kinds = (Object.keys(KINDS) as ChangeKind[]).filter((kind) => KINDS[kind].group === group);
  return kinds.length ? kinds : undefined;
}

export const CHANGE = `id kind time lastTime endedAt count message before after
  dataset { namespace name } field { name } job { namespace name } run { id job { namespace name } }`;

export interface Change {
  id: string;
  kind: ChangeKind;
  time: string;
  lastTime: string;
  endedAt: string | null;
  count: number;
  message: string;
  before: string | null;
  after: string | null;
  dataset: Named | null;
  field: { name: string } | null;
  job: Named | null;
  run: { id: string; job: Named } | null;
}

export function datasetsOfChanges(changes: Change[]): Named[] {
  return changes.flatMap(({ dataset }) => dataset ?? []);
}
