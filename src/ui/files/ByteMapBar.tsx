import { useState, type ReactNode } from 'react';
import type { Segment } from '../../client/types';
import type { RegionKind } from '../../core/model/file-layout';
import { byteSize, counted, grouped } from '../../core/text/humanize';
import { cursorKeys } from '../charts/cursor-keys';
import { LegendItem } from '../charts/Legend';
import { useSession } from '../session/session';
import { useAnswer } from '../session/use-answer';
import { showTensor } from '../session/view';
import { visible } from '../../core/text/visible';
import { Name } from '../widgets/labels';
import { percent } from '../widgets/text';
import { Wait } from '../widgets/Wait';

const NAMES: Record<RegionKind, string> = {
  header: 'headers',
  tensor: 'tensors',
  records: 'records',
  padding: 'padding',
  unused: 'unused',
  damage: 'damage',
};

function describe({ kind, label, offset, length, joined }: Segment): string {
  const what = visible(label) || NAMES[kind];
  return `${joined > 1 ? `${what} and neighbours` : what}: ${counted(length, 'byte')} at ${grouped(offset)}`;
}

function inspect(segment: Segment | undefined): void {
  if (segment?.tensor !== undefined) showTensor(segment.tensor);
}

export function ByteMapBar({ path, size }: { path: string; size: number }): ReactNode {
  // Damage shows only once a scan has found it.
  const errors = useSession((session) => session.overview?.problemCounts.errors);
  const answer = useAnswer('byteMap', [path], { keep: true, version: errors });
  const [at, moveTo] = useState<number>();
  const { segments = [], totals = [] } = answer.data ?? {};
  const hovered = at === undefined ? undefined : segments.at(at);
  return (
    <>
      <div
        className="byte-map"
        role="img"
        aria-label={`Byte map of ${visible(path)}`}
        onPointerLeave={() => moveTo(undefined)}
        {...cursorKeys({ at, count: segments.length, moveTo, actions: { Enter: () => inspect(hovered) } })}
      >
        {segments.map((segment, index) => (
          <div
            key={segment.offset}
            className={`region-${segment.kind}${index === at ? ' hovered' : ''}`}
            style={{ left: `${(100 * segment.offset) / size}%`, width: `${(100 * segment.length) / size}%` }}
            onPointerEnter={() => moveTo(index)}
            onClick={() => inspect(segment)}
          >
            {segment.length > size / 16 && <Name text={segment.label} />}
          </div>
        ))}
      </div>
      <Wait on={answer} doing="Mapping" />
      <p className="row wrap legend">
        {totals.map(([kind, bytes]) => (
          <LegendItem key={kind} className={`region-${kind}`}>
            {NAMES[kind]} <b>{byteSize(bytes)}</b> {percent(bytes, size)}
          </LegendItem>
        ))}
        <span className="push clip" aria-live="polite">
          {hovered && describe(hovered)}
        </span>
      </p>
    </>
  );
}
