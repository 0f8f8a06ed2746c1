// Real files with their right answers: each case is a folder with an expected.json.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Stats } from '../analysis/statistics/summary';
import { groupBy } from '../core/collections';
import type { Box } from '../core/model/box';
import type { Metadata, MetadataValue } from '../core/model/metadata';
import type { Report, WeightReport } from '../api/report/schema';
import { FORMATS } from '../formats/registry';

const MADE = fileURLToPath(new URL('../../e2e/corpus/made', import.meta.url));

interface ExpectedTensor {
  name: string;
  dtype: string;
  shape: readonly number[];
  sha256?: string;
  dequantizedSha256?: string;
  stats?: Stats;
  slices?: Box[];
}

interface Expected {
  open: string[];
  format: string;
  outcome: 'ok' | 'partial' | 'refused';
  mentions: string[];
  tensors: ExpectedTensor[];
  weights?: WeightReport[];
  model?: Pick<ModelDescription, 'architecture' | 'parameters' | 'layers'>;
  /** Keys and values that must be found. There may be more. */
  metadata?: Metadata;
  /** False if a reader may list further tensors. */
  exhaustive?: boolean;
  /** Each must be found. An empty list allows none. */
  findings?: { kind: string; tensor: string }[];
  /** Words that some problem must have. An empty list allows no problem. */
  warns?: string[];
  /** The hashes of the tensors that "Drop optimizer state" must keep, and must leave out. */
  keepsWithoutOptimizer?: string[];
  dropsAsOptimizer?: string[];
  records?: { count: number; multipart: number; bytes: number; sha256: string; stacked?: ExpectedTensor[] };
}

export interface CorpusCase {
  name: string;
  folder: string;
  /** The files, or the one folder, that the user drops. */
  dropped: string[];
  expected: Expected;
}

export function madeCase(name: string): CorpusCase {
  return caseIn(MADE, name);
}

/** The project's own cases, and those in the folders that TENSORGLASS_CORPUS names whose format has a reader. */
export function corpusCases(): CorpusCase[] {
  const external = process.env.TENSORGLASS_CORPUS?.split(delimiter).filter(Boolean) ?? [];
  const isRead = ({ expected }: CorpusCase): boolean => FORMATS.some(({ id }) => id === expected.format);
  return [...casesIn(MADE), ...external.flatMap(casesIn).filter(isRead)];
}

/** The first whole case of each format, for tests of what all of a format's cases share. */
export function caseOfEachFormat(): CorpusCase[] {
  const whole = corpusCases().filter(({ name, expected }) => expected.outcome === 'ok' && !name.startsWith('archive-'));
  return [...groupBy(whole, ({ expected }) => expected.format).values()].map(([first]) => first);
}

function casesIn(root: string): CorpusCase[] {
  const names = readdirSync(root).filter((name) => existsSync(join(root, name, 'expected.json')));
  return names.map((name) => caseIn(root, name));
}

function caseIn(root: string, name: string): CorpusCase {
  const folder = resolve(root, name);
  const expected = JSON.parse(readFileSync(join(folder, 'expected.json'), 'utf8')) as Expected;
  return { name, folder, expected, dropped: expected.open.map((path) => resolve(folder, path)) };
}

/** Every way in which a report departs from the right answers, in words. Empty if it is right. */
export function mismatches(report: Report, expected: Expected): string[] {
  const shown = report.checkpoints.at(0);
  const problems = [...report.problems, ...(shown?.problems ?? [])];
  const errors = problems.flatMap(({ severity, message }) => (severity === 'error' ? [message] : []));
  const outcome = errors.length === 0 ? shown && 'ok' : shown ? 'partial' : 'refused';
  const found = [
    ...unequal(`outcome (${errors.join(' ')})`, outcome, expected.outcome),
    ...problems.flatMap(({ code, message }) => (code === 'internal' ? [message] : [])),
    ...expected.mentions.flatMap((words) =>
      errors.some((text) => text.includes(words)) ? [] : `"${words}" is unsaid`,
    ),
  ];
  found.push(...warningMismatches(problems, expected));
  if (!shown) return found;

  const wanted = [...expected.tensors, ...(expected.records?.stacked ?? [])];
  const names = (tensors: ExpectedTensor[]): string[] => tensors.map(({ name }) => name).sort();
  const totals = (records?: Expected['records']): unknown =>
    records && [records.count, records.multipart, records.bytes, records.sha256];
  const isWanted = ({ name }: ExpectedTensor): boolean => wanted.some((right) => right.name === name);
  const listed = expected.exhaustive === false ? shown.tensors.filter(isWanted) : shown.tensors;
  const byName = new Map(shown.tensors.map((tensor) => [tensor.name, tensor]));
  return [
    ...found,
    ...unequal('format', shown.format, expected.format),
    ...unequal('records', totals(shown.records), totals(expected.records)),
    ...Object.entries(expected.metadata ?? {}).flatMap(([key, right]) =>
      unequal(`metadata ${key}`, valueAt(shown.metadata, key), right),
    ),
    ...unequal('names', names(listed), names(wanted)),
    ...findingMismatches(shown.findings, expected),
    ...weightMismatches(shown.weights ?? [], expected),
    ...(expected.weights && expected.model ? (['architecture', 'parameters', 'layers'] as const) : []).flatMap((key) =>
      unequal(key, shown.model?.[key], expected.model?.[key]),
    ),
    ...wanted.flatMap((right) =>
      tensorMismatches(byName.get(right.name), right).map((text) => `${right.name} ${text}`),
    ),
  ];
}

