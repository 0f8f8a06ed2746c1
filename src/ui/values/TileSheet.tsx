import {
  useEffect,
  useEffectEvent,
  useMemo,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react';
import type { TensorView } from '../../client/types';
import type { Shape } from '../../core/model/box';
import type { DType } from '../../core/model/dtype';
import type { Selection } from '../../core/model/selection';
import { figure, grouped } from '../../core/text/humanize';
import { MarkLegend, Ramp } from '../charts/Legend';
import { SavePicture } from '../charts/SavePicture';
import { MARKS, RAMPS } from '../heat/paint';
import { useAnswer } from '../session/use-answer';
import { usePaneState } from '../session/view';
import { Dropdown } from '../widgets/Dropdown';
import { FocusableButton } from '../widgets/FocusableButton';
import { Icon } from '../widgets/Icon';
import { useColourScheme } from '../widgets/use-media';
import { useSize } from '../widgets/use-size';
import { Wait } from '../widgets/Wait';
import { channelFinder, finiteRange, defectAt, paintTiles, reachOf, type Shading } from './paint-tiles';
import { indexAfterKey, tilePage, type TileLayout } from './tile-layout';
import type { Position } from './use-position';

const AXIS_NAMES: Record<string, string> = {
  O: 'output',
  I: 'input',
  N: 'image',
  C: 'channel',
  H: 'height',
  W: 'width',
};

const GREYS = [0, 255].map((level) => [level, level, level]);

interface Props {
  name: string;
  view: TensorView;
  dtype: DType;
  kind: 'Kernels' | 'Images';
  layouts: TileLayout[];
  /** The file does not tell that the first layout is right. */
  isGuess: boolean;
  position: Position;
  onCopy: (tile: Selection) => void;
}

/** Convolution kernels as tiles, or images, a page at a time. */
export function TileSheet({ name, view, dtype, kind, layouts, isGuess, position, onCopy }: Props): ReactNode {
  const { shape, plane, focus, setPlane } = position;
  const [layout, setLayout] = usePaneState(`${kind} ${shape.join()} ${name}`, layouts[0]);
  const [element, setElement] = useState<HTMLElement | null>(null);
  const [canvas, setCanvas] = useState<HTMLCanvasElement | null>(null);
  const [pointed, setPointed] = useState<Shape>();
  const room = useSize(element);
  const page = tilePage(layout, shape, plane.at, room);
  const { selection, pitch, scale } = page;
  const answer = useAnswer('selectionNumbers', [view, selection], { enabled: room.width > 0 });
  const { data } = answer;
  const ramp = RAMPS[useColourScheme()];
  const shading = useMemo((): Shading | undefined => {
    if (!data) return undefined;
    if (kind === 'Kernels') {
      const reach = reachOf(data);
      return { low: -reach, high: reach, ramp };
    }
    const [low, high] = finiteRange(data);
    return dtype === 'uint8' ? { low: 0, high: 255 } : { low, high };
  }, [data, kind, dtype, ramp]);
  const defects = useMemo(() => {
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
  const markedTile = focus && page.tileOf(focus);
  const marked =
    markedTile &&
    focus.map((at, axis) =>
      layout[axis] === 'C' ? 0 : Math.floor((at - selection[axis].start) / selection[axis].step),
    );
  const read = pointed ?? marked;
  const mark = (index: Shape): void => {
    position.select(undefined);
    position.goTo(index);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const from = indexAt(marked ?? shape.map(() => 0));
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (event.key !== 'c' || event.altKey) return;
      onCopy(
        shape.map((count, axis) =>
          'HWC'.includes(layout[axis]) ? { start: 0, count, step: 1 } : { start: from[axis], count: 1, step: 1 },
        ),
      );
    } else {
      const to = indexAfterKey(layout, shape, page, from, event.key, event.shiftKey);
      if (!to) return;
      // The first arrow marks the first tile.
      mark(marked || !event.key.startsWith('Arrow') ? to : from);
      setPointed(undefined);
    }
    event.preventDefault();
  };
  const turn = (axis: number, to: number): void => setPlane({ ...plane, at: plane.at.with(axis, to) });

  const order = page.paged.length > 1 ? 'Outputs go down, and inputs across. ' : '';
  const thinned = page.step > 1 ? `One pixel in ${page.step} is shown, each way. ` : '';

  return (
    <figure className="chart tile-sheet">
      <div className="row wrap legend">
        <label className="row">
          axes
          <Dropdown
            options={layouts.map((one) => [one, Array.from(one, (letter) => AXIS_NAMES[letter]).join(', ')] as const)}
            value={layout}
            onChange={setLayout}
          />
        </label>
        {isGuess && layouts.length > 1 && layout === layouts[0] && <span>guessed from the shape</span>}
        {page.paged.map(({ axis, size }) => {
          const { start, count } = selection[axis];
          const noun = `${AXIS_NAMES[layout[axis]]}s`;
          return (
            <span key={axis} className="row">
              <FocusableButton
                className="quiet"
                aria-label={`Previous ${noun}`}
                disabled={start === 0}
                onClick={() => turn(axis, start - size)}
              >
                <Icon name="left" />
              </FocusableButton>
              <span>
                {noun} {start}:{start + count} of {grouped(shape[axis])}
              </span>
              <FocusableButton
                className="quiet"
                aria-label={`Next ${noun}`}
                disabled={start + count === shape[axis]}
                onClick={() => turn(axis, start + size)}
              >
                <Icon name="right" />
              </FocusableButton>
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
          onClick={(event) => {
            const place = placeUnder(event);
            if (place) mark(indexAt(place));
          }}
          onKeyDown={onKeyDown}
        />
        {markedTile && (
          <span
            className="marked-tile"
            style={{
              top: markedTile[0] * pitch.y,
              left: markedTile[1] * pitch.x,
              width: page.width * scale,
              height: page.height * scale,
            }}
          />
        )}
      </div>
      <div className="row wrap legend">
        {shading && <Ramp low={figure(shading.low, 3)} high={figure(shading.high, 3)} stops={shading.ramp ?? GREYS} />}
        <MarkLegend marks={defects} />
        <Wait on={answer} doing="Drawing" />
      </div>
      <figcaption aria-live={pointed ? 'off' : 'polite'}>
        {read ? describe(read) : `${order}${thinned}A click or the arrows mark a cell.`}
      </figcaption>
      <SavePicture name={kind} />
    </figure>
  );
}
