// Draws a figure as it is on screen: its canvases, its SVG, and the words and swatches about them.

const SCALE = 2;
const PADDING = 12;
/** How far labels may reach past the edges of their SVG. */
const OVERHANG = 96;
const MAX_SIDE = 16_384;
const MAX_STEM_LENGTH = 120;
/** An SVG that is drawn as an image has no style sheet, so it takes these along. */
const SVG_STYLES = [
  'fill',
  'fill-opacity',
  'stroke',
  'stroke-width',
  'stroke-opacity',
  'stroke-dasharray',
  'stroke-linejoin',
  'opacity',
  'font-family',
  'font-size',
  'shape-rendering',
];

/** A name as a file can have it on any system. */
export function fileStem(name: string): string {
  return (
    name
      .replace(/[^\p{L}\p{N}._-]+/gu, '_')
      .replace(/^[._]+|[._]+$/g, '')
      .slice(-MAX_STEM_LENGTH) || 'tensor'
  );
}

async function drawSvg(context: OffscreenCanvasRenderingContext2D, svg: SVGSVGElement): Promise<void> {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll('*');
  svg.querySelectorAll('*').forEach((part, at) => {
    const style = getComputedStyle(part);
    for (const name of SVG_STYLES) copies[at].setAttribute(name, style.getPropertyValue(name));
  });
  const bounds = svg.getBoundingClientRect();
  const [width, height] = [bounds.width + 2 * OVERHANG, bounds.height + 2 * OVERHANG];
  const size = {
    width: width * SCALE,
    height: height * SCALE,
    viewBox: `${-OVERHANG} ${-OVERHANG} ${width} ${height}`,
  };
  for (const [name, value] of Object.entries(size)) copy.setAttribute(name, String(value));
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(copy)], { type: 'image/svg+xml' }));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  context.drawImage(image, bounds.left - OVERHANG, bounds.top - OVERHANG, width, height);
}

function drawWords(context: OffscreenCanvasRenderingContext2D, text: Text, style: CSSStyleDeclaration): void {
  const font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  Object.assign(context, { font, fillStyle: style.color, textBaseline: 'middle' });
  const range = new Range();
  for (const { 0: word, index } of text.data.matchAll(/\S+/g)) {
    range.setStart(text, index);
    range.setEnd(text, index + word.length);
    const { left, top, width, height } = range.getBoundingClientRect();
    if (width > 0) context.fillText(word, left, top + height / 2, width);
  }
}

function drawBackground(context: OffscreenCanvasRenderingContext2D, bounds: DOMRect, style: CSSStyleDeclaration): void {
  const stops = style.backgroundImage.startsWith('linear-gradient')
    ? style.backgroundImage.match(/rgba?\(.*?\)/g)
    : null;
  const ramp = context.createLinearGradient(bounds.left, 0, bounds.right, 0);
  stops?.forEach((colour, at) => ramp.addColorStop(at / (stops.length - 1), colour));
  context.fillStyle = stops ? ramp : style.backgroundColor;
  context.fillRect(bounds.left, bounds.top, bounds.width, bounds.height);
  const border = parseFloat(style.borderLeftWidth);
  Object.assign(context, { strokeStyle: style.borderLeftColor, lineWidth: border });
  if (border > 0) context.strokeRect(bounds.left, bounds.top, bounds.width, bounds.height);
}

async function draw(context: OffscreenCanvasRenderingContext2D, element: Element): Promise<void> {
  if (element.matches('button:not(.link, li > *), label, select, input, .spoken, [data-unpictured]')) return;
  if (element instanceof SVGSVGElement) return drawSvg(context, element);
  const [bounds, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
  context.save();
  if (style.overflowX !== 'visible') {
    context.beginPath();
    context.rect(bounds.left, bounds.top, bounds.width, bounds.height);
    context.clip();
  }
  drawBackground(context, bounds, style);
  if (element instanceof HTMLCanvasElement && element.width * element.height > 0)
    context.drawImage(element, bounds.left, bounds.top, bounds.width, bounds.height);
  for (const child of element.childNodes) {
    if (child instanceof Text) drawWords(context, child, style);
    else if (child instanceof Element) await draw(context, child);
  }
  context.restore();
}

/** A PNG at twice the size on screen, without the controls. */
export async function pictureOf(figure: Element): Promise<Blob> {
  const { left, top, width, height } = figure.getBoundingClientRect();
  const sides = [width + 2 * PADDING, height + 2 * PADDING];
  const scale = Math.min(SCALE, MAX_SIDE / Math.max(...sides));
  const canvas = new OffscreenCanvas(sides[0] * scale, sides[1] * scale);
  const context = canvas.getContext('2d');
  if (!context) throw new Error('The browser could not make a picture of this size');
  context.fillStyle = getComputedStyle(document.documentElement).backgroundColor;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.imageSmoothingEnabled = false;
  context.scale(scale, scale);
  context.translate(PADDING - left, PADDING - top);
  await draw(context, figure);
  return canvas.convertToBlob();
}
