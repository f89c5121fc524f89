/** Names are shortened before they are drawn, so that the canvas and the exported pictures show the same text. */

export const FONT = '"Inter Variable", Inter, system-ui, sans-serif';

const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

export function textWidth(text: string, size: number, weight = 400): number {
  context.font = `${weight} ${size}px ${FONT}`;
  return context.measureText(text).width;
}

/** If the font cannot be loaded, its fallback is both measured and drawn. */
export function fontsLoaded(): Promise<unknown> {
  return document.fonts.load(`13px ${FONT}`).catch(() => undefined);
}
