import { useDeferredValue, useState } from "react";
import { useAnswer } from "../api/hooks";
import { CHANGE_TONES } from "../canvas/flags";
import type { Scene } from "../canvas/scene";
import type { Group } from "../trace/cards";
import { nounOf } from "../trace/completeness";
import { expansionText } from "../trace/expansions";
import { fullLabel, groupLabel, nodeLabels } from "../trace/labels";
import type { SearchAnswer } from "../trace/load";
import { toNode } from "../trace/merge";
import { type Change, SIDES, type Side, stepOf, type Trace, type TraceNode } from "../trace/model";
import { firstWalk, searchRequest } from "../trace/queries";
import { Section, ShowMore } from "../ui/layout";
import { Badge, VisibilityMark } from "../ui/marks";
import { Loaded } from "../ui/states";
import { count, hasWords } from "../ui/words";
import { change, Link, traceOfDataset, traceOfField, useView } from "../view/navigation";
import { Panel } from "./Panel";

const AT_A_TIME = 100;

function changesByNode({ edges }: Trace): Map<string, Set<Change>> {
  const found = new Map<string, Set<Change>>();
  for (const { sourceId, targetId, change } of edges.values()) {
    for (const id of change ? [sourceId, targetId] : [])
      found.set(id, (found.get(id) ?? new Set()).add(change as Change));
  }
  return found;
}

function Members({ trace, nodes }: { trace: Trace; nodes: TraceNode[] }) {
  const { pin, expand } = useView();
  const label = nodeLabels([...trace.nodes.values(), ...nodes]).node;
  const changes = changesByNode(trace);
  function draw({ id, hop }: TraceNode) {
    const way = expansionText({ side: hop < 0 ? "upstream" : "downstream", id, depth: Math.abs(hop) });
    change({ pin: [...pin, id], expand: trace.nodes.has(id) ? expand : [...expand, way] });
  }
  return (
    <ul className="list">
      {nodes.map((node) => {
        const { id, dataset, column } = node;
        return (
          <li key={id}>
            <Link
              to={column ? traceOfField({ dataset, name: column.name }) : traceOfDataset(dataset)}
              title={fullLabel(node)}
            >
              {label(node)}
            </Link>
            <span className="spacer" />
            {[...(changes.get(id) ?? [])].map((kind) => (
              <Badge key={kind} tone={CHANGE_TONES[kind]}>
                edge {kind}
              </Badge>
            ))}
            {(dataset.dropped || column?.removed) && (
              <Badge tone="bad">{dataset.dropped ? "Dropped" : "Removed"}</Badge>
            )}
            {column?.visibility && <VisibilityMark visibility={column.visibility} />}
            <button type="button" className="link" aria-label={`Draw ${label(node)}`} onClick={() => draw(node)}>
              Draw
            </button>
          </li>
        );
      })}
    </ul>
  );
}

/** Asks the server, since the limit left most of a hub unloaded. */
function Unloaded({ trace, group, text }: { trace: Trace; group: Group; text: string }) {
  const view = useView();
  const sides = SIDES.filter((side) => group.nodes.some(({ hop }) => hop * stepOf(side) > 0));
  const depth = view.depth && group.nodes.reduce((most, { hop }) => Math.max(most, Math.abs(hop)), view.depth);
  const { query, variables } = searchRequest(view, { ...firstWalk(view), sides, depth }, { text });
  const answer = useAnswer<SearchAnswer>(query, variables, { keepPrevious: true });
  function matches(side: Side, found = answer.data?.[side]): TraceNode[] {
    const nodes = found?.nodes.map((node) => toNode(node, stepOf(side) * node.depth)) ?? [];
    return nodes.filter(({ id }) => found?.matches.includes(id) && !trace.nodes.has(id));
  }
  return (
    <Section title="Not loaded yet">
      <Loaded answer={answer}>
        {(data) => {
          const [nodes, all] = [sides.flatMap((side) => matches(side)), Object.values(data)];
          const total = all.reduce((sum, found) => sum + found.totalCount, 0);
          const isCut = all.some(({ truncated }) => truncated === "LIMIT" || truncated === "TIMEOUT");
          return (
            <>
              <Members trace={trace} nodes={nodes} />
              <p className="muted">
                {isCut ? "At least " : ""}
                {count(total, nounOf(trace))} of the whole trace {total === 1 ? "matches" : "match"}.
                {all.some((found) => found.matches.length < found.totalCount) && " Type more to narrow them."}
              </p>
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}

export function GroupPanel({ scene: { trace }, group }: { scene: Scene; group: Group }) {
  const { more, compare } = useView();
  const [typed, setTyped] = useState("");
  const [most, setMost] = useState(AT_A_TIME);
  const text = useDeferredValue(typed).trim();
  const found = group.nodes.filter((node) => hasWords(fullLabel(node), text));
  const [noun, isCut] = [nounOf(trace), trace.truncated.has("LIMIT")];
  return (
    <Panel kind="Group" title={groupLabel(group)}>
      <p className="muted">
        These are part of the trace. They are drawn as one, to keep the graph readable.
        {isCut &&
          (compare
            ? " More are not loaded, and so not compared."
            : " More are not loaded; the filter finds those too.")}
      </p>
      {group.growable && (
        <div className="actions">
          <button type="button" className="button" onClick={() => change({ more: [...more, group.id] })}>
            Draw 10 more
          </button>
        </div>
      )}
      <input
        type="search"
        className="input filter"
        aria-label={`Filter ${noun}s`}
        placeholder={`Filter ${noun}s by name or namespace`}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <Members trace={trace} nodes={found.slice(0, most)} />
      {!found.length && <p className="muted">No {noun} of this group matches.</p>}
      <ShowMore shown={most} total={found.length} onClick={() => setMost(most + AT_A_TIME)} />
      {isCut && !compare && text && <Unloaded trace={trace} group={group} text={text} />}
    </Panel>
  );
}
