import { useState, type ReactNode } from 'react';
import { indices } from '../../core/collections';
import { useAnswer } from '../session/use-answer';
import { inBlocks, useScrollAxis } from '../widgets/use-scroll-axis';
import { useSize } from '../widgets/use-size';

const LINE_PIXELS = 18;
const MAX_LINES_SHOWN = 14;
/** Sixteen bytes a line need this much room. */
const WIDE_PIXELS = 530;

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');
const printable = (byte: number): string => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '·');

/** A payload of any length. Only the lines near the screen are read. */
export function HexView({ record, length }: { record: number; length: number }): ReactNode {
  const [element, setElement] = useState<HTMLDivElement | null>(null);
  const { width, height } = useSize(element);
  const across = width >= WIDE_PIXELS ? 16 : 8;
  const count = Math.ceil(length / across);
  const scroll = useScrollAxis(element, 'y', { count, itemPixels: LINE_PIXELS, viewPixels: height });
  const [from, to] = inBlocks(scroll.first, scroll.end, 256);
  const bytes = useAnswer('recordBytes', [record, from * across, (to - from) * across]).data;
  return (
    <div className="boxed" style={{ height: LINE_PIXELS * Math.min(count, MAX_LINES_SHOWN) + 2 }}>
      <div ref={setElement} className="scroll hex" role="group" tabIndex={0} aria-label="Payload in hex">
        <div style={{ height: scroll.pixels }}>
          <div className="data-view" style={{ height: Math.min(height, scroll.pixels) }}>
            {indices(scroll.end - scroll.first).map((offset) => {
              const line = scroll.first + offset;
              const own = [...(bytes?.subarray((line - from) * across, (line - from + 1) * across) ?? [])];
              return (
                <div key={line} style={{ translate: `0 ${-scroll.shift}px` }}>
                  <span className="muted">{hex(line * across, 8)} </span>{' '}
                  {own
                    .map((byte) => hex(byte, 2))
                    .join(' ')
                    .padEnd(across * 3)}{' '}
                  <span className="muted">{own.map(printable).join('')}</span>
                </div>
              );
            })}
          </div>
        </div>
      </div>
    </div>
  );
}
