/** Small signs that mean the same wherever they appear. */

import {
  Asterisk,
  Ban,
  CircleCheck,
  CircleHelp,
  CircleX,
  Contrast,
  Database,
  Eye,
  EyeOff,
  FileText,
  Layers2,
  LoaderCircle,
  type LucideIcon,
  Radio,
  ShieldAlert,
  ShieldQuestion,
  Table2,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Named, RunState, Tag, Visibility } from "../api/types";
import { useView } from "../view/navigation";
import { formatAge, formatTime, instant } from "../view/time";
import { columnLabel } from "./words";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad" | "info";

export interface Sign {
  icon: LucideIcon;
  tone: Tone;
  label: string;
  /** Drawn with a dashed border, so that doubt shows without colour. */
  doubtful?: boolean;
}

export const VISIBILITY: Record<Visibility, Sign> = {
  VISIBLE: { icon: Eye, tone: "good", label: "Visible" },
  MASKED: { icon: Asterisk, tone: "warn", label: "Masked" },
  PARTIAL: { icon: Contrast, tone: "info", label: "Partly visible" },
  HIDDEN: { icon: EyeOff, tone: "bad", label: "Hidden" },
  UNKNOWN: { icon: CircleHelp, tone: "neutral", label: "Unknown" },
};

export const RUN_STATES: Record<RunState, Sign> = {
  COMPLETE: { icon: CircleCheck, tone: "good", label: "Complete" },
  RUNNING: { icon: LoaderCircle, tone: "info", label: "Running" },
  FAIL: { icon: CircleX, tone: "bad", label: "Failed" },
  ABORT: { icon: Ban, tone: "warn", label: "Aborted" },
};

export function certaintyOf(certain: boolean): Sign {
  return certain
    ? { icon: ShieldAlert, tone: "bad", label: "Certain" }
    : { icon: ShieldQuestion, tone: "warn", label: "Possible", doubtful: true };
}

interface BadgeProps {
  doubtful?: boolean;
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, title, doubtful, children }: BadgeProps) {
  return (
    <span className="badge" data-tone={tone} data-doubtful={doubtful} title={title}>
      {Icon && <Icon />}
      <span>{children}</span>
    </span>
  );
}

export function SignBadge({ sign: { icon, tone, label, doubtful } }: { sign: Sign }) {
  return (
    <Badge tone={tone} icon={icon} doubtful={doubtful}>
      {label}
    </Badge>
  );
}

export function SignMark({ sign: { icon: Icon, tone, doubtful } }: { sign: Sign }) {
  return (
    <span className="mark large" data-tone={tone} data-doubtful={doubtful}>
      <Icon />
    </span>
  );
}

export function VisibilityMark({ visibility }: { visibility: Visibility }) {
  const { icon: Icon, tone, label } = VISIBILITY[visibility];
  return (
    <span className="mark" data-tone={tone} role="img" aria-label={label} title={label}>
      <Icon />
    </span>
  );
}

export function tagText({ key, value }: Tag): string {
  return value && value !== "true" ? `${key}: ${value}` : key;
}

export function Tags({ tags }: { tags: Tag[] }) {
  return [...new Map(tags.map((tag) => [tagText(tag), tag]))].map(([text, { inheritedFrom }]) => (
    <Badge key={text} tone="accent" title={inheritedFrom ? `Inherited from ${columnLabel(inheritedFrom)}` : text}>
      {text}
    </Badge>
  ));
}

const HUES = [305, 55, 255, 205, 110, 160];

/** A steady colour for each namespace, so that the systems in a graph stand apart. */
export function hueOf(namespace: string): number {
  let hash = 0;
  for (const character of namespace) hash = (hash * 59 + (character.codePointAt(0) ?? 0)) % 9973;
  return HUES[hash % HUES.length] ?? 0;
}

type Typed = Named & { type?: string | null };

export function iconOf({ namespace, type }: Typed): LucideIcon {
  if (type === "SOURCE") return Database;
  if (type?.includes("VIEW")) return Layers2;
  if (type === "STREAM" || type === "TOPIC" || namespace.startsWith("kafka")) return Radio;
  return type === "FILE" || /^(s3a?|gs|file|hdfs|abfss?)\b/.test(namespace) ? FileText : Table2;
}

export function DatasetIcon({ dataset }: { dataset: Typed }) {
  const Icon = iconOf(dataset);
  return (
    <span className="tile" style={{ ["--hue" as string]: hueOf(dataset.namespace) }}>
      <Icon />
    </span>
  );
}

export function Tile({ icon: Icon }: { icon: LucideIcon }) {
  return (
    <span className="tile plain">
      <Icon />
    </span>
  );
}

export function Time({ time }: { time: string }) {
  return <time dateTime={time}>{formatTime(time)}</time>;
}

/** How long ago, or the time itself while a past instant is shown, where "ago" could mean two things. */
export function Age({ time }: { time: string }) {
  if (instant(useView())) return <Time time={time} />;
  return (
    <time dateTime={time} title={`${formatTime(time)} UTC`}>
      {formatAge(time)}
    </time>
  );
}
