import { useEffect, useEffectEvent, useMemo, useState, type MouseEvent, type ReactNode } from 'react';
import type { TensorView } from '../../client/types';
import type { Shape } from '../../core/model/box';
import type { DType } from '../../core/model/dtype';
import { figure, grouped } from '../../core/text/humanize';
import { SavePicture } from '../charts/SavePicture';
import { MARKS, RAMPS } from '../heat/paint';
import { useAnswer } from '../session/use-answer';
import { Icon } from '../widgets/Icon';
import { useMedia } from '../widgets/use-media';
import { useSize } from '../widgets/use-size';
import { Wait } from '../widgets/Wait';
import { channelFinder, finiteRange, defectAt, paintTiles, reachOf, type Shading } from './paint-tiles';
import { tilePage, type TileLayout } from './tile-layout';
import type { Position } from './use-position';

const AXIS_NAMES: Record<string, string> = {
  O: 'output',
  I: 'input',
  N: 'image',
  C: 'channel',
  H: 'height',
  W: 'width',
};

interface Props {
  view: TensorView;
  dtype: DType;
  kind: 'Kernels' | 'Images';
  layouts: TileLayout[];
  position: Position;
}

/** Convolution kernels as tiles, or images, a page at a time. */
export function TileSheet({ view, dtype, kind, layouts, position }: Props): ReactNode {
  const { shape, plane, setPlane, goTo } = position;
  const [layout, setLayout] = useState(layouts[0]);
  const [element, setElement] = useState<HTMLElement | null>(null);
  const [canvas, setCanvas] = useState<HTMLCanvasElement | null>(null);
  const [pointed, setPointed] = useState<Shape>();
  const room = useSize(element);
  const page = tilePage(layout, shape, plane.at, room);
  const { selection, pitch, scale } = page;
  const answer = useAnswer('selectionNumbers', [view, selection], { enabled: room.width > 0 });
  const { data } = answer;
  const ramp = RAMPS[useMedia('(prefers-color-scheme: dark)') ? 'dark' : 'light'];
  const shading = useMemo((): Shading | undefined => {
    if (!data) return undefined;
    if (kind === 'Kernels') {
      const reach = reachOf(data);
      return { low: -reach, high: reach, ramp };
    }
    const [low, high] = finiteRange(data);
    return dtype === 'uint8' ? { low: 0, high: 255 } : { low, high };
  }, [data, kind, dtype, ramp]);
  const flaws = useMemo(() => {
    const found = new Set<unknown>();
    data?.values.forEach((_, at) => found.add(defectAt(data, at)));
    return MARKS.filter((mark) => found.has(mark));
  }, [data]);

  const [width, height] = [page.columns * pitch.x, page.rows * pitch.y];
  const draw = useEffectEvent((): void => {
    const context = canvas?.getContext('2d');
    if (!context) return;
    Object.assign(context.canvas, { width, height });
    if (data && shading) paintTiles(context, layout, page, data, shading);
  });
  useEffect(() => draw(), [canvas, data, shading, layout, width, height]);

  const placeUnder = ({ nativeEvent: { offsetX, offsetY } }: MouseEvent): Shape | undefined => {
    const [row, column] = [Math.floor(offsetY / pitch.y), Math.floor(offsetX / pitch.x)];
    if (row < 0 || column < 0 || row >= page.rows || column >= page.columns) return undefined;
    return page.placeOf(row, column, Math.floor((offsetY % pitch.y) / scale), Math.floor((offsetX % pitch.x) / scale));
  };
  const indexAt = (place: Shape): Shape => selection.map(({ start, step }, axis) => start + place[axis] * step);
  const describe = (place: Shape): string => {
    const index = indexAt(place).map((at, axis) => (layout[axis] === 'C' ? ':' : at));
    const texts = channelFinder(
      layout,
      page,
    )(place).map((at) => data && (defectAt(data, at)?.name ?? figure(data.values[at], 7)));
    return `[${index.join(', ')}] : ${texts.join(', ')}`;
  };
  const turn = (axis: number, to: number): void => setPlane({ ...plane, at: plane.at.with(axis, to) });
  const colours = shading?.ramp?.map((rgb) => `rgb(${rgb.join()})`) ?? ['rgb(0,0,0)', 'rgb(255,255,255)'];
  const order = page.paged.length > 1 ? 'Outputs go down, and inputs across. ' : '';
  const thinned = page.step > 1 ? `One pixel in ${page.step} is shown, each way. ` : '';

  return (
    <figure className="chart tile-sheet">
      <div className="row wrap legend">
        <label className="row">
          axes
          <select value={layout} onChange={(event) => setLayout(event.target.value)}>
            {layouts.map((one) => (
              <option key={one} value={one}>
                {Array.from(one, (letter) => AXIS_NAMES[letter]).join(', ')}
              </option>
            ))}
          </select>
        </label>
        {page.paged.map(({ axis, size }) => {
          const { start, count } = selection[axis];
          const noun = `${AXIS_NAMES[layout[axis]]}s`;
          return (
            <span key={axis} className="row">
              <button
                className="quiet"
                aria-label={`Previous ${noun}`}
                disabled={start === 0}
                onClick={() => turn(axis, start - size)}
              >
                <Icon name="left" />
              </button>
              <span>
                {noun} {start}:{start + count} of {grouped(shape[axis])}
              </span>
              <button
                className="quiet"
                aria-label={`Next ${noun}`}
                disabled={start + count === shape[axis]}
                onClick={() => turn(axis, start + size)}
              >
                <Icon name="right" />
              </button>
            </span>
          );
        })}
      </div>
      <div ref={setElement} className="tile-room">
        <canvas
          ref={setCanvas}
          role="img"
          aria-label={kind}
          aria-busy={answer.busy}
          tabIndex={0}
          onMouseMove={(event) => setPointed(placeUnder(event))}
          onMouseLeave={() => setPointed(undefined)}
          onClick={() => pointed && goTo(indexAt(pointed))}
        />
      </div>
      <div className="row wrap legend">
        {shading && (
          <span className="row">
            {figure(shading.low, 3)}
            <span className="ramp" style={{ background: `linear-gradient(to right, ${colours.join()})` }} />
            {figure(shading.high, 3)}
          </span>
        )}
        {flaws.map(({ name, colour }) => (
          <span key={name} className="row">
            <span className="swatch" style={{ background: colour }} />
            {name}
          </span>
        ))}
        <Wait on={answer} doing="Drawing" />
      </div>
      <figcaption>
        {pointed ? describe(pointed) : `${order}${thinned}A click marks a cell among the numbers.`}
      </figcaption>
      <SavePicture name={kind} />
    </figure>
  );
}
