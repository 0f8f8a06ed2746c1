// Copying a small tensor's result to another thread as objects takes as long as scanning it. Most go as numbers instead.
import type { Stats } from '../../analysis/statistics/summary';
import type { TensorScan } from './scan-tensor';

export interface PackedScans {
  /** The scans that have only statistics, one after another. */
  numbers?: Float64Array;
  /** A null stands for the next scan in `numbers`. */
  scans: (TensorScan | null)[];
}

export function packScans(all: TensorScan[]): PackedScans {
  const numbers: number[] = [];
  const scans = all.map((scan) => {
    const { summary, faults, oddLines, holes, bytes, nulEnded, difference, sha256, checked } = scan;
    const spread = summary?.spread;
    const hasMore = faults.length > 0 || oddLines || holes || bytes || nulEnded || difference || sha256;
    if (!spread || spread.outliers || hasMore) return scan;
    const { count, nan, posInf, negInf, zeros, min, max, mean, std } = summary.stats;
    if (typeof min !== 'number' || typeof max !== 'number' || mean === null || std === null) return scan;
    const { range, sketch, quantiles, exactQuantiles, smallest = NaN } = spread;
    numbers.push(count, nan, posInf, negInf, zeros, min, max, mean, std);
    for (const list of [range, sketch, quantiles]) numbers.push(list.length, ...list);
    numbers.push(Number(exactQuantiles), smallest, Number(checked === true));
    return null;
  });
  return { numbers: new Float64Array(numbers), scans };
}

export function unpackScans({ numbers = new Float64Array(), scans }: PackedScans): TensorScan[] {
  let at = 0;
  const next = (): number => numbers[at++];
  const nextList = (): number[] => {
    const list = new Array<number>(next());
    for (let index = 0; index < list.length; index++) list[index] = next();
    return list;
  };
  return scans.map((scan) => {
    if (scan) return scan;
    const stats: Stats = {
      count: next(),
      nan: next(),
      posInf: next(),
      negInf: next(),
      zeros: next(),
      min: next(),
      max: next(),
      mean: next(),
      std: next(),
    };
    const spread = {
      range: nextList() as [number, number],
      sketch: nextList(),
      quantiles: nextList(),
      exactQuantiles: next() === 1,
      outliers: undefined,
      smallest: next() || undefined,
    };
    return { summary: { stats, spread }, oddLines: undefined, checked: next() === 1, nulEnded: false, faults: [] };
  });
}
