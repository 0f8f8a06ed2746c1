const GROUPED = new Intl.NumberFormat('en-US');

export function grouped(count: number): string {
  return GROUPED.format(count);
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

/** "a, b and c", or "a, b and 12 more" past `max` items. */
export function listed(items: readonly string[], max = 8): string {
  const shown = items.length > max ? [...items.slice(0, max), `${grouped(items.length - max)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

/** Three significant digits and a unit from `units`, which step by 1,000. */
function scaled(value: number, units: readonly string[]): string {
  let step = 0;
  for (; value >= 999.5 && step < units.length - 1; step++) value /= 1000;
  return `${step === 0 ? Math.round(value) : value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0)}${units[step]}`;
}

export function byteSize(bytes: number): string {
  return scaled(bytes, [' B', ' kB', ' MB', ' GB', ' TB', ' PB']);
}

export function roughCount(count: number): string {
  return count < 100_000 ? grouped(count) : scaled(count, ['', ' k', ' M', ' B', ' T']);
}