function weightMismatches(found: WeightReport[], { weights }: Expected): string[] {
  if (!weights) return [];
  const outlines = (list: WeightReport[]): string[] =>
    list.map(({ name, scheme, parts }) => [name, scheme, ...parts.toSorted()].join(' ')).sort();
  const byName = new Map(found.map((weight) => [weight.name, { ...weight, dtype: 'float32' }]));
  return [
    ...unequal('weights', outlines(found), outlines(weights)),
    ...weights.flatMap((right) =>
      tensorMismatches(byName.get(right.name), { ...right, dtype: 'float32' }).map(
        (text) => `weight ${right.name} ${text}`,
      ),
    ),
  ];
}

function warningMismatches(problems: { message: string }[], { warns }: Expected): string[] {
  const messages = problems.map(({ message }) => message);
  if (warns?.length === 0) return unequal('problems', messages, []);
  return (warns ?? []).flatMap((words) =>
    messages.some((text) => text.includes(words)) ? [] : `"${words}" is unsaid`,
  );
}

function findingMismatches(found: NonNullable<Expected['findings']>, { findings }: Expected): string[] {
  const texts = (list: typeof found): string[] => list.map(({ kind, tensor }) => `${kind} in ${tensor}`);
  if (findings?.length === 0) return unequal('findings', texts(found), []);
  return texts(findings ?? []).flatMap((text) => (texts(found).includes(text) ? [] : `no ${text}`));
}

/** A dot in a name may belong to a key, or lead into a nested value. */
function valueAt(parent: MetadataValue, name: string): MetadataValue | undefined {
  if (typeof parent !== 'object' || parent === null) return undefined;
  for (const [key, child] of Object.entries(parent)) {
    const value =
      key === name ? child : name.startsWith(`${key}.`) ? valueAt(child, name.slice(key.length + 1)) : undefined;
    if (value !== undefined) return value;
  }
  return undefined;
}

function unequal(what: string, actual: unknown, right: unknown): string[] {
  const [found, wanted] = [JSON.stringify(actual), JSON.stringify(right)];
  return found === wanted ? [] : [`${what}: found ${found}, expected ${wanted}`];
}

function tensorMismatches(actual: ExpectedTensor | undefined, right: ExpectedTensor): string[] {
  if (!actual) return [];
  const extents = (boxes: Box[] = []): string[] => boxes.map(({ start, size }) => [start, size].join('+')).sort();
  return [
    ...(['dtype', 'shape', 'sha256', 'dequantizedSha256'] as const).flatMap((key) =>
      unequal(key, actual[key], right[key]),
    ),
    ...(right.slices ? unequal('slices', extents(actual.slices), extents(right.slices)) : []),
    ...(actual.stats && right.stats
      ? statsMismatches(actual.stats, right.stats, right.dtype)
      : unequal('stats', actual.stats, right.stats)),
  ];
}

function statsMismatches(actual: Stats, right: Stats, dtype: string): string[] {
  // A magnitude or a dequantized value is computed, and NumPy may round it to float32.
  const rounding = /^(complex|[it]?q\d)/.test(dtype) ? 2 ** -22 : 0;
  const [mean, std] = [Math.abs(right.mean ?? 0), right.std ?? 0];
  const allowed: Partial<Record<keyof Stats, number>> = {
    min: rounding * Math.abs(Number(right.min)),
    max: rounding * Math.abs(Number(right.max)),
    mean: (rounding || 1e-9) * Math.max(mean, std),
    std: 1e-9 * std + (rounding || 1e-12) * Math.max(mean, std),
  };
  return (['count', 'nan', 'posInf', 'negInf', 'zeros', 'min', 'max', 'mean', 'std'] as const).flatMap((key) => {
    const [found, wanted] = [actual[key], right[key]];
    const close =
      typeof found === 'number' && typeof wanted === 'number' && Math.abs(found - wanted) <= (allowed[key] ?? 0);
    return close ? [] : unequal(key, found, wanted);
  });
}

/** The bytes of a case's files by name, for a test to alter. Folders inside it are left out. */
export function contentsOf({ folder }: CorpusCase): Record<string, Uint8Array> {
  const files = readdirSync(folder, { withFileTypes: true }).filter((file) => file.isFile());
  const names = files.map(({ name }) => name).filter((name) => name !== 'expected.json');
  return Object.fromEntries(names.map((name) => [name, new Uint8Array(readFileSync(join(folder, name)))]));
}
