import { useState, type ReactNode } from 'react';
import type { TensorDetail } from '../../client/types';
import { boxText, volume, type Box } from '../../core/box';
import { baseName } from '../../core/paths';
import { counted, grouped } from '../../core/phrases';
import { seriesColour } from '../charts/Axes';
import { useEngine } from '../session/use-engine';
import { column, DataTable, FIRST_ROWS } from '../widgets/DataTable';
import { Section } from '../widgets/Section';
import { visible } from '../widgets/text';
import { firstPlane, PlanePicker } from './PlanePicker';
import { SliceMap } from './SliceMap';

const MOST_ROWS_SHOWN = 6.5;

/** A slice, a gap or an overlap. */
interface Row {
  number: number;
  extent: string;
  place: ReactNode;
  offset?: number;
  bytes?: number;
}

const COLUMNS = [
  column<Row>('extent', 'extent', { width: 110, grow: 2, words: true }, ({ extent }) => (
    <span className="mono clip" title={extent}>
      {extent}
    </span>
  )),
  column<Row>('file', 'file', { width: 110, grow: 3, words: true }, ({ place }) => place),
  column<Row>('offset', 'offset', { width: 70, grow: 1 }, ({ offset }) => offset !== undefined && grouped(offset)),
  column<Row>('bytes', 'bytes', { width: 70, grow: 1 }, ({ bytes }) => bytes !== undefined && grouped(bytes)),
];

export function SliceSection({ id, tensor, files }: { id: number; tensor: TensorDetail; files: string[] }): ReactNode {
  const { shape, slices, coverage } = tensor;
  const flaws = [...coverage.gaps, ...coverage.overlaps];
  const boxes: Box[] = [...slices, ...flaws];
  const [plane, setPlane] = useState(() =>
    firstPlane(shape, (axis) => boxes.some(({ size }) => size[axis] < shape[axis])),
  );
  const [range, setRange] = useState(FIRST_ROWS);
  const [selected, setSelected] = useState<{ index: number }>();
  const places = useEngine('slicePlaces', [id, ...range], { version: tensor.whole }).data;
  const colourOf = (file: string): string => seriesColour(Math.max(0, files.indexOf(file)));

  const placeOf = (number: number): ReactNode => {
    if (number >= slices.length + coverage.gaps.length) return <span className="bad">overlap</span>;
    if (number >= slices.length) return <span className="bad">missing</span>;
    const { file, fault } = slices[number];
    return (
      <>
        <span
          className={fault ? 'swatch hatched' : 'swatch'}
          style={fault ? undefined : { background: colourOf(file) }}
        />
        <span className={fault ? 'clip name bad' : 'clip name'} title={visible(fault ?? file)}>
          <bdi>{visible(baseName(file))}</bdi>
        </span>
      </>
    );
  };
  const rows = boxes.slice(...range).map((box, line) => ({
    number: range[0] + line,
    extent: boxText(box, shape),
    place: placeOf(range[0] + line),
    ...places?.at(line),
  }));
  const select = (index: number): void => {
    setSelected({ index });
    // Move the drawing to a plane that passes through it.
    setPlane({ ...plane, at: boxes[index].start });
  };

  const summary = [
    counted(slices.length, 'slice'),
    coverage.gaps.length > 0 && counted(coverage.gaps.length, 'gap'),
    coverage.overlaps.length > 0 && counted(coverage.overlaps.length, 'overlap'),
  ];
  const drawn = boxes.length > 1 && shape.length > 0 && volume(shape) > 0;
  return (
    <Section
      title="Slices"
      controls={<span className={flaws.length > 0 ? 'bad' : 'muted'}>{summary.filter(Boolean).join(', ')}</span>}
    >
      {drawn && (
        <>
          <PlanePicker shape={shape} plane={plane} onChange={setPlane} />
          <SliceMap
            tensor={tensor}
            plane={plane}
            colourOf={colourOf}
            selected={selected && boxes[selected.index]}
            onSelect={select}
          />
        </>
      )}
      <div className="boxed" style={{ height: 25 * (1 + Math.min(boxes.length, MOST_ROWS_SHOWN)) + 2 }}>
        <DataTable
          label="Slices"
          columns={COLUMNS}
          total={boxes.length}
          page={{ start: range[0], rows }}
          onRange={setRange}
          isSelected={({ number }) => number === selected?.index}
          onPick={select}
          reveal={selected}
        />
      </div>
    </Section>
  );
}
