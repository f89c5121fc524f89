import type { Edge, EdgeProps } from "@xyflow/react";
import type { PlacedLink } from "../trace/layout";
import { highlightOf, useCanvas } from "./scene";

export type LinkEdgeType = Edge<{ link: PlacedLink }, "link">;

/** Drawn in a circle of radius 8 around the origin, so that a mark never relies on colour alone. */
export const GLYPHS = {
  added: "M-4 0h8M0 -4v8",
  removed: "M-4 0h8",
  changed: "M0 -4L4 3h-8z",
  guessed: "M-2.4 -2a2.4 2.4 0 1 1 3.4 2.2q-1 .5 -1 1.3M0 4v.2",
  masking: "M0 -4v8M-3.5 -2l7 4M-3.5 2l7 -4",
  inferred: "M0 -4.5Q.5 -.5 4.5 0Q.5 .5 0 4.5Q-.5 .5 -4.5 0Q-.5 -.5 0 -4.5",
  approximate: "M-4 -1.2q2 -2 4 -.5t4 -.5M-4 2.4q2 -2 4 -.5t4 -.5",
};

export type Mark = keyof typeof GLYPHS;

export function marksOf(link: PlacedLink): Mark[] {
  const flags = (["masking", "inferred", "approximate"] as const).filter((flag) => link[flag]);
  return [...link.changes, ...(link.evidence === "guessed" ? (["guessed"] as const) : []), ...flags];
}

export function markPlace({ middle }: PlacedLink, place: number, marks: Mark[]): string {
  return `translate(${middle.x + 18 * (place - (marks.length - 1) / 2)} ${middle.y})`;
}

export function MarkGlyph({ mark, transform }: { mark: Mark; transform: string }) {
  return (
    <g className="link-mark" data-mark={mark} transform={transform}>
      <circle r={8} />
      <path d={GLYPHS[mark]} />
    </g>
  );
}

export function LinkEdge({ data }: EdgeProps<LinkEdgeType>) {
  const canvas = useCanvas();
  if (!data) return null;
  const { link } = data;
  const marks = marksOf(link);
  return (
    <g
      className="link-edge"
      data-direct={link.direct}
      data-evidence={link.evidence}
      data-change={link.change}
      data-highlight={highlightOf(canvas, link.id)}
      data-selected={canvas.panel === `edge:${link.id}`}
    >
      <path className="link-reach" d={link.path} />
      <path className="link-line" d={link.path} />
      <path className="link-arrow" d={link.arrow} />
      {marks.map((mark, place) => (
        <MarkGlyph key={mark} mark={mark} transform={markPlace(link, place, marks)} />
      ))}
    </g>
  );
}
