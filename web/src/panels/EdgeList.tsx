import { ChevronRight } from "lucide-react";
import { CHANGE_TONES } from "../canvas/flags";
import type { Scene } from "../canvas/scene";
import { groupBy, type TraceEdge, type TraceNode } from "../trace/model";
import { Filtered, Section } from "../ui/layout";
import { Badge } from "../ui/marks";
import { change } from "../view/navigation";

interface EdgeListProps {
  title: string;
  scene: Scene;
  edges: TraceEdge[];
  /** The ends to name. */
  ends: ("sourceId" | "targetId")[];
}

/** Edges as buttons: the way to an edge by keyboard, and to those that share a line. */
export function EdgeList({ title, scene: { trace, labels }, edges, ends }: EdgeListProps) {
  const pairs = [...groupBy(edges, (edge) => `${edge.sourceId}_${edge.targetId}`)].map(([id, parallel]) => ({
    id,
    direct: parallel.some((edge) => edge.direct),
    guessed: parallel.every((edge) => edge.guessed),
    changes: [...new Set(parallel.flatMap((edge) => edge.change ?? []))],
    label: ends.map((end) => labels.node(trace.nodes.get(parallel[0]?.[end] ?? "") as TraceNode)).join(" → "),
  }));
  if (!pairs.length) return null;
  return (
    <Section title={title}>
      <Filtered items={pairs} noun="edges" textOf={(pair) => pair.label}>
        {(found) => (
          <ul className="list">
            {found.map(({ id, label, direct, guessed, changes }) => (
              <li key={id}>
                <button type="button" className="list-button" onClick={() => change({ panel: `edge:${id}` })}>
                  <span>{label}</span>
                  <span className="spacer" />
                  {changes.map((kind) => (
                    <Badge key={kind} tone={CHANGE_TONES[kind]}>
                      {kind}
                    </Badge>
                  ))}
                  {guessed && <Badge tone="warn">guessed</Badge>}
                  {!direct && <Badge>indirect</Badge>}
                  <ChevronRight />
                </button>
              </li>
            ))}
          </ul>
        )}
      </Filtered>
    </Section>
  );
}

export function EdgesOfNode({ scene, id }: { scene: Scene; id: string }) {
  const edges = [...scene.trace.edges.values()];
  const [into, outOf] = [edges.filter((edge) => edge.targetId === id), edges.filter((edge) => edge.sourceId === id)];
  return (
    <>
      <EdgeList title="Edges in" scene={scene} edges={into} ends={["sourceId"]} />
      <EdgeList title="Edges out" scene={scene} edges={outOf} ends={["targetId"]} />
    </>
  );
}
