import type { ReactNode } from 'react';
import type { MapCell, MapScale } from '../../client/types';
import { figure, grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { MarkLegend, Ramp } from '../charts/Legend';
import { MARKS } from '../heat/paint';
import { useMapRamp } from './CellMap';

/** `against` says what a ratio is taken against, and `text` writes an amount. */
export function MapLegend({
  scale: { kind, reach },
  against,
  text,
}: {
  scale: MapScale;
  against: string;
  text: (value: number) => string;
}): ReactNode {
  const ramp = useMapRamp().slice(kind === 'amount' ? 2 : 0);
  const [low, high] = {
    ratio: [`÷${reach}`, `×${reach} of ${against}`],
    amount: ['0', text(reach)],
    signed: [text(-reach), text(reach)],
  }[kind];
  return (
    <p className="row wrap legend">
      <Ramp low={low} high={high} stops={ramp} />
      <MarkLegend marks={MARKS.toReversed()} />
    </p>
  );
}

const MARK_WORDS = { nan: 'has NaN', inf: 'has Inf', missing: 'cannot all be read' };

/** What the pointer is on. */
export function cellText(
  { name, value, reference, mark, count }: MapCell,
  what: string,
  text: (value: number) => string,
  against: string,
): string {
  const ratio = value !== undefined && reference ? ` (${figure(value / reference, 3)} times ${against})` : '';
  const figures = value === undefined ? `no ${what}` : `${what} ${text(value)}${ratio}`;
  return `${visible(name)}: ${figures}${mark ? `, ${MARK_WORDS[mark]}` : ''}${count > 1 ? `. The most unusual of ${grouped(count)}` : ''}`;
}
