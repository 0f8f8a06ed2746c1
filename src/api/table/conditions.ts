// What can be typed into the filter: `attn -bias std>0.1 dtype:bf16`.
import type { Stats } from '../../analysis/statistics/summary';
import { greatestMagnitude } from '../../core/model/magnitude';
import { fail } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import type { RowStats } from './row';

const extreme = (value: Stats['min']): number => (value === null ? NaN : Number(value));

const LISTED: Record<string, (figures: RowStats) => number> = {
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
const KEYS = [...Object.keys(SCANNED), ...Object.keys(LISTED)];
const OPERATORS: Record<string, (a: number, b: number) => boolean> = {
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '=': (a, b) => a === b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b && !Number.isNaN(a),
};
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
  [/^half$/, 'float16'],
  [/^double$/, 'float64'],
  [/^bf(?=\d)/, 'bfloat'],
  [/^fp?(?=\d)/, 'float'],
  [/^i(?=\d+$)/, 'int'],
  [/^u(?=\d)/, 'uint'],
];
const TERM = /-?"[^"]*"?|-?[a-z]+\s*(?:[<>]=?|[!=]?=)\s*\S*|\S+/g;
const COMPARISON = /^([a-z]+)\s*([<>]=?|[!=]?=)\s*(.*)$/;

export interface Term {
  negated: boolean;
  /** Part of a name, in lower case. */
  word?: string;
  holds?: (figures: RowStats) => boolean;
  /** It is about the values, so a tensor that is not yet scanned does not pass. */
  needsScan?: boolean;
}

export function parseTerms(typed: string): Term[] {
  const text = typed.toLowerCase().replace(/[“”]/g, '"').replaceAll('−', '-');
  return (text.match(TERM) ?? []).map((term) => {
    const negated = term.length > 1 && term.startsWith('-');
    return { negated, ...meaningOf(term.slice(Number(negated))) };
  });
}

function meaningOf(term: string): Omit<Term, 'negated'> {
  if (term.startsWith('"')) return { word: term.replaceAll('"', '') };
  if (term.startsWith('dtype:')) {
    const names = term.slice('dtype:'.length).split(',');
    const types = names.flatMap((name) => [name, SHORT_TYPES.reduce((long, short) => long.replace(...short), name)]);
    return { holds: ({ dtype }) => types.some((type) => dtype.toLowerCase().startsWith(type)) };
  }
  if (term.startsWith('shape:')) {
    const lengths = term.match(/\d+|\*/g) ?? [];
    const fits = (length: number, axis: number): boolean => ['*', String(length)].includes(lengths[axis]);
    return { holds: ({ shape = [] }) => shape.length === lengths.length && shape.every(fits) };
  }
  const [, key, operator, typed] = COMPARISON.exec(term) ?? [];
  if (!KEYS.includes(key)) {
    if (/[<>]/.test(operator ?? ''))
      fail('bad-option', `"${key}" is not a figure. Use one of ${listed(KEYS, Infinity)}, or put a name in quotes.`);
    return { word: term };
  }
  const bound = boundOf(key, typed);
  const compare = (value: number): boolean => OPERATORS[operator](value, bound);
  return key in LISTED
    ? { holds: (figures) => compare(LISTED[key](figures)) }
    : { holds: ({ stats }) => stats !== undefined && compare(SCANNED[key](stats)), needsScan: true };
}

function boundOf(key: string, typed: string): number {
  const [, digits, unit] = /^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(.*)$/.exec(typed) ?? [];
  const factor = key === 'bytes' && unit === 'b' ? 1 : UNITS.get(unit);
  if (factor === undefined)
    fail('bad-option', `After ${key}, write a number such as 0.1, 1e-3 or 5M${typed && `, and not "${typed}"`}.`);
  const bound = Number(digits) * factor;
  if (key === 'zeros' && bound > 1) fail('bad-option', `zeros is a share. Write one such as 0.5 or 50%.`);
  return bound;
}
