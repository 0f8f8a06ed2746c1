import { scaleLinear } from 'd3-scale';
import { useId, useState, type ReactNode } from 'react';
import type { TensorDetail } from '../../client/types';
import { indices } from '../../core/collections';
import { boxText, type Box } from '../../core/model/box';
import { Axes, ticksOf } from '../charts/Axes';
import { SavePicture } from '../charts/SavePicture';
import { visible } from '../../core/text/visible';
import { useSize } from '../widgets/use-size';
import type { Plane } from './PlanePicker';

const MAX_HEIGHT = 150;
/** A side that true scale would make thinner than this is stretched, and the caption says so. */
const MIN_SIDE = 56;
const STRIP_HEIGHT = 28;
/** Borders of chunks that would be closer than this are not drawn. */
const MIN_CHUNK_PIXELS = 4;
const DEFECTS = {
  gap: { hatching: 'M3 0v6', title: 'is in no slice' },
  overlap: { hatching: 'M3 0v6M0 3h6', title: 'is in more than one slice' },
};

interface Props {
  tensor: TensorDetail;
  plane: Plane;
  colourOf: (file: string) => string;
  selected: Box | undefined;
  onSelect: (extent: number) => void;
}

export function SliceMap({ tensor, plane, colourOf, selected, onSelect }: Props): ReactNode {
  const { shape, chunkShape, extents } = tensor;
  const [element, setElement] = useState<HTMLElement | null>(null);
  const room = Math.max(MIN_SIDE, useSize(element).width - 76);
  const hatch = useId();
  const flat = shape.length === 1;
  const [rowAxis, columnAxis] = flat ? [-1, 0] : [plane.rowAxis, plane.columnAxis];
  const [rows, columns] = [flat ? 1 : shape[rowAxis], shape[columnAxis]];
  const pixels = Math.min(room / columns, MAX_HEIGHT / rows);
  const stretched = !flat && Math.min(rows, columns) * pixels < MIN_SIDE;
  const width = flat || (stretched && columns < rows) ? room : columns * pixels;
  const height = flat ? STRIP_HEIGHT : Math.max(MIN_SIDE, rows * pixels);
  const frame = { left: 60, right: 60 + width, top: 6, bottom: 6 + height };
  const x = scaleLinear([0, columns], [frame.left, frame.right]);
  const y = scaleLinear([0, rows], [frame.top, frame.bottom]);

  const inPlane = ({ start, size }: Box): boolean =>
    plane.at.every(
      (index, axis) =>
        axis === rowAxis || axis === columnAxis || (index >= start[axis] && index < start[axis] + size[axis]),
    );
  const rectangle = ({ start, size }: Box): { x: number; y: number; width: number; height: number } => ({
    x: x(start[columnAxis]),
    width: Math.max(1, x(size[columnAxis]) - frame.left),
    y: flat ? frame.top : y(start[rowAxis]),
    height: flat ? height : Math.max(1, y(size[rowAxis]) - frame.top),
  });
  const chunkBorders = (axis: number, scale: typeof x): number[] => {
    const step = chunkShape?.[axis];
    if (!step || scale(step) - scale(0) < MIN_CHUNK_PIXELS) return [];
    return indices(Math.ceil(shape[axis] / step) - 1).map((at) => scale((at + 1) * step));
  };
  const chunkLines = [
    ...chunkBorders(columnAxis, x).map((at) => `M${at} ${frame.top}V${frame.bottom}`),
    ...chunkBorders(rowAxis, y).map((at) => `M${frame.left} ${at}H${frame.right}`),
  ];

  return (
    <figure ref={setElement} className="chart slice-map">
      <svg height={frame.bottom + 34} role="img" aria-label="Slice extents">
        {Object.entries(DEFECTS).map(([kind, { hatching }]) => (
          <pattern
            key={kind}
            id={`${hatch}-${kind}`}
            className={`${kind}-hatch`}
            width="6"
            height="6"
            patternUnits="userSpaceOnUse"
            patternTransform="rotate(45)"
          >
            <path d={hatching} />
          </pattern>
        ))}
        <Axes
          frame={frame}
          grid={false}
          x={ticksOf(x, Math.max(2, width / 70), true)}
          y={flat ? [] : ticksOf(y, Math.max(2, height / 36), true)}
          xLabel={`axis ${columnAxis}`}
          yLabel={flat ? '' : `axis ${rowAxis}`}
        />
        {extents.map(
          (slice, index) =>
            slice.kind === 'slice' &&
            inPlane(slice) && (
              <rect
                key={index}
                className={`slice${extents.length > 200 ? ' dense' : ''}${slice.filled ? ' filled' : ''}`}
                {...rectangle(slice)}
                fill={slice.fault ? `url(#${hatch}-overlap)` : colourOf(slice.file)}
                onClick={() => onSelect(index)}
              >
                <title>{`${boxText(slice, shape)} ${slice.filled ? 'is not stored, and has the fill value' : `in ${visible(slice.file)}`}${slice.fault ? ', unreadable' : ''}`}</title>
              </rect>
            ),
        )}
        {chunkLines.length > 0 && <path className="chunks" d={chunkLines.join('')} />}
        {/* Drawn last, so that no slice hides an overlap. */}
        {extents.map(
          (defect, index) =>
            defect.kind !== 'slice' &&
            inPlane(defect) && (
              <rect
                key={index}
                className={defect.kind}
                {...rectangle(defect)}
                fill={`url(#${hatch}-${defect.kind})`}
                onClick={() => onSelect(index)}
              >
                <title>{`${boxText(defect, shape)} ${DEFECTS[defect.kind].title}`}</title>
              </rect>
            ),
        )}
        {selected && inPlane(selected) && <rect className="selected" {...rectangle(selected)} />}
      </svg>
      {stretched && <figcaption>Each axis has its own scale.</figcaption>}
      <SavePicture name="Slices" />
    </figure>
  );
}
