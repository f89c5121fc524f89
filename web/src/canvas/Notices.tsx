import {
  GitCompareArrows,
  Info,
  type LucideIcon,
  Scissors,
  ShieldAlert,
  ShieldQuestion,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ExposureKind, Notice } from "../api/types";
import { countWithMore, nounOf } from "../trace/completeness";
import { allSpots, CHANGES, type Trace } from "../trace/model";
import type { Tone } from "../ui/marks";
import { count } from "../ui/words";
import { change, useView } from "../view/navigation";
import { comparedTimes, timePhrase } from "../view/time";
import type { View } from "../view/view";
import { nextLimit } from "./expand";
import type { Scene } from "./scene";

interface Message {
  text: string;
  tone: Tone;
  icon: LucideIcon;
  doubtful?: boolean;
  /** Whether the verdict on the trace's completeness says the same. */
  isInVerdict?: true;
  action?: [string, Partial<View>];
}

const RELATIONS: Record<ExposureKind, string> = {
  DOWNSTREAM: "derives from it",
  SAME_ORIGIN: "comes from the same origin",
  NO_GRANT: "carries its data",
};

function exposureMessage({ trace: { exposure, start }, labels }: Scene): Message[] {
  if (!exposure) return [];
  const { role, kind, certain, exposed } = exposure;
  const kept = kind === "NO_GRANT" ? "has no grant to read" : "is kept from";
  const how = `${certain ? "" : "possibly "}${RELATIONS[kind]}`;
  const text = `${certain ? "Certain" : "Possible"} exposure: ${role} ${kept} ${labels.node(start)}, yet can read ${labels.node(exposed)}, which ${how}.`;
  const look = certain
    ? ({ tone: "bad", icon: ShieldAlert } as const)
    : ({ tone: "warn", icon: ShieldQuestion } as const);
  // The path of a possible exposure may cross a gap, which the whole trace must cross too.
  const whole = { exposed: "", panel: "", guess: !certain };
  return [{ text, ...look, doubtful: !certain, action: ["Show the whole trace", whole] }];
}

function blindSpotMessage(trace: Trace, { compare }: View): Message[] {
  const { length } = allSpots(trace);
  if (!length) return [];
  const text = `This ${compare ? "comparison" : "trace"} may be incomplete: it has ${count(length, "blind spot")}.`;
  return [
    { text, tone: "warn", icon: TriangleAlert, isInVerdict: true, action: ["Show where", { panel: "blind-spots" }] },
  ];
}

function guessMessage({ edges, exposure }: Trace): Message[] {
  const { length } = [...edges.values()].filter((edge) => edge.guessed);
  if (!length) return [];
  const text = `${count(length, "edge")} guessed from column names, which no event states.`;
  return [{ text, tone: "warn", icon: Info, action: exposure ? undefined : ["Stop guessing", { guess: false }] }];
}

function comparisonMessage({ edges, exposure, level }: Trace, view: View): Message[] {
  if (!view.compare || exposure) return [];
  const all = [...edges.values()];
  const kinds = CHANGES.filter((kind) => level === "field" || kind !== "changed");
  const counts = kinds.map((kind) => `${all.filter((edge) => edge.change === kind).length} ${kind}`);
  const { before, after } = comparedTimes(view);
  const text = `Edges from ${timePhrase(before)} to ${timePhrase(after)}: ${counts.join(", ")}.`;
  return [{ text, tone: "accent", icon: GitCompareArrows, action: ["Stop comparing", { compare: "" }] }];
}

function healthMessage({ healthError }: Scene): Message[] {
  const text = `The cards have no health marks: ${healthError?.message}`;
  return healthError ? [{ text, tone: "warn", icon: TriangleAlert }] : [];
}

function noticeMessage({ code, message }: Notice): Message {
  const action: Message["action"] = code === "ONLY_INDIRECT" ? ["Show them", { indirect: true }] : undefined;
  return { text: message, tone: "info", icon: Info, action };
}

/** Everything that the drawing leaves out, in words. */
function omissions({ trace, diagram }: Scene, view: View): Message[] {
  const [noun, open] = [nounOf(trace), countWithMore(trace)];
  const groups = diagram.cards.flatMap((card) => card.group ?? []).sort((a, b) => b.nodes.length - a.nodes.length);
  const grouped = groups.reduce((sum, group) => sum + group.nodes.length, 0);
  const messages: Message[] = [];
  const say = (tone: Tone, text: string, action?: Message["action"]) =>
    messages.push({ text, tone, action, icon: Scissors });
  if (trace.truncated.has("LIMIT")) {
    const limit = nextLimit(view);
    const text = `Only the nearest ${count(view.limit, noun)} in each direction are loaded. There are more.`;
    say("warn", text, limit > view.limit ? [`Load up to ${limit.toLocaleString("en")}`, { limit }] : undefined);
  } else if (trace.truncated.has("TIMEOUT")) {
    say("warn", "The server ran out of time, so this trace is incomplete. Try fewer hops or one direction.");
  } else if (open) {
    say("neutral", `Lineage goes on beyond ${count(open, noun)}.`, ["Show all hops", { depth: 0, expand: [] }]);
  }
  const browse: Message["action"] = [
    groups.length > 1 ? "Open the largest" : "Open it",
    { panel: `group:${groups[0]?.id}` },
  ];
  if (grouped) say("neutral", `${count(grouped, noun)} in groups, to keep the graph readable.`, browse);
  if (diagram.undrawnLinks)
    say("warn", `${count(diagram.undrawnLinks, "line")} not drawn. The CSV has every loaded edge.`);
  return messages;
}

export function messagesOf(scene: Scene, view: View): Message[] {
  const { trace } = scene;
  return [
    ...exposureMessage(scene),
    ...comparisonMessage(trace, view),
    ...blindSpotMessage(trace, view),
    ...guessMessage(trace),
    ...healthMessage(scene),
    ...trace.notices.map(noticeMessage),
    ...omissions(scene, view),
  ];
}

export function Notices({ scene }: { scene: Scene }): ReactNode {
  return (
    <div className="notices" role="status" aria-label="Notices">
      {messagesOf(scene, useView()).map(({ text, tone, icon: Icon, doubtful, action }) => (
        <p key={text} className="notice" data-tone={tone} data-doubtful={doubtful}>
          <Icon />
          <span>{text}</span>
          {action && (
            <button type="button" className="link" onClick={() => change(action[1])}>
              {action[0]}
            </button>
          )}
        </p>
      ))}
    </div>
  );
}
