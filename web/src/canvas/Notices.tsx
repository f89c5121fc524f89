import { GitCompareArrows, Info, type LucideIcon, Scissors, ShieldAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ExposureKind, Notice } from "../api/types";
import { nodeLabel } from "../trace/labels";
import type { Trace } from "../trace/model";
import type { Tone } from "../ui/marks";
import { count } from "../ui/words";
import { change, useView } from "../view/navigation";
import { formatTime } from "../view/time";
import { LARGEST_LIMIT, type View } from "../view/view";
import type { Scene } from "./scene";

interface Remark {
  text: string;
  tone: Tone;
  icon: LucideIcon;
  action?: [string, Partial<View>];
}

const RELATIONS: Record<ExposureKind, string> = {
  DOWNSTREAM: "derives from it",
  SAME_ORIGIN: "comes from the same origin",
  NO_GRANT: "carries its data",
};

function exposureRemark({ exposure, start }: Trace): Remark[] {
  if (!exposure) return [];
  const { role, kind, certain, exposed } = exposure;
  const kept = kind === "NO_GRANT" ? "has no grant to read" : "is kept from";
  const how = `${certain ? "" : "possibly "}${RELATIONS[kind]}`;
  const text = `${role} ${kept} ${nodeLabel(start)}, yet can read ${nodeLabel(exposed)}, which ${how}.`;
  const tone = certain ? "bad" : "warn";
  return [{ text, tone, icon: ShieldAlert, action: ["Show the whole trace", { exposed: "", panel: "" }] }];
}

function blindSpotRemark({ blindSpots }: Trace, { compare }: View): Remark[] {
  if (!blindSpots.size) return [];
  const text = `This ${compare ? "comparison" : "trace"} may be incomplete: it has ${count(blindSpots.size, "blind spot")}.`;
  return [{ text, tone: "warn", icon: TriangleAlert, action: ["Show where", { panel: "blind-spots" }] }];
}

function comparisonRemark({ edges, differing }: Trace, { compare }: View): Remark[] {
  if (!compare) return [];
  const all = [...edges.values()];
  const counts = ["added", "removed", "changed"].map(
    (kind) => `${all.filter((e) => e.change === kind).length} ${kind}`,
  );
  const unmarked = [...differing].filter((key) => !edges.get(key)?.change).length;
  const rest = unmarked ? ` Not drawn: ${count(unmarked, "more difference")}, off these paths.` : "";
  const text = `Edges since ${formatTime(compare)} UTC: ${counts.join(", ")}.${rest}`;
  return [{ text, tone: "accent", icon: GitCompareArrows, action: ["Stop comparing", { compare: "" }] }];
}

function noticeRemark({ code, message }: Notice): Remark {
  const remark: Remark = { text: message, tone: "info", icon: Info };
  return code === "ONLY_INDIRECT" ? { ...remark, action: ["Show them", { indirect: true }] } : remark;
}

/** Everything that the drawing leaves out, in words. */
function omissions({ trace, diagram }: Scene, view: View): Remark[] {
  const noun = trace.level === "field" ? "column" : "dataset";
  const grouped = diagram.cards.reduce((sum, card) => sum + (card.group?.nodes.length ?? 0), 0);
  const unfinished = [...trace.nodes.values()].filter((node) => node.more.length).length;
  const remarks: Remark[] = [];
  const say = (tone: Tone, text: string, action?: Remark["action"]) =>
    remarks.push({ text, tone, action, icon: Scissors });
  if (trace.truncated.has("LIMIT")) {
    const limit = Math.min(LARGEST_LIMIT, view.limit * 10);
    const text = `Only the nearest ${count(view.limit, noun)} in each direction are loaded. There are more.`;
    say("warn", text, limit > view.limit ? [`Load up to ${limit.toLocaleString("en")}`, { limit }] : undefined);
  } else if (trace.truncated.has("TIMEOUT")) {
    say("warn", "The server ran out of time, so this trace is incomplete. Try fewer hops or one direction.");
  } else if (unfinished) {
    say("neutral", `Lineage goes on beyond ${count(unfinished, noun)}.`, ["Show all hops", { depth: 0, expand: [] }]);
  }
  if (grouped) say("neutral", `${count(grouped, noun)} in groups, to keep the graph readable.`);
  if (diagram.undrawnLinks) say("warn", `${count(diagram.undrawnLinks, "line")} not drawn. The CSV has every edge.`);
  return remarks;
}

export function remarksOf(scene: Scene, view: View): Remark[] {
  const { trace } = scene;
  return [
    ...exposureRemark(trace),
    ...comparisonRemark(trace, view),
    ...blindSpotRemark(trace, view),
    ...trace.notices.map(noticeRemark),
    ...omissions(scene, view),
  ];
}

export function Notices({ scene }: { scene: Scene }): ReactNode {
  return (
    <div className="notices" role="status" aria-label="Notices">
      {remarksOf(scene, useView()).map(({ text, tone, icon: Icon, action }) => (
        <p key={text} className="notice" data-tone={tone}>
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
