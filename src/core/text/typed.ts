// Numbers, ranges, axes and indices as people type them. What is ambiguous is refused, with the ways to say it plainly.
import { shapeText, type Shape } from '../model/box';
import { fail } from '../model/problem';
import { counted, grouped } from './humanize';

/** A number with its thousands marked, as the page prints them. */
const GROUPED = /(?<!\d)[1-9]\d{0,2}(,\d{3})+(?!\d)/g;

/** `[start, end)` record numbers. */
type RangeList = [start: number, end: number][];

export function refuse(message: string): never {
  return fail('bad-option', message);
}

/** Without the look-alikes that come from other keyboards and from pasting. */
export function plain(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/[‐-—−]/g, '-')
    .trim();
}

function ungrouped(text: string): string {
  return text.replace(GROUPED, (number) => number.replaceAll(',', ''));
}

/** The commas of "2,999" may mark thousands or part a list. Those of "2,000" can only mark thousands. */
export function readingsOf(text: string): string[] {
  const marked = text.match(GROUPED) ?? [];
  if (marked.length === 0) return [text];
  return marked.some((number) => number.includes(',0')) ? [ungrouped(text)] : [ungrouped(text), text];
}

function spaced(text: string): string {
  return text.replace(/,\s*/g, ', ');
}

/** Reads "1024" or "1,024". Undefined for anything but one whole number. */
export function wholeNumberIn(typed: string): number | undefined {
  const text = ungrouped(plain(typed));
  return /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}

/** `subject` begins the message. */
export function parseInteger(typed: string, min: number, subject: string): number {
  const number = wholeNumberIn(typed);
  if (number !== undefined && number >= min) return number;
  return refuse(`${subject} must be a whole number from ${min} up, and "${typed}" is not.`);
}

/** Gives MB, which is also the unit of a bare number. A comma is refused: "1,500" is 1.5 to half of the world. */
export function parseSize(typed: string, subject: string): number {
  const [, number, prefix = 'm', binary] =
    /^((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?) ?(?:([kmgt])(i)?b?)?$/.exec(plain(typed).toLowerCase()) ?? [];
  const size = Number(number) * ((binary ? 1024 : 1000) ** ('kmgt'.indexOf(prefix) + 1) / 1e6);
  if (size > 0) return size;
  return refuse(`${subject} must be a number above 0, such as 500, 0.5 or 5GB, and "${typed}" is not.`);
}

/** Reads "0-99, 250, 900-" as records, of which there are `count`. */
export function parseRanges(typed: string, count: number): RangeList {
  const readings = readingsOf(plain(typed));
  const results = readings.map((text) => rangesIn(text, count));
  const valid = results.filter((result) => typeof result !== 'string');
  if (valid.length > 1) {
    refuse(`"${typed}" can be read in two ways. Write "${readings[0]}" or "${spaced(readings[1])}".`);
  }
  if (valid.length === 1) return merged(valid[0]);
  const known = count === 0 ? 'There are no records.' : `The records are numbered 0 to ${grouped(count - 1)}.`;
  return refuse(`"${String(results[0])}" is not a record number or a range such as 10-19. ${known}`);
}

/** The ranges, or else the part of the text that is none. */
function rangesIn(text: string, count: number): RangeList | string {
  const ranges: RangeList = [];
  for (const part of text.replace(/,$/, '').split(',')) {
    const match = /^(\d+)(\s*-\s*(\d*))?$/.exec(part.trim());
    const first = Number(match?.[1]);
    const last = !match?.[2] ? first : match[3] ? Number(match[3]) : count - 1;
    if (!(first <= last && last < count)) return part.trim() || text;
    ranges.push([first, last + 1]);
  }
  return ranges;
}

function merged(ranges: RangeList): RangeList {
  const result: RangeList = [];
  for (const range of ranges.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && range[0] <= last[1]) last[1] = Math.max(last[1], range[1]);
    else result.push(range);
  }
  return result;
}

