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
