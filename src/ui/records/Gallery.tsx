import { useEffect, useEffectEvent, useState, type KeyboardEvent, type ReactNode } from 'react';
import { clamp } from '../../core/clamp';
import { indices } from '../../core/collections';
import { useAnswer } from '../session/use-answer';
import { visible } from '../../core/text/visible';
import { moveOfKey } from '../widgets/arrow-keys';
import { useScrollAxis } from '../widgets/use-scroll-axis';
import { useSize } from '../widgets/use-size';
import { RecordImage } from './RecordImage';
import { defectText, defectTone, labelText, type RecordListProps } from './RecordTable';

const [TILE_WIDTH, TILE_HEIGHT] = [124, 140];

export function Gallery({ summary, list: { query, count, selected, onSelect } }: RecordListProps): ReactNode {
  const [element, setElement] = useState<HTMLDivElement | null>(null);
  const { width, height } = useSize(element);
  const columns = Math.max(1, Math.floor(width / TILE_WIDTH));
  const scroll = useScrollAxis(element, 'y', {
    count: Math.ceil(count / columns),
    itemPixels: TILE_HEIGHT,
    viewPixels: height,
  });
  const [first, end] = [scroll.first * columns, Math.min(count, scroll.end * columns)];
  const rows = useAnswer('recordRows', [first, end, query], { live: true, keep: true }).data;

  const reveal = useEffectEvent((position: number) => scroll.reveal(Math.floor(position / columns)));
  const laidOut = height > 0;
  useEffect(() => {
    if (laidOut && selected) reveal(selected.index);
  }, [selected, laidOut]);
  const onKeyDown = (event: KeyboardEvent): void => {
    const move = moveOfKey(event.key, Math.max(1, Math.floor(height / TILE_HEIGHT)));
    if (!move || count === 0) return;
    const step = move[0] * columns + move[1];
    event.preventDefault();
    onSelect(clamp(selected ? selected.index + step : event.key === 'End' ? count : 0, 0, count - 1));
  };

  return (
    <div
      ref={setElement}
      className="scroll gallery"
      role="listbox"
      tabIndex={0}
      aria-label="Gallery"
      onKeyDown={onKeyDown}
    >
      <div style={{ height: scroll.pixels }}>
        <div className="data-view" style={{ height: Math.min(height, scroll.pixels) }}>
          <div
            className="tiles"
            style={{
              gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))`,
              gridAutoRows: TILE_HEIGHT,
              translate: `0 ${-scroll.shift}px`,
            }}
          >
            {indices(Math.max(0, end - first)).map((offset) => {
              const position = first + offset;
              const row = rows?.find((one) => one.position === position);
              const record = query ? row?.number : position;
              return (
                <div
                  key={position}
                  className="tile"
                  role="option"
                  aria-selected={position === selected?.index}
                  title={visible([row?.name, summary.shards > 1 && row?.file].filter(Boolean).join(' · '))}
                  onClick={() => onSelect(position)}
                >
                  {record === undefined ? <span className="no-image" /> : <RecordImage key={record} record={record} />}
                  <span className="row">
                    <span className="muted">{record}</span>
                    {row?.defects?.length ? (
                      <span className={`clip push ${defectTone(row)}`}>{defectText(row)}</span>
                    ) : (
                      <span className="clip push">{row?.labels && `label ${labelText(row)}`}</span>
                    )}
                  </span>
                </div>
              );
            })}
          </div>
        </div>
      </div>
    </div>
  );
}
