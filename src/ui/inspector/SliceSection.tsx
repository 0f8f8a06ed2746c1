import { useMemo, useState, type ReactNode } from 'react';
import type { Extent, TensorDetail } from '../../client/types';
import { boxText, dimensions, volume } from '../../core/model/box';
import { baseName } from '../../core/io/paths';
import { counted, grouped } from '../../core/text/humanize';
import { seriesColour } from '../charts/Axes';
import { useAnswer } from '../session/use-answer';
import { column, numberWidth, type Column } from '../table/column';
import { DataTable, FIRST_ROWS } from '../widgets/DataTable';
import { Clipped, Name } from '../widgets/labels';
import { Section } from '../widgets/Section';
import { firstPlane, PlanePicker } from './PlanePicker';
import { SliceMap } from './SliceMap';

const MAX_ROWS_SHOWN = 6.5;

/** A slice, a gap or an overlap. */
interface Row {
  number: number;
  extent: string;
  place: ReactNode;
  offset?: number;
  bytes?: number;
}

function countColumn(id: 'offset' | 'bytes', characters: number): Column<Row> {
  const width = Math.max(60, 6 + numberWidth(characters));
  return column<Row>(id, id, { width, grow: 1 }, ({ [id]: count }) => count !== undefined && grouped(count));
}

/** Takes the characters of each column's longest text. */
function columnsFor(ofExtent: number, ofOffset: number, ofBytes: number): Column<Row>[] {
  return [
    column<Row>(
      'extent',
      'extent',
      { width: Math.max(70, 18 + ofExtent * 7.3), grow: 1, words: true },
      ({ extent }) => <Clipped className="mono" text={extent} />,
    ),
    column<Row>('file', 'file', { width: 90, grow: 4, words: true }, ({ place }) => place),
    countColumn('offset', ofOffset),
    countColumn('bytes', ofBytes),
  ];
}

function ExtentLocation({ extent, colourOf }: { extent: Extent; colourOf: (file: string) => string }): ReactNode {
  if (extent.kind !== 'slice') return <span className="bad">{extent.kind === 'gap' ? 'missing' : 'overlap'}</span>;
  const { file, rank, fault, filled } = extent;
  if (filled) return <span className="muted">not stored: fill value</span>;
  // A chunk's file is named by its place in the grid, which may take folders.
  const shortName = /(^|\/)(c(\/\d+)+)$/.exec(file)?.[2] ?? baseName(file);
  return (
    <>
      <span
        className={fault ? 'swatch hatched' : 'swatch'}
        style={fault ? undefined : { background: colourOf(file) }}
      />
      <Name className={fault && 'bad'} text={rank === undefined ? shortName : `rank ${rank}`} title={fault ?? file} />
    </>
  );
}

/** Nothing where each slice is one chunk, as the table then says all. */
function chunksInWords({ shape, chunkShape, extents }: TensorDetail): string[] {
  const count = chunkShape ? volume(shape.map((length, axis) => Math.ceil(length / chunkShape[axis]))) : 0;
  return chunkShape && count > extents.length ? [`${counted(count, 'chunk')} of ${dimensions(chunkShape)}`] : [];
}

export function SliceSection({ id, tensor, files }: { id: number; tensor: TensorDetail; files: string[] }): ReactNode {
  const { shape, extents } = tensor;
  const [plane, setPlane] = useState(() =>
    firstPlane(shape, (axis) => extents.some(({ size }) => size[axis] < shape[axis])),
  );
  const [range, setRange] = useState(FIRST_ROWS);
  const [selected, setSelected] = useState<{ index: number }>();
  const places = useAnswer('slicePlaces', [id, ...range], { version: tensor.whole }).data;
  const colourOf = (file: string): string => seriesColour(Math.max(0, files.indexOf(file)));

  const rows = extents.slice(...range).map((extent, line) => ({
    number: range[0] + line,
    extent: boxText(extent, shape),
    place: <ExtentLocation extent={extent} colourOf={colourOf} />,
    ...places?.at(line),
  }));
  const longest = (text: (row: Row) => string): number => Math.max(0, ...rows.map((row) => text(row).length));
  const ofExtent = longest(({ extent }) => extent);
  const ofOffset = longest(({ offset }) => grouped(offset ?? 0));
  const ofBytes = longest(({ bytes }) => grouped(bytes ?? 0));
  const columns = useMemo(() => columnsFor(ofExtent, ofOffset, ofBytes), [ofExtent, ofOffset, ofBytes]);
  const select = (index: number): void => {
    setSelected({ index });
    // Move the drawing to a plane that passes through it.
    setPlane({ ...plane, at: extents[index].start });
  };

  const counts = (['slice', 'gap', 'overlap'] as const).flatMap((kind) => {
    const { length } = extents.filter((extent) => extent.kind === kind);
    return length > 0 || kind === 'slice' ? counted(length, kind) : [];
  });
  const drawn = extents.length > 1 && shape.length > 0 && volume(shape) > 0;
  return (
    <Section
      title="Slices"
      controls={
        <span className={counts.length > 1 ? 'bad' : 'muted'}>{[...counts, ...chunksInWords(tensor)].join(', ')}</span>
      }
    >
      {drawn && (
        <>
          <PlanePicker shape={shape} plane={plane} onChange={setPlane} />
          <SliceMap
            tensor={tensor}
            plane={plane}
            colourOf={colourOf}
            selected={selected && extents[selected.index]}
            onSelect={select}
          />
        </>
      )}
      <div className="boxed" style={{ height: 25 * (1 + Math.min(extents.length, MAX_ROWS_SHOWN)) + 2 }}>
        <DataTable
          label="Slices"
          columns={columns}
          total={extents.length}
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
