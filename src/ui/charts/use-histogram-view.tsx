import { useState, type ReactNode } from 'react';
import type { Interval } from '../../client/types';
import { Choice } from '../widgets/Choice';

interface HistogramView {
  zoom: Interval | undefined;
  setZoom: (range: Interval | undefined) => void;
  log: boolean;
  controls: ReactNode;
}

/** A histogram's zoom and scale, with the controls for its section's heading. */
export function useHistogramView(): HistogramView {
  const [zoom, setZoom] = useState<Interval>();
  const [scale, setScale] = useState<'Linear' | 'Log'>('Linear');
  const controls = (
    <>
      {zoom && (
        <button className="link" onClick={() => setZoom(undefined)}>
          Reset zoom
        </button>
      )}
      <Choice label="Scale" options={['Linear', 'Log']} value={scale} onChange={setScale} />
    </>
  );
  return { zoom, setZoom, log: scale === 'Log', controls };
}
