// What a trainer logs as it goes.

export const METRIC_NAMES = {
  loss: 'loss',
  evalLoss: 'evaluation loss',
  gradNorm: 'gradient norm',
  learningRate: 'learning rate',
} as const;

export type Metric = keyof typeof METRIC_NAMES;
export const METRICS = Object.keys(METRIC_NAMES) as Metric[];

export type LogPoint = [step: number, value: number];

export interface RunCurve {
  metric: Metric;
  /** The file that it is from. Absent where each point is from its own checkpoint. */
  source?: string;
  /** In the order of the steps, and never empty. */
  points: LogPoint[];
}

export function curveOf(curves: readonly RunCurve[], metric: Metric): RunCurve | undefined {
  return curves.find((curve) => curve.metric === metric);
}

/** At most `count` points. Each is the highest of its stretch, so that no spike or NaN is lost. */
export function thinned(points: LogPoint[], count: number): LogPoint[] {
  const every = Math.ceil(points.length / count);
  const higher = (a: LogPoint, b: LogPoint): LogPoint => (Number.isNaN(a[1]) || b[1] <= a[1] ? a : b);
  return Array.from({ length: Math.ceil(points.length / every) }, (_, at) =>
    points.slice(at * every, (at + 1) * every).reduce(higher),
  );
}

/** Past a ratio of 30, a linear axis would show nothing but the peak. A learning rate keeps its familiar shape. */
export function suitsLogScale(metric: Metric, least: number, greatest: number): boolean {
  return metric !== 'learningRate' && least > 0 && greatest > 30 * least;
}
