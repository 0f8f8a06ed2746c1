import { isJsonObject } from '../../codecs/text/json';
import { entryOf } from '../../core/collections';
import type { Curve } from '../../core/model/checkpoint';
import type { MetadataValue } from '../../core/model/metadata';

/** What follows the epoch in a row of three, and in a row of four. */
const COLUMNS = new Map([
  [3, ['training', 'validation']],
  [4, ['training', 'smoothed validation', 'validation']],
]);

/** The learning curve of every training state in a document. */
export function learningCurves(value: MetadataValue, path: string[] = []): Curve[] {
  if (value === null || typeof value !== 'object') return [];
  const own = isJsonObject(value) && Array.isArray(value.learningCurve) ? [toCurve(value.learningCurve, path)] : [];
  const nested = Object.entries(value).flatMap(([key, child]) => learningCurves(child, [...path, key]));
  return [...own.filter(({ series }) => series.length > 0), ...nested];
}

function toCurve(rows: MetadataValue[], path: string[]): Curve {
  const series = new Map<string, [number, number][]>();
  for (const row of rows) {
    if (!Array.isArray(row)) continue;
    const [epoch, ...losses] = row;
    COLUMNS.get(row.length)?.forEach((name, column) => {
      const loss = losses[column];
      const points = entryOf(series, name, () => []);
      if (typeof epoch === 'number' && typeof loss === 'number') points.push([epoch, loss]);
    });
  }
  return {
    title: path.length > 0 ? `Learning curve (${path.join('/')})` : 'Learning curve',
    xLabel: 'epoch',
    yLabel: 'loss',
    // lamp stores the newest epoch first.
    series: [...series]
      .filter(([, points]) => points.length > 0)
      .map(([name, points]) => ({ name, points: points.toSorted((a, b) => a[0] - b[0]) })),
  };
}
