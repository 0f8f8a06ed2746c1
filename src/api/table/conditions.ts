// What can be typed into the filter: `attn -bias std>0.1 dtype:bf16`.
import type { Stats } from '../../analysis/statistics/summary';
import { DTYPE_NAMES } from '../../core/model/dtype';
import { greatestMagnitude } from '../../core/model/magnitude';
import { checkTerm, COMPARISONS, filterTerms, folded, type FilterTerm } from '../../core/text/filter-terms';
import { listed } from '../../core/text/humanize';
import { refuse, wholeNumberIn } from '../../core/text/typed';
import type { RowStats } from './row';

const extreme = (value: Stats['min']): number => (value === null ? NaN : Number(value));

const LISTED: Record<string, (row: RowStats) => number> = {
  values: ({ values }) => values,
  bytes: ({ bytes }) => bytes,
  slices: ({ slices }) => slices,
  rank: ({ shape = [] }) => shape.length,
};
const SCANNED: Record<string, (stats: Stats) => number> = {
  min: ({ min }) => extreme(min),
  max: ({ max }) => extreme(max),
  absmax: (stats) => greatestMagnitude(stats) ?? NaN,
  mean: ({ mean }) => mean ?? NaN,
  std: ({ std }) => std ?? NaN,
  zeros: ({ zeros, count }) => zeros / count,
  nan: ({ nan }) => nan,
  inf: ({ posInf, negInf }) => posInf + negInf,
};
const NUMERIC_FIELDS = [...Object.keys(SCANNED), ...Object.keys(LISTED)];
const FIELDS = ['name', 'dtype', 'shape', ...NUMERIC_FIELDS];
/** As the table prints them. */
const UNITS = new Map(
  Object.entries({
    '': 1,
    '%': 0.01,
    k: 1e3,
    m: 1e6,
    b: 1e9,
    g: 1e9,
    kb: 1e3,
    mb: 1e6,
    gb: 1e9,
    kib: 2 ** 10,
    mib: 2 ** 20,
    gib: 2 ** 30,
  }),
);
const SHORT_TYPES: [RegExp, string][] = [
  [/^(torch|np|tf|jnp)\./, ''],
  [/^long$/, 'int64'],
  [/^half$/, 'float16'],
  [/^double$/, 'float64'],
  [/^bf(?=\d)/, 'bfloat'],
  [/^fp?(?=\d)/, 'float'],
  [/^i(?=\d+$)/, 'int'],
  [/^u(?=\d)/, 'uint'],
];
/** Quantized types that a checkpoint need not have for them to be understood. */
const QUANTIZED = /^([it]?q|nf|mxfp)\d/;
/** A word with one of these was probably meant as a condition or a pattern, unless a name has it. */
const SYNTAX = /[:=<>*?^$\\()]/;

/** A tensor, as far as it is known without its stats. */
export interface Named {
  /** The stored name, and any that is shown in its place. */
  names: string[];
  dtype: string;
}

type Test = (names: string[], row: () => RowStats) => boolean;

/** The fields that a filter asks about. */
export function fieldsIn(typed: string): string[] {
  return filterTerms(typed).flatMap(({ field }) => field ?? []);
}

export function asksAboutValues(typed: string): boolean {
  return fieldsIn(typed).some((field) => Object.hasOwn(SCANNED, field));
}

/** `among` are the tensors to be filtered. Their names tell `kernel:0` from a misspelt field. */
export function filterTest(typed: string, among: readonly Named[]): Test {
  const terms = filterTerms(typed).map((term) => ({ negated: term.negated, holds: testOf(term, among) }));
  return (names, row) => terms.every(({ negated, holds }) => negated !== holds(names, row));
}

function nameTest(words: string[]): (names: string[]) => boolean {
  const wanted = words.map(folded);
  return (names) => names.map(folded).some((name) => wanted.some((word) => name.includes(word)));
}

