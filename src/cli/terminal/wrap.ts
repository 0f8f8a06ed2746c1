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
