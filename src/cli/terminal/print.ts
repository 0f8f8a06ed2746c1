import { styleText } from 'node:util';
import { visible } from '../../core/text/visible';

export type Style = 'bold' | 'dim' | 'red' | 'yellow' | 'green';

export const TONES = { good: 'green', bad: 'red', warn: 'yellow', muted: 'dim' } as const;

/** Plain unless the stream is a terminal that wants colour, which `NO_COLOR` forbids. */
export function styled(style: Style | undefined, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return style && stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

export function printLines(lines: string[]): void {
  process.stdout.write([...lines, ''].join('\n'));
}

/** For what is not the answer, and so stays out of a pipe. */
export function complain(message: string): void {
  process.stderr.write(`tensorglass: ${visible(message)}\n`);
}

/** In a pipe there is no limit. */
export function terminalWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Infinity;
}

/** Breaks text at its spaces. A word that is longer than a line, such as a path, stays whole so that it can be copied. */
export function wrapped(text: string, width = terminalWidth()): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + 1 + word.length <= width) lines[last] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** Text from anywhere, made safe and fitted to the terminal. */
export function paragraph(style: Style | undefined, text: string, width = terminalWidth()): string[] {
  return text === '' ? [] : wrapped(visible(text), width).map((line) => styled(style, line));
}

/** Each block that has lines comes after an empty one. */
export function spaced(blocks: string[][]): string[] {
  return blocks.flatMap((lines) => (lines.length > 0 ? ['', ...lines] : []));
}
