import { EyeClosed, Layers, Plus } from "lucide-react";
import { noteOf } from "../canvas/ColumnRow";
import { flagsOf, flagTexts } from "../canvas/flags";
import type { Scene } from "../canvas/scene";
import { footerLabel, groupLabel } from "../trace/labels";
import { type PlacedCard, rowMiddle, SIZE } from "../trace/layout";
import type { Side, TraceNode } from "../trace/model";
import { textWidth } from "../trace/textWidth";
import { hueOf, iconOf, VISIBILITY } from "../ui/marks";
import { type Paint, Text } from "./paint";

type Props = Paint & { scene: Scene; card: PlacedCard };

const MIDDLE = SIZE.header / 2;
const HEADER_LINE = 15;

function Row({ scene, card, node, y, paint }: Props & { node: TraceNode; y: number }) {
  const sign = node.column?.visibility && VISIBILITY[node.column.visibility];
  const [isStart, note] = [node.id === scene.trace.start.id, noteOf(scene.trace, node)];
  return (
    <>
      {isStart && <rect x={4} y={y - 13} width={SIZE.width - 8} height={26} rx={6} fill={paint("accent-soft")} />}
      <Text x={12} y={y} weight={isStart ? 600 : 400} fill={paint(isStart ? "accent" : "text")}>
        {scene.labels.row(card, node)}
      </Text>
      {note && (
        <Text x={SIZE.width - (sign ? 30 : 10)} y={y} size={10} weight={600} textAnchor="end" fill={paint(note.tone)}>
          {note.text}
        </Text>
      )}
      {sign && <sign.icon x={SIZE.width - 26} y={y - 7} size={14} color={paint(sign.tone)} />}
    </>
  );
}

function Flags({ scene, card, paint }: Props) {
  const flags = flagsOf(scene, card);
  const texts = flagTexts(flags);
  const widths = texts.map((text) => 21 + (text ? textWidth(text, 10.5, 600) + 4 : 0));
  return flags.map(({ label, tone, icon: Icon }, place) => {
    const x = SIZE.width - 5 - widths.slice(place).reduce((sum, width) => sum + width + 3, 0);
    return (
      <g key={label} transform={`translate(${x} -11)`}>
        <title>{label}</title>
        <rect width={widths[place]} height={18} rx={9} fill={paint(`${tone}-soft`)} stroke={paint(tone)} />
        <Icon x={5} y={3.5} size={11} color={paint(tone)} />
        <Text x={19} y={9} size={10.5} weight={600} fill={paint(tone)}>
          {texts[place] ?? ""}
        </Text>
      </g>
    );
  });
}

export function MoreShape({ x, y, paint }: Paint & { x: number; y: number }) {
  return (
    <g transform={`translate(${x} ${y})`}>
      <rect x={-8} y={-8} width={16} height={16} rx={4} fill={paint("accent")} />
      <Plus x={-6} y={-6} size={12} color={paint("surface")} />
    </g>
  );
}

export function CardShape(props: Props) {
  const { scene, card, paint } = props;
  const { dataset, group, gap, rows, height } = card;
  const Icon = dataset ? iconOf(dataset) : gap ? EyeClosed : Layers;
  const hue = dataset ? `oklch(0.6 0.13 ${hueOf(dataset.namespace)})` : gap ? "warn" : "muted";
  const edge = paint(gap ? "warn" : card.id === scene.trace.start.dataset.id ? "accent" : "line-strong");
  const lines = scene.labels.header(card);
  const footer = gap?.crossable ? "Its columns are not traced" : card.untraced > 0 && footerLabel(card);
  const sideX = (side: Side) => (side === "upstream" ? -10 : SIZE.width + 10);
  return (
    <g transform={`translate(${card.x} ${card.y})`}>
      <rect
        width={SIZE.width}
        height={height}
        rx={10}
        fill={paint("surface")}
        stroke={edge}
        strokeDasharray={gap && "5 4"}
      />
      <rect x={10} y={MIDDLE - 14} width={28} height={28} rx={7} fill={paint(hue)} opacity={0.16} />
      <Icon x={16} y={MIDDLE - 8} size={16} color={paint(hue)} />
      {lines.map((line, place) => {
        const look = place ? { size: 11, fill: paint("muted") } : { weight: 600, fill: paint("text") };
        const y = MIDDLE + (place - (lines.length - 1) / 2) * HEADER_LINE;
        return (
          <Text key={y} x={48} y={y} {...look}>
            {line}
          </Text>
        );
      })}
      {height > SIZE.header && <path d={`M1 ${SIZE.header}H${SIZE.width - 1}`} stroke={paint("line")} />}
      {rows.map((node, index) => (
        <Row key={node.id} {...props} node={node} y={rowMiddle(index)} />
      ))}
      {dataset && group && (
        <Text x={12} y={rowMiddle(rows.length)} fill={paint("muted")}>
          {groupLabel(group)}
        </Text>
      )}
      {footer && (
        <Text x={12} y={height - SIZE.footer / 2 - 1} size={11} fill={paint("muted")}>
          {footer}
        </Text>
      )}
      {card.more.map((side) => (
        <MoreShape key={side} x={sideX(side)} y={MIDDLE} paint={paint} />
      ))}
      <Flags {...props} />
    </g>
  );
}
