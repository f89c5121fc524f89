import type { Card } from "../trace/cards";
import type { Trace, TraceNode } from "../trace/model";
import { type Tone, VisibilityMark } from "../ui/marks";
import { change, go, traceOfField } from "../view/navigation";
import { highlightOf, useCanvas } from "./scene";

export function useHighlight(nodeId: string | null) {
  const { highlight } = useCanvas();
  const [on, off] = [() => highlight(nodeId), () => highlight(null)];
  return { onMouseEnter: on, onMouseLeave: off, onFocus: on, onBlur: off };
}

/** What a row says in place of its type. */
export function noteOf(
  { start, exposure }: Trace,
  node: TraceNode,
): { text: string; tone: Tone; doubtful?: true } | undefined {
  if (exposure && node.id === start.id) return { text: "restricted", tone: "warn" };
  if (exposure?.exposed.id === node.id) {
    return exposure.certain
      ? { text: "exposed", tone: "bad" }
      : { text: "maybe exposed", tone: "warn", doubtful: true };
  }
  return node.column?.removed ? { text: "removed", tone: "bad" } : undefined;
}

export function ColumnRow({ card, node }: { card: Card; node: TraceNode }) {
  const canvas = useCanvas();
  const handlers = useHighlight(node.id);
  const { trace, labels } = canvas.scene;
  const { name = "", type, visibility, removed } = node.column ?? {};
  const isStart = node.id === trace.start.id;
  const note = noteOf(trace, node);
  return (
    <button
      type="button"
      className="row"
      data-anchor={node.id}
      data-highlight={highlightOf(canvas, node.id)}
      data-removed={removed}
      aria-current={isStart || undefined}
      title={`${labels.node(node)}${type ? ` (${type})` : ""}\n${isStart ? "Show its details" : "Trace from here"}`}
      onClick={() =>
        isStart ? change({ panel: `column:${node.id}` }) : go(traceOfField({ dataset: node.dataset, name }))
      }
      {...handlers}
    >
      <span className="row-name">{labels.row(card, node)}</span>
      {note ? (
        <span className="flag" data-tone={note.tone} data-doubtful={note.doubtful}>
          {note.text}
        </span>
      ) : (
        <span className="row-type">{type}</span>
      )}
      {visibility && <VisibilityMark visibility={visibility} />}
    </button>
  );
}