/** "3, -1", "3 -1", "[3, -1]", "[3][-1]" or "(3, -1)". Undefined for anything else. */
function integersIn(text: string): number[] | undefined {
  const bare = text.replace(/^\[(.*)\]$|^\((.*)\)$/, '$1$2').replaceAll('][', ', ');
  const parts = bare
    .trim()
    .replace(/\s*,$/, '')
    .split(/\s*,\s*|\s+/);
  // Adding 0 makes -0 plain.
  return parts.every((part) => /^-?\d+$/.test(part)) ? parts.map((part) => Number(part) + 0) : undefined;
}

/** Reads "1, 0; 0, -1, -2" as an order of axes for each rank. Negative axes count from the end, as in NumPy. */
export function parseAxes(typed: string): number[][] {
  const orders: number[][] = [];
  for (const part of plain(typed).replace(/;$/, '').split(';')) {
    const text = part.trim();
    const axes =
      integersIn(text) ??
      refuse(`"${text}" is not an order of axes. Write one such as 1,0 and put a semicolon before the next.`);
    const order = axes.map((axis) => (axis < 0 ? axes.length + axis : axis));
    if (order.toSorted((a, b) => a - b).some((axis, index) => axis !== index))
      refuse(`"${text}" is not an order of axes: it must have each of 0 to ${order.length - 1} once.`);
    if (orders.some(({ length }) => length === order.length))
      refuse(`"${typed}" has two orders for tensors of rank ${order.length}. Keep one.`);
    orders.push(order);
  }
  return orders;
}

/** Reads "3, 17" or "[3, -1]" as a position. Negative numbers count from the end, and axes left out are at 0. */
export function parseIndex(typed: string, shape: Shape): Shape {
  const readings = readingsOf(plain(typed));
  const lists = readings.map(integersIn).filter((numbers) => numbers !== undefined);
  if (lists.length === 0) refuse('Type a whole number for each axis');
  const short = lists.filter(({ length }) => length <= shape.length);
  if (short.length === 0) refuse(`Too many numbers for ${counted(shape.length, 'axis', 'axes')}`);
  const indexOf = (numbers: number[]): Shape =>
    shape.map((length, axis) => (numbers[axis] < 0 ? length + numbers[axis] : (numbers.at(axis) ?? 0)));
  const inside = short.filter((numbers) => indexOf(numbers).every((at, axis) => at >= 0 && at < shape[axis]));
  if (inside.length === 0) refuse(`Not inside ${shapeText(shape)}`);
  const meant = inside.length === 1 ? inside[0] : inside.find(({ length }) => length === shape.length);
  return indexOf(meant ?? refuse(`Write "${readings[0]}" or "${spaced(readings[1])}"`));
}

export interface RenameRule {
  pattern: string;
  replacement: string;
}

/** An `=`, or an escaped character, which is passed over. */
const EQUALS = /\\.|=/gs;

/** FROM=TO is cut at its last `=`, since a pattern may have one, as in `(?=…)`. In TO, one is written `\=`. */
export function parseRename(typed: string): RenameRule | undefined {
  const at = [...typed.matchAll(EQUALS)].findLast(([found]) => found === '=')?.index ?? 0;
  return at === 0 ? undefined : { pattern: typed.slice(0, at), replacement: typed.slice(at + 1) };
}

export function renameText({ pattern, replacement }: RenameRule): string {
  return `${pattern}=${replacement.replace(EQUALS, (found) => (found === '=' ? '\\=' : found))}`;
}

/** Each KEY=VALUE is cut at its first `=`, and spaces around the two are dropped. Blank lines say nothing. */
export function parsePairs(lines: readonly string[], subject: string): Map<string, string> {
  const pairs = new Map<string, string>();
  for (const line of lines.filter((text) => text.trim() !== '')) {
    const at = line.indexOf('=');
    const key = line.slice(0, Math.max(at, 0)).trim();
    if (key === '') refuse(`${subject}: write "${line}" as KEY=VALUE.`);
    if (pairs.has(key)) refuse(`${subject}: "${key}" is given twice.`);
    pairs.set(key, line.slice(at + 1).trim());
  }
  return pairs;
}