function testOf(term: FilterTerm, among: readonly Named[]): Test {
  const { text, field, sign, operator, values } = term;
  const isInAName = (word: string): boolean => among.map(({ names }) => names).some(nameTest([word]));
  if (field === undefined || !FIELDS.includes(field)) {
    const words = field === undefined ? values : text.split('|').filter(Boolean);
    const odd = words.find((word) => SYNTAX.test(word) && !text.includes(`"${word}`) && !isInAName(word));
    return odd === undefined ? nameTest(words) : refuse(notUnderstood(term, odd));
  }
  checkTerm(term, NUMERIC_FIELDS.includes(field));
  if (field === 'name') return nameTest(values);
  if (field === 'dtype') return typeTest(values, among);
  if (field === 'shape') return shapeTest(values);
  // TensorFlow has names such as `moving_mean:0`.
  if (sign === ':' && isInAName(text))
    refuse(`"${text}" is both a condition and part of a name. Write ${field}=${values[0]}, or put it in quotes.`);
  const bounds = values.map((value) => boundOf(field, folded(value)));
  return (_, rowOf) => {
    const row = rowOf();
    const value = field in LISTED ? LISTED[field](row) : row.stats ? SCANNED[field](row.stats) : NaN;
    // A tensor that lacks the figure passes neither `=` nor `!=`.
    return Number.isNaN(value) ? sign === '!=' : bounds.some((bound) => COMPARISONS[operator](value, bound));
  };
}

function notUnderstood({ field, operator }: FilterTerm, word: string): string {
  if (operator !== '=')
    return `"${field}" is not a figure. Use one of ${listed(NUMERIC_FIELDS, Infinity)}, or put a name in quotes.`;
  return /[:=<>]/.test(word)
    ? `"${word}" is in no name, and is no condition. Filter by ${listed(FIELDS, Infinity)}, or put a name in quotes.`
    : `"${word}" is in no name. For a pattern, use a regular expression.`;
}

function typeTest(values: string[], among: readonly Named[]): Test {
  const present = [...new Set(among.map(({ dtype }) => dtype))];
  const known = [...DTYPE_NAMES, ...present.map(folded)];
  const types = folded(values.join())
    .split(/[,\s()[\]]+/)
    .filter(Boolean)
    .flatMap((name) => {
      const spellings = [name, SHORT_TYPES.reduce((long, short) => long.replace(...short), name)];
      if (QUANTIZED.test(name) || known.some((type) => spellings.some((one) => type.startsWith(one)))) return spellings;
      return refuse(`"${name}" is no dtype. These tensors have ${listed(present)}.`);
    });
  return (_, row) => types.some((type) => row().dtype.toLowerCase().startsWith(type));
}

function shapeTest(values: string[]): Test {
  const shapes = values.map((value) => {
    const lengths = folded(value)
      .replace(/torch\.size|[()[\]]/g, '')
      .split(/[\s,x×]+/)
      .filter(Boolean);
    if (!lengths.every((length) => /^(0|[1-9]\d*|\*)$/.test(length)))
      refuse(`"${value}" is no shape. Write one as 48x96 or (48, 96), with * for any length.`);
    return lengths;
  });
  return (_, row) => {
    const { shape = [] } = row();
    return shapes.some(
      (lengths) =>
        lengths.length === shape.length && lengths.every((length, axis) => length === '*' || +length === shape[axis]),
    );
  };
}

function boundOf(field: string, typed: string): number {
  // The table marks the thousands of its counts.
  const count = field in LISTED || field === 'nan' || field === 'inf' ? wholeNumberIn(typed) : undefined;
  if (count !== undefined) return count;
  const [, digits, unit] = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(.*)$/.exec(typed) ?? [];
  const factor = field === 'bytes' && unit === 'b' ? 1 : UNITS.get(unit);
  if (factor === undefined) refuse(`After ${field}, write a number such as 0.1, 1e-3 or 5M, and not "${typed}".`);
  const bound = Number(digits) * factor;
  if (field === 'zeros' && bound > 1) refuse('zeros is a share. Write one such as 0.5 or 50%.');
  return bound;
}
