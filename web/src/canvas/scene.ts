import { createContext, use, useMemo } from "react";
import { buildDiagram, type Diagram } from "../trace/diagram";
import { type Health, useHealth } from "../trace/health";
import { type Labels, labelsOf } from "../trace/labels";
import { type Layout, layOut } from "../trace/layout";
import type { Trace } from "../trace/model";
import { useView } from "../view/navigation";
import { instant } from "../view/time";

/** One trace, what is drawn of it, and where. */
export interface Drawing {
  trace: Trace;
  diagram: Diagram;
  layout: Layout;
  labels: Labels;
}

export interface Scene extends Drawing {
  /** By dataset id. It arrives after the drawing. */
  health?: Map<string, Health | undefined>;
  healthError: Error | null;
}

function useDrawing(trace: Trace | undefined): Drawing | undefined {
  const { more, pin } = useView();
  // Every change of the URL makes new arrays. Only a change of their content needs a new layout.
  const shown = JSON.stringify({ more, pin });
  return useMemo(() => {
    const diagram = trace && buildDiagram(trace, JSON.parse(shown));
    return trace && diagram && { trace, diagram, layout: layOut(diagram), labels: labelsOf(trace, diagram) };
  }, [trace, shown]);
}

export function useScene(trace: Trace | undefined): { scene?: Scene; isFetching: boolean } {
  const drawing = useDrawing(trace);
  const drawn = drawing?.diagram.cards.flatMap((card) => card.dataset ?? []) ?? [];
  const { data: health, error: healthError, isFetching } = useHealth(drawn, instant(useView()));
  const scene = useMemo(() => drawing && { ...drawing, health, healthError }, [drawing, health, healthError]);
  return { scene, isFetching };
}

export interface CanvasState {
  scene: Scene;
  panel: string;
  /** The ids on the path under the pointer or the focus. */
  highlighted: Set<string> | null;
  highlight(nodeId: string | null): void;
}

export const CanvasContext = createContext<CanvasState | null>(null);

export function useCanvas(): CanvasState {
  return use(CanvasContext) as CanvasState;
}

export function highlightOf({ highlighted }: CanvasState, id: string): "on" | "dim" | undefined {
  return highlighted ? (highlighted.has(id) ? "on" : "dim") : undefined;
}
