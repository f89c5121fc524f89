import { Background, ReactFlow, ReactFlowProvider, useReactFlow } from "@xyflow/react";
import { Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type FocusEvent, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { groupLabel } from "../trace/labels";
import { type PlacedLink, SIZE } from "../trace/layout";
import type { Trace } from "../trace/model";
import { pathFinder } from "../trace/path";
import { change, useView } from "../view/navigation";
import { CardNode, type CardNodeType } from "./CardNode";
import { moveByKey } from "./keys";
import { Legend } from "./Legend";
import { LinkEdge, type LinkEdgeType, marksOf } from "./LinkEdge";
import { CanvasContext, type Drawing, type Scene } from "./scene";
import { viewportOf, ZOOM } from "./viewport";

const NODE_TYPES = { card: CardNode };
const EDGE_TYPES = { link: LinkEdge };

function describe(link: PlacedLink, { trace, diagram, labels }: Drawing): string {
  function name(anchor: string): string {
    const node = trace.nodes.get(anchor);
    const { dataset, group, gap } = diagram.cardOf.get(anchor) ?? {};
    if (node || gap) return node ? labels.node(node) : "a gap";
    return group?.id === anchor ? groupLabel(group) : dataset ? labels.dataset(dataset) : "";
  }
  const kinds = link.evidence === "gap" ? ["unknown"] : [link.direct ? "direct" : "indirect", ...marksOf(link)];
  return `${name(link.from)} to ${name(link.to)}: ${kinds.join(", ")}`;
}

function panelOf({ id, from, to }: PlacedLink, { diagram }: Drawing): string {
  const gap = [from, to].find((anchor) => diagram.cardOf.get(anchor)?.gap);
  return gap ? `gap:${gap}` : `edge:${id}`;
}

function elementsOf(scene: Drawing) {
  const nodes = scene.layout.cards.map(
    (card): CardNodeType => ({
      id: card.id,
      type: "card",
      position: { x: card.x, y: card.y },
      width: SIZE.width,
      height: card.height,
      data: { card },
    }),
  );
  const edges = scene.layout.links.map(
    (link): LinkEdgeType => ({
      id: link.id,
      type: "link",
      source: scene.diagram.cardOf.get(link.from)?.id ?? "",
      target: scene.diagram.cardOf.get(link.to)?.id ?? "",
      ariaLabel: describe(link, scene),
      data: { link },
    }),
  );
  return { nodes, edges };
}

function Flow({ scene }: { scene: Scene }) {
  const view = useView();
  const { panel } = view;
  const { trace, diagram, layout, labels } = scene;
  const flow = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  const movedByHand = useRef(false);
  const [placed, setPlaced] = useState(false);
  const [hovered, setHovered] = useState<{ trace: Trace; id: string | null }>();
  const { nodes, edges } = useMemo(
    () => elementsOf({ trace, diagram, layout, labels }),
    [trace, diagram, layout, labels],
  );
  const pathOf = useMemo(() => pathFinder(trace, diagram), [trace, diagram]);
  const canvas = useMemo(
    () => ({
      scene,
      panel,
      highlighted: hovered?.id && hovered.trace === scene.trace ? pathOf(hovered.id) : null,
      highlight: (id: string | null) => setHovered({ trace: scene.trace, id }),
    }),
    [scene, panel, hovered, pathOf],
  );

  function fit(leastZoom: number) {
    const { clientWidth = 0, clientHeight = 0 } = frame.current ?? {};
    flow.setViewport(viewportOf(scene, view, { width: clientWidth, height: clientHeight }, leastZoom));
    setPlaced(true);
  }

  function byHand(move?: () => unknown) {
    movedByHand.current = true;
    move?.();
  }

  // Opening a panel resizes the canvas, and must not undo the user's own panning and zooming.
  const refit = useEffectEvent(() => movedByHand.current || fit(ZOOM.readable));
  const { viewportInitialized } = flow;
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new drawing is fitted afresh
  useEffect(() => {
    if (!viewportInitialized || !frame.current) return;
    movedByHand.current = false;
    const observer = new ResizeObserver(refit);
    observer.observe(frame.current);
    return () => observer.disconnect();
  }, [layout, viewportInitialized]);

  function reveal({ target }: FocusEvent<HTMLElement>) {
    const [box, bounds] = [target.getBoundingClientRect(), frame.current?.getBoundingClientRect()];
    if (!bounds || !target.matches(":focus-visible")) return;
    if (box.left >= bounds.left && box.right <= bounds.right && box.top >= bounds.top && box.bottom <= bounds.bottom)
      return;
    const { x, y } = flow.screenToFlowPosition({ x: box.left + box.width / 2, y: box.top + box.height / 2 });
    flow.setCenter(x, y, { zoom: flow.getZoom() });
  }

  return (
    <div className="canvas" ref={frame} data-placed={placed}>
      <CanvasContext value={canvas}>
        <ReactFlow
          aria-label="Lineage graph"
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          minZoom={ZOOM.least}
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          zoomOnDoubleClick={false}
          deleteKeyCode={null}
          panActivationKeyCode={null}
          disableKeyboardA11y
          onEdgeClick={(_, edge) => edge.data && change({ panel: panelOf(edge.data.link, scene) })}
          onPaneClick={() => change({ panel: "" })}
          onKeyDown={(event) => moveByKey(event, scene)}
          onFocus={reveal}
          onMove={(event) => event && byHand()}
        >
          <Background gap={22} size={1.3} />
        </ReactFlow>
      </CanvasContext>
      <Legend scene={scene} />
      <div className="zoom floating">
        <button type="button" className="icon-button" aria-label="Zoom out" onClick={() => byHand(flow.zoomOut)}>
          <ZoomOut />
        </button>
        <button type="button" className="icon-button" aria-label="Zoom in" onClick={() => byHand(flow.zoomIn)}>
          <ZoomIn />
        </button>
        <button type="button" className="icon-button" aria-label="Fit the whole graph" onClick={() => fit(ZOOM.least)}>
          <Maximize />
        </button>
      </div>
    </div>
  );
}

export function Canvas({ scene }: { scene: Scene }) {
  return (
    <ReactFlowProvider>
      <Flow scene={scene} />
    </ReactFlowProvider>
  );
}
