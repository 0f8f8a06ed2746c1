import { latin1Bytes, latin1Text } from '../../core/io/bytes';
import { SKETCH_BINS } from '../../core/model/sketch';
import { QUANTILES } from '../../core/model/quantiles';
import type { Stats } from '../statistics/summary';
import type { TensorAtStep } from './series';

const STATS = ['count', 'nan', 'posInf', 'negInf', 'zeros', 'min', 'max', 'mean', 'std'] as const;
const ROW_NUMBERS = STATS.length + 1;
const ROW_LEVELS = 2 + QUANTILES.length;
const FLAGS = { stats: 1, spread: 2, unreadable: 4, nan: 8, inf: 16, change: 32, identical: 64 };

type Description = Pick<TensorAtStep, 'label' | 'shape' | 'dtype' | 'role'>;

/** What does not change from step to step. */
interface Columns {
  key: string;
  rows: Map<string, number>;
  descriptions: Description[];
}

/** One step's tensors by stored name, in about 150 bytes each. As objects, a long run's would take gigabytes. */
export class StepTable {
  readonly #columns: Columns;
  /** NaN stands for null. */
  readonly #numbers: Float64Array;
  readonly #levels: Float32Array;
  /** Relative to the highest bin, which is all that a drawing needs. */
  readonly #sketches: Uint8Array;
  readonly #bins: Uint8Array;
  readonly #flags: Uint8Array;
  /** Those of 64-bit integers, which no number holds. */
  readonly #extremes = new Map<number, Pick<Stats, 'min' | 'max'>>();
  readonly #channels = new Map<number, Pick<TensorAtStep, 'outliers' | 'nanChannels'>>();

  /** It shares the names and shapes of `like`, if they are the same. */
  constructor(tensors: [name: string, TensorAtStep][], like?: StepTable) {
    const descriptions = tensors.map(([, { label, shape, dtype, role }]) => ({ label, shape, dtype, role }));
    const key = JSON.stringify([tensors.map(([name]) => name), descriptions]);
    this.#columns =
      like && like.#columns.key === key
        ? like.#columns
        : { key, rows: new Map(tensors.map(([name], row) => [name, row])), descriptions };
    const { length } = tensors;
    this.#numbers = new Float64Array(length * ROW_NUMBERS);
    this.#levels = new Float32Array(length * ROW_LEVELS);
    this.#sketches = new Uint8Array(length * SKETCH_BINS);
    this.#bins = new Uint8Array(length);
    this.#flags = new Uint8Array(length);
    for (const [row, [, atStep]] of tensors.entries()) this.#set(row, atStep);
  }

  get size(): number {
    return this.#flags.length;
  }

  has(name: string): boolean {
    return this.#columns.rows.has(name);
  }

  keys(): Iterable<string> {
    return this.#columns.rows.keys();
  }

  /** `withSpread` adds what only a drawing of the distribution needs. */
  get(name: string, withSpread = false): TensorAtStep | undefined {
    const row = this.#columns.rows.get(name);
    return row === undefined ? undefined : this.#at(row, withSpread);
  }

  values(): TensorAtStep[] {
    return Array.from(this.#flags, (_, row) => this.#at(row, false));
  }

  entries(): [name: string, TensorAtStep][] {
    return Array.from(this.#columns.rows, ([name, row]) => [name, this.#at(row, false)]);
  }

  #set(row: number, { stats, spread, unreadable, nonFinite, outliers, nanChannels, change }: TensorAtStep): void {
    if (outliers || nanChannels) this.#channels.set(row, { outliers, nanChannels });
    const numbers = [...STATS.map((key) => stats?.[key]), change?.relativeL2].map((value) => Number(value ?? NaN));
    this.#numbers.set(numbers, row * ROW_NUMBERS);
    if (typeof stats?.min === 'string') this.#extremes.set(row, { min: stats.min, max: stats.max });
    if (spread) {
      const sketch = latin1Bytes(spread.sketch).subarray(0, SKETCH_BINS);
      this.#levels.set([...spread.range, ...spread.quantiles], row * ROW_LEVELS);
      this.#sketches.set(sketch, row * SKETCH_BINS);
      this.#bins[row] = sketch.length;
    }
    const [nan, inf, identical] = [nonFinite.includes('nan'), nonFinite.includes('inf'), change?.identical];
    const present = { stats, spread, unreadable, nan, inf, change, identical };
    for (const key of Object.keys(FLAGS) as (keyof typeof FLAGS)[]) if (present[key]) this.#flags[row] |= FLAGS[key];
  }

  #at(row: number, withSpread: boolean): TensorAtStep {
    const has = (flag: keyof typeof FLAGS): boolean => (this.#flags[row] & FLAGS[flag]) !== 0;
    const number = (column: number): number => this.#numbers[row * ROW_NUMBERS + column];
    const orNull = (column: number): number | null => (Number.isNaN(number(column)) ? null : number(column));
    const { label, shape, dtype, role } = this.#columns.descriptions[row];
    const { min = orNull(5), max = orNull(6) } = this.#extremes.get(row) ?? {};
    const [count, nan, posInf, negInf, zeros] = [number(0), number(1), number(2), number(3), number(4)];
    return {
      label,
      shape,
      dtype,
      role,
      stats: has('stats')
        ? { count, nan, posInf, negInf, zeros, min, max, mean: orNull(7), std: orNull(8) }
        : undefined,
      spread: withSpread && has('spread') ? this.#spreadAt(row) : undefined,
      unreadable: has('unreadable'),
      nonFinite: (['nan', 'inf'] as const).filter(has),
      outliers: this.#channels.get(row)?.outliers,
      nanChannels: this.#channels.get(row)?.nanChannels,
      change: has('change') ? { relativeL2: orNull(9), identical: has('identical') } : undefined,
    };
  }

  #spreadAt(row: number): TensorAtStep['spread'] {
    const [low, high, ...quantiles] = this.#levels.subarray(row * ROW_LEVELS, (row + 1) * ROW_LEVELS);
    const sketch = latin1Text(this.#sketches.subarray(row * SKETCH_BINS, row * SKETCH_BINS + this.#bins[row]));
    return { range: [low, high], quantiles, sketch };
  }
}
