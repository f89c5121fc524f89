/** Names are shortened before they are drawn, so that the canvas and the exported pictures show the same text. */

export const FONT = '"Inter Variable", Inter, system-ui, sans-serif';

const pen = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;

export function textWidth(text: string, size: number, weight = 400): number {
  pen.font = `${weight} ${size}px ${FONT}`;
  return pen.measureText(text).width;
}

/** If the font cannot be loaded, its fallback is both measured and drawn. */
export function fontsLoaded(): Promise<unknown> {
  return document.fonts.load(`13px ${FONT}`).catch(() => undefined);
}
