import type { Scene } from "../canvas/scene";
import { useView } from "../view/navigation";
import { ColumnPanel } from "./ColumnPanel";
import { CompletenessPanel, GapPanel } from "./CompletenessPanel";
import { DatasetPanel } from "./DatasetPanel";
import { EdgePanel } from "./EdgePanel";
import { GroupPanel } from "./GroupPanel";

/** The panel that the URL names, if the scene still holds its subject. */
export function SidePanel({ scene }: { scene: Scene }) {
  const { panel } = useView();
  const [kind, id = ""] = panel.split(":");
  const { trace, diagram } = scene;
  if (kind === "column") {
    const node = trace.nodes.get(id);
    return node?.column && <ColumnPanel key={panel} scene={scene} node={node} name={node.column.name} />;
  }
  if (kind === "dataset") {
    const dataset = diagram.cards.find((card) => card.id === id)?.dataset;
    return dataset && <DatasetPanel key={panel} scene={scene} dataset={dataset} />;
  }
  if (kind === "group") {
    const group = diagram.cardOf.get(id)?.group;
    return group && <GroupPanel key={panel} scene={scene} group={group} />;
  }
  const gaps = diagram.cards.flatMap((card) => card.gap ?? []);
  if (kind === "gap") {
    const gap = gaps.find((each) => each.id === id);
    return gap && <GapPanel key={panel} gap={gap} />;
  }
  if (kind === "blind-spots" && !trace.exposure) return <CompletenessPanel trace={trace} gaps={gaps} />;
  if (kind !== "edge") return null;
  // The id is that of a line, or of two nodes whose edge lies within a line to a group.
  const edges =
    diagram.links.find((link) => link.id === id)?.edges ??
    [...trace.edges.values()].filter((edge) => `${edge.sourceId}_${edge.targetId}` === id);
  return edges.length > 0 && <EdgePanel key={panel} scene={scene} edges={edges} />;
}
