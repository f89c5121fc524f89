/** Colours and text for exported pictures. */

import { textWidth } from "../trace/textWidth";

const context = document
  .createElement("canvas")
  .getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;

/** A colour of the theme on screen, as plain sRGB. */
function colour(css: string): string {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = css.includes("(") ? css : `var(--${css})`;
  context.fillStyle = getComputedStyle(probe).color;
  probe.remove();
  context.fillRect(0, 0, 1, 1);
  return `rgb(${context.getImageData(0, 0, 1, 1).data.slice(0, 3).join()})`;
}

export function palette(): (css: string) => string {
  const known = new Map<string, string>();
  return (css) => known.get(css) ?? (known.set(css, colour(css)).get(css) as string);
}

export type Paint = { paint: ReturnType<typeof palette> };

interface TextProps {
  x: number;
  y: number;
  fill: string;
  size?: number;
  weight?: number;
  textAnchor?: "end";
  children: string;
}

export function Text({ size = 13, weight = 400, children, ...place }: TextProps) {
  return (
    <text {...place} y={place.y + size * 0.36} fontSize={size} fontWeight={weight}>
      {/* XML cannot hold control characters. */}
      {children.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ")}
    </text>
  );
}

/** Breaks at spaces, and within any word of over 40 letters, so that nothing of the text is lost. */
export function wrapped(text: string, width: number, size: number, weight?: number): string[] {
  const lines: string[] = [];
  for (const word of text.match(/\S{1,40}\s*/gu) ?? []) {
    const longer = (lines.at(-1) ?? "") + word;
    if (lines.length && textWidth(longer, size, weight) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}
