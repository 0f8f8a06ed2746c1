import { remembered, sumOf } from '../../core/collections';
import { visible } from '../../core/text/visible';
import { styled, terminalWidth } from './print';

const GAP = '  ';
const MIN_NAME_WIDTH = 16;

export interface TableColumn<Row> {
  heading: string;
  text(row: Row): string;
  /** Numbers are aligned to the right. */
  words?: boolean;
  /** It is left out, the last one first, before the names are cut. */
  optional?: boolean;
}

/**
 * Aligned lines that fit `width`. The first column has the names, which lose their middles if they must. Without a
 * width, as in a pipe, nothing is cut.
 */
export async function tableLines<Row>(
  columns: TableColumn<Row>[],
  rows: Row[],
  width = terminalWidth(),
): Promise<string[]> {
  const texts = columns.map((column) => [column.heading].concat(rows.map((row) => column.text(row))));
  // Loading the Unicode tables would take as long as the rest of a short listing.
  const plain = texts[0].every((name) => /^[ -~]*$/.test(name));
  const widthOf = plain ? (text: string): number => text.length : (await import('string-width')).default;
  const laid = columns.map((column, index) => {
    const cells = index > 0 ? texts[index].map(remembered(visible)) : plain ? texts[0] : texts[0].map(visible);
    return { ...column, cells, width: cells.reduce((max, text) => Math.max(max, widthOf(text)), 0) };
  });
  const excess = (): number => sumOf(laid, (column) => column.width + GAP.length) - GAP.length - width;
  while (excess() > 0 && laid.some(({ optional }) => optional))
    laid.splice(
      laid.findLastIndex(({ optional }) => optional),
      1,
    );
  if (excess() > 0) laid[0].width = Math.max(Math.min(MIN_NAME_WIDTH, laid[0].width), laid[0].width - excess());

  const padded = laid.map(({ cells, width, words }, index) => {
    const pad = (cell: string): string => {
      const text = shortened(cell, width, widthOf);
      const padding = ' '.repeat(width - widthOf(text));
      return words ? text + padding : padding + text;
    };
    return cells.map(index > 0 ? remembered(pad) : pad);
  });
  const lines = padded[0].map((_, line) =>
    padded
      .map((cells) => cells[line])
      .join(GAP)
      .trimEnd(),
  );
  return lines.with(0, styled('dim', lines[0]));
}

/** Long names differ most at their ends, so two thirds of what is kept is the end. */
function shortened(text: string, width: number, widthOf: (text: string) => number): string {
  if (widthOf(text) <= width) return text;
  const characters = Array.from(text);
  for (let kept = Math.min(width - 1, characters.length); ; kept--) {
    const head = Math.floor(kept / 3);
    const short = `${characters.slice(0, head).join('')}…${characters.slice(characters.length - kept + head).join('')}`;
    if (widthOf(short) <= width) return short;
  }
}
