import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { Ellipsis, EyeClosed, Layers, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { Group } from "../trace/cards";
import type { Gap } from "../trace/gaps";
import { footerLabel, groupLabel } from "../trace/labels";
import type { PlacedCard } from "../trace/layout";
import type { Side, TracedDataset } from "../trace/model";
import { DatasetIcon, Tile } from "../ui/marks";
import { change, useView } from "../view/navigation";
import { ColumnRow, useHighlight } from "./ColumnRow";
import { expansionOf } from "./expand";
import { flagsOf, flagTexts } from "./flags";
import { highlightOf, useCanvas } from "./scene";

export type CardNodeType = Node<{ card: PlacedCard }, "card">;

function Flags({ card }: { card: PlacedCard }) {
  const flags = flagsOf(useCanvas().scene, card);
  const texts = flagTexts(flags);
  return (
    <span className="flags">
      {flags.map(({ label, tone, icon: Icon }, place) => (
        <span key={label} className="flag" data-tone={tone} role="img" aria-label={label} title={label}>
          <Icon />
          {texts[place]}
        </span>
      ))}
    </span>
  );
}

interface HeaderProps {
  card: PlacedCard;
  icon: ReactNode;
  panel: string;
  title?: string;
}

function Header({ card, icon, panel, title }: HeaderProps) {
  const { trace, labels } = useCanvas().scene;
  const handlers = useHighlight(trace.nodes.has(card.id) ? card.id : null);
  const [first, ...rest] = labels.header(card);
  return (
    <button
      type="button"
      className="card-header"
      data-anchor={card.id}
      title={title}
      onClick={() => change({ panel })}
      {...handlers}
    >
      {icon}
      <span className="two-lines">
        <strong>{first}</strong>
        {[...new Set(rest)].map((line) => (
          <small key={line}>{line}</small>
        ))}
      </span>
      <Flags card={card} />
    </button>
  );
}

function ExpandButton({ dataset, side }: { dataset: TracedDataset; side: Side }) {
  const [{ scene }, view] = [useCanvas(), useView()];
  const label = `Expand ${side} of ${scene.labels.dataset(dataset)}`;
  return (
    <button
      type="button"
      className={`expand ${side}`}
      aria-label={label}
      title={label}
      onClick={() => change(expansionOf(scene, view, dataset.id, side))}
    >
      <Plus />
    </button>
  );
}

function DatasetCard({ card, dataset }: { card: PlacedCard; dataset: TracedDataset }) {
  const canvas = useCanvas();
  const panel = `dataset:${dataset.id}`;
  return (
    <fieldset
      className="card"
      aria-label={dataset.name}
      data-highlight={highlightOf(canvas, card.id)}
      data-start={dataset.id === canvas.scene.trace.start.dataset.id}
      data-selected={canvas.panel === panel}
      data-dropped={dataset.dropped}
    >
      <Header
        card={card}
        icon={<DatasetIcon dataset={dataset} />}
        panel={panel}
        title={`${dataset.name}\n${dataset.namespace}`}
      />
      {card.rows.length > 0 && (
        <div className="rows">
          {card.rows.map((node) => (
            <ColumnRow key={node.id} card={card} node={node} />
          ))}
          {card.group && (
            <button
              type="button"
              className="row grouped"
              data-anchor={card.group.id}
              data-highlight={highlightOf(canvas, card.group.id)}
              onClick={() => change({ panel: `group:${card.group?.id}` })}
            >
              <Ellipsis />
              {groupLabel(card.group)}
            </button>
          )}
        </div>
      )}
      {card.untraced > 0 && (
        <button type="button" className="card-footer" tabIndex={-1} onClick={() => change({ panel })}>
          {footerLabel(card)}
        </button>
      )}
      {card.more.map((side) => (
        <ExpandButton key={side} dataset={dataset} side={side} />
      ))}
    </fieldset>
  );
}

function GroupCard({ card, group }: { card: PlacedCard; group: Group }) {
  return (
    <div className="card group-card" data-highlight={highlightOf(useCanvas(), group.id)}>
      <Header card={card} icon={<Tile icon={Layers} />} panel={`group:${group.id}`} />
    </div>
  );
}

function GapCard({ card, gap }: { card: PlacedCard; gap: Gap }) {
  const { guess, compare } = useView();
  const canvas = useCanvas();
  const isPastTheDepth = canvas.scene.diagram.cardOf.get(gap.beside)?.more.includes(gap.side);
  const title = gap.spots.map((spot) => spot.message).join("\n");
  return (
    <fieldset
      className="card gap"
      aria-label={`Gap ${gap.side}`}
      data-tone="warn"
      data-highlight={highlightOf(canvas, gap.id)}
    >
      <Header card={card} icon={<Tile icon={EyeClosed} />} panel={`gap:${gap.id}`} title={title} />
      {gap.crossable &&
        (guess && !compare ? (
          <p className="card-footer">{isPastTheDepth ? "Expand its card to guess" : "No column to guess"}</p>
        ) : (
          <button type="button" className="card-footer" onClick={() => change({ guess: true, compare: "" })}>
            {compare ? "Stop comparing, and guess" : "Cross by guess"}
          </button>
        ))}
    </fieldset>
  );
}

export function CardNode({ data: { card } }: NodeProps<CardNodeType>) {
  const { dataset, group, gap } = card;
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      {dataset && <DatasetCard card={card} dataset={dataset} />}
      {!dataset && group && <GroupCard card={card} group={group} />}
      {gap && <GapCard card={card} gap={gap} />}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}
