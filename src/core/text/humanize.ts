/** With commas between thousands. `Intl.NumberFormat` would add a fifth to the command's start. */
export function grouped(count: number): string {
  return String(count).replace(/(?<!\..*)\B(?=(\d{3})+(\.|$))/g, ',');
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

/** "a, b and c", or "a, b and 12 more" past `max` items. */
export function listed(items: readonly string[], max = 8): string {
  const shown = items.length > max ? [...items.slice(0, max), `${grouped(items.length - max)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function quotedList(names: Iterable<string>, max?: number): string {
  return listed(
    Array.from(names, (name) => `"${name}"`),
    max,
  );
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

/** A number rounded to `digits` significant digits. Integers that are about as short stay exact. */
export function figure(value: number | string, digits: number): string {
  if (typeof value === 'string') return value.length <= digits + 3 ? value : figure(Number(value), digits);
  const size = Math.abs(value);
  if (Number.isInteger(value) && size < 10 ** (digits + 3)) return String(value);
  if (size < 1e-3 || size >= 10 ** (digits + 3)) return value.toExponential(digits - 1).replace(/\.?0*e\+?/, 'e');
  return size >= 10 ** digits ? value.toFixed(0) : String(Number(value.toPrecision(digits)));
}
