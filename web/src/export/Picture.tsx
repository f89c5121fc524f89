/** The graph as plain SVG shapes and text, which any viewer or editor can open. */

import { MARK_LABELS, signsOf } from "../canvas/Legend";
import { GLYPHS, type Mark, markPlace, marksOf } from "../canvas/LinkEdge";
import type { Scene } from "../canvas/scene";
import type { PlacedLink } from "../trace/layout";
import { FONT } from "../trace/textWidth";
import { VISIBILITY } from "../ui/marks";
import { CardShape, MoreShape } from "./CardShape";
import { type Paint, palette, Text, wrapped } from "./paint";

const MARGIN = 48;
const LINE = 20;
const LEAST_WIDTH = 860;
const TONES = {
  added: "good",
  removed: "bad",
  changed: "warn",
  masking: "warn",
  guessed: "warn",
  inferred: "accent",
  approximate: "info",
};

function MarkShape({ mark, transform, paint }: Paint & { mark: Mark; transform: string }) {
  return (
    <g transform={transform} stroke={paint(TONES[mark])} strokeWidth={1.3} strokeLinecap="round">
      <circle r={8} fill={paint("surface")} />
      <path d={GLYPHS[mark]} fill="none" />
    </g>
  );
}

function LinkShape({ link, paint }: Paint & { link: PlacedLink }) {
  const isStated = link.evidence === "stated";
  const ink = paint(link.change ? TONES[link.change] : !isStated ? "warn" : link.direct ? "edge" : "edge-indirect");
  const marks = marksOf(link);
  return (
    <>
      <path
        d={link.path}
        fill="none"
        stroke={ink}
        strokeWidth={1.5}
        strokeLinecap="round"
        strokeDasharray={isStated ? (link.direct ? undefined : "4 4") : "0.5 4"}
      />
      <path d={link.arrow} fill={ink} />
      {marks.map((mark, place) => (
        <MarkShape key={mark} mark={mark} transform={markPlace(link, place, marks)} paint={paint} />
      ))}
    </>
  );
}

function LegendShape({ scene, y, paint }: Paint & { scene: Scene; y: number }) {
  const { marks, visibilities } = signsOf(scene);
  const line = (dashes?: string, ink = "edge") => (
    <path d="M-8 0h16" stroke={paint(ink)} strokeWidth={1.5} strokeDasharray={dashes} />
  );
  const entries = [
    ...(scene.trace.level === "field"
      ? [
          { label: "Direct", shape: line() },
          { label: "Indirect", shape: line("4 3") },
        ]
      : []),
    ...(scene.layout.cards.some((card) => card.gap) ? [{ label: "Not known", shape: line("1.5 3", "warn") }] : []),
    ...(scene.layout.cards.some((card) => card.more.length)
      ? [{ label: "Lineage goes on", shape: <MoreShape x={0} y={0} paint={paint} /> }]
      : []),
    ...marks.map((mark) => ({
      label: MARK_LABELS[mark],
      shape: <MarkShape mark={mark} transform="scale(1)" paint={paint} />,
    })),
    ...visibilities
      .map((visibility) => VISIBILITY[visibility])
      .map(({ label, icon: Icon, tone }) => ({ label, shape: <Icon x={-7} y={-7} size={14} color={paint(tone)} /> })),
  ];
  return entries.map(({ label, shape }, place) => (
    <g key={label} transform={`translate(${MARGIN + 8 + (place % 6) * 128} ${y + Math.floor(place / 6) * LINE})`}>
      {shape}
      <Text x={14} y={0} size={11} fill={paint("muted")}>
        {label}
      </Text>
    </g>
  ));
}

export interface PictureProps {
  scene: Scene;
  title: string;
  /** The view's settings and notices, so that the picture says what it shows and what it leaves out. */
  captions: string[];
}

export function Picture({ scene, title, captions }: PictureProps) {
  const paint = palette();
  const { cards, links } = scene.layout;
  const width = Math.ceil(Math.max(LEAST_WIDTH, scene.layout.width + 2 * MARGIN));
  const lineWidth = width - 2 * MARGIN;
  const lines = [
    ...wrapped(title, lineWidth, 18, 600).map((text) => ({ text, size: 18, weight: 600, fill: paint("text") })),
    ...captions.flatMap((it) => wrapped(it, lineWidth, 12)).map((text) => ({ text, size: 12, fill: paint("muted") })),
  ].map((line, place) => ({ ...line, y: MARGIN + place * LINE - ("weight" in line ? 4 : 0) }));
  const top = MARGIN + (lines.length + 1) * LINE;
  const bottom = top + scene.layout.height + 2 * LINE;
  const height = Math.ceil(bottom + 2 * LINE + MARGIN);
  return (
    <svg
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      fontFamily={FONT}
      role="img"
      aria-label="Lineage"
    >
      <rect width={width} height={height} fill={paint("canvas")} />
      {lines.map(({ text, y, ...look }) => (
        <Text key={y} x={MARGIN} y={y} {...look}>
          {text}
        </Text>
      ))}
      <g transform={`translate(${MARGIN} ${top})`}>
        {links.map((link) => (
          <LinkShape key={link.id} link={link} paint={paint} />
        ))}
        {cards.map((card) => (
          <CardShape key={card.id} card={card} scene={scene} paint={paint} />
        ))}
      </g>
      <LegendShape scene={scene} y={bottom} paint={paint} />
    </svg>
  );
}
