import type { Visibility } from "../api/types";
import { VISIBILITY, VisibilityMark } from "../ui/marks";
import { type Mark, MarkGlyph, marksOf } from "./LinkEdge";
import type { Scene } from "./scene";

export const MARK_LABELS: Record<Mark, string> = {
  masking: "Masks the value",
  inferred: "Inferred from SQL",
  approximate: "Approximate",
  guessed: "Guessed by name",
  added: "Added",
  removed: "Removed",
  changed: "Changed",
};

/** The signs that this drawing uses. */
export function signsOf({ layout }: Scene) {
  const marks = new Set(layout.links.flatMap(marksOf));
  const seen = new Set(layout.cards.flatMap((card) => card.rows.map((row) => row.column?.visibility)));
  return {
    marks: (Object.keys(MARK_LABELS) as Mark[]).filter((mark) => marks.has(mark)),
    visibilities: (Object.keys(VISIBILITY) as Visibility[]).filter((visibility) => seen.has(visibility)),
  };
}

function Line({ direct }: { direct: boolean }) {
  return (
    <li>
      <svg width={22} height={8} aria-hidden="true" className="link-edge" data-direct={direct}>
        <path className="link-line" d="M1 4h20" />
      </svg>
      {direct ? "Direct" : "Indirect"}
    </li>
  );
}

export function Legend({ scene }: { scene: Scene }) {
  const { marks, visibilities } = signsOf(scene);
  return (
    <ul className="legend floating" aria-label="Legend">
      {scene.trace.level === "field" && <Line direct />}
      {scene.layout.links.some((link) => !link.direct) && <Line direct={false} />}
      {scene.layout.cards.some((card) => card.gap) && (
        <li>
          <svg width={22} height={8} aria-hidden="true" className="link-edge" data-evidence="gap">
            <path className="link-line" d="M1 4h21" />
          </svg>
          Not known
        </li>
      )}
      {marks.map((mark) => (
        <li key={mark}>
          <svg width={18} height={18} aria-hidden="true">
            <MarkGlyph mark={mark} transform="translate(9 9)" />
          </svg>
          {MARK_LABELS[mark]}
        </li>
      ))}
      {visibilities.map((visibility) => (
        <li key={visibility}>
          <span aria-hidden="true">
            <VisibilityMark visibility={visibility} />
          </span>
          {VISIBILITY[visibility].label}
        </li>
      ))}
    </ul>
  );
}
