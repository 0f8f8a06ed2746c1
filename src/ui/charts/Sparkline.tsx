import type { ReactNode } from 'react';
import { heightsOf, type Sketch } from '../../core/model/sketch';

const [WIDTH, HEIGHT] = [64, 16];

export function Sparkline({ sketch }: { sketch: Sketch }): ReactNode {
  const counts = heightsOf(sketch);
  const max = Math.max(...counts);
  const step = Math.min(WIDTH / counts.length, WIDTH / 8);
  const left = (WIDTH - step * counts.length) / 2;
  const tops = counts.map((count) => `V${count > 0 ? HEIGHT - Math.max(1, (count / max) * HEIGHT) : HEIGHT}h${step}`);
  return (
    <svg className="sparkline" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label="Histogram">
      <path d={`M${left} ${HEIGHT}${tops.join('')}V${HEIGHT}z`} />
    </svg>
  );
}
