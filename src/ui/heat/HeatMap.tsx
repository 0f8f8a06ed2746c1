import { scaleLinear } from 'd3-scale';
import { useEffect, useMemo, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { HeatPicture, HeatSource, AxisStatistic } from '../../client/types';
import { intersect, sameShape, type Box, type Shape } from '../../core/model/box';
import { selectionBetween, type Selection } from '../../core/model/selection';
import { counted, figure } from '../../core/text/humanize';
import { Axes, ticksOf } from '../charts/Axes';
import { LegendItem, MarkLegend, Ramp } from '../charts/Legend';
import { SavePicture } from '../charts/SavePicture';
import type { Plane } from '../inspector/PlanePicker';
import { usePreferences } from '../session/preferences';
import { useAnswer } from '../session/use-answer';
import { FocusableButton } from '../widgets/FocusableButton';
import { digitsFor } from '../widgets/text';
import { useColourScheme } from '../widgets/use-media';
import { useSize } from '../widgets/use-size';
import { Wait } from '../widgets/Wait';
import './heat.css';
import { MARGIN_PIXELS, MarginBars, marginText, STATISTIC_NAMES, StatisticSelect } from './Margins';
import { farOffPixels, MARKS, paint, pixelText, RAMPS, type Rgb } from './paint';
import { useHeatGestures, type Point } from './use-heat-gestures';
import {
  around,
  boxViewport,
  sheetOf,
  viewportBox,
  wholeViewport,
  zoomed,
  type Sheet,
  type Span,
  type Viewport,
} from './viewport';

const MAX_HEIGHT = 280;
const ROW_PIXELS = 28;
/** For the axis, the legend and the caption. */
const BELOW_PIXELS = 96;
const MIN_OUTLINE_PIXELS = 7;

interface Props {
  source: HeatSource;
  shape: Shape;
  plane: Plane;
  /** The value that is drawn as neutral. */
  centre: number;
  /** Slices, whose borders can be shown. */
  borders?: Box[];
  /** A cell to outline. A new object zooms in on it. */
  focus?: Shape;
  /** Fills the available height. */
  fills?: boolean;
  /** The position, where other views share it. Without `view`, the whole plane is shown. */
  shared?: {
    view?: Viewport;
    onMove: (view: Viewport) => void;
    marked?: Box;
    onPick: (index: Shape) => void;
    onSelect: (cells: Selection) => void;
  };
  onCopy: (inView: Selection) => void;
}

/** Give it a key that changes with the plane's axes: its zoom is in their terms. */
export function HeatMap({
  source,
  shape,
  plane,
  centre,
  borders = [],
  focus,
  fills,
  shared,
  onCopy,
}: Props): ReactNode {
  const sheet = sheetOf(shape, plane);
  const [zoom, setZoom] = useState<{ view: Viewport; after?: Shape }>(() => ({ view: wholeViewport(sheet) }));
  const marked = shared?.marked ?? (focus && { start: focus, size: focus.map(() => 1) });
  const setView = shared?.onMove ?? ((view: Viewport): void => setZoom({ view, after: focus }));
  if (marked && focus !== zoom.after) setView(around(sheet, boxViewport(sheet, marked)));
  const { rows, columns } = shared?.view ?? zoom.view;
  const view = useMemo(
    () => ({ rows: { start: rows.start, size: rows.size }, columns: { start: columns.start, size: columns.size } }),
    [rows.start, rows.size, columns.start, columns.size],
  );
  const statistic = usePreferences(({ axisStatistic }) => axisStatistic);
  const margin = sheet.rows > 1 && sheet.columns > 1 ? MARGIN_PIXELS : 0;
  const [showBorders, setShowBorders] = useState(true);
  const [element, setElement] = useState<HTMLElement | null>(null);
  const [canvas, setCanvas] = useState<HTMLCanvasElement | null>(null);
  const room = useSize(element);
  const maxHeight = fills ? Math.max(ROW_PIXELS, room.height - 2 - margin - BELOW_PIXELS) : MAX_HEIGHT;
  const frame = {
    left: 56,
    right: Math.max(120, room.width - 8 - margin),
    top: 2 + margin,
    bottom: 2 + margin + Math.min(maxHeight, sheet.rows * ROW_PIXELS * (fills ? 3 : 1)),
  };
  const [width, height] = [frame.right - frame.left, frame.bottom - frame.top];
  const box = viewportBox(sheet, view);
  const { rowAxis, columnAxis } = sheet;
  const answer = useAnswer('heat', [source, { box, rowAxis, columnAxis, width, height, centre }], {
    keep: true,
    enabled: frame.right > 120,
  });
  const picture = answer.data;
  const { pointer, anchor, handlers } = useHeatGestures(canvas, sheet, view, setView, (point) =>
    shared?.onPick(
      sheet.indexAt(
        rows.start + Math.floor(point.rows * rows.size),
        columns.start + Math.floor(point.columns * columns.size),
      ),
    ),
  );
  const ramp = RAMPS[useColourScheme()];

  useEffect(() => {
    const context = canvas?.getContext('2d');
    if (!context || !picture) return;
    Object.assign(context.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    context.scale(devicePixelRatio, devicePixelRatio);
    paint(context, {
      picture,
      covered: boxViewport({ rowAxis, columnAxis }, picture.box),
      view,
      centre,
      ramp,
      width,
      height,
    });
  }, [canvas, picture, view, centre, ramp, width, height, rowAxis, columnAxis]);

  // A cell's tick is at its middle.
  const x = scaleLinear(
    [view.columns.start - 0.5, view.columns.start + view.columns.size - 0.5],
    [frame.left, frame.right],
  );
  const y = scaleLinear([view.rows.start - 0.5, view.rows.start + view.rows.size - 0.5], [frame.top, frame.bottom]);
  const outline = (cells: Viewport, minPixels = 0): string => {
    const edges = (scale: typeof x, { start, size }: Span): number[] => {
      const [from, to] = [scale(start - 0.5), scale(start + size - 0.5)];
      const more = Math.max(0, minPixels - (to - from)) / 2;
      return [from - more, to + more];
    };
    const [[left, right], [top, bottom]] = [edges(x, cells.columns), edges(y, cells.rows)];
    return `M${left} ${top}H${right}V${bottom}H${left}z`;
  };
  const markedPart = marked && intersect(marked, box);
  const inView = showBorders && borders.length > 1 ? borders.flatMap((slice) => intersect(slice, box) ?? []) : [];
  const current =
    picture && sameShape(picture.box.start, box.start) && sameShape(picture.box.size, box.size) ? picture : undefined;
  const margins = margin > 0 ? current?.margins : undefined;
  const isWhole = view.rows.size === sheet.rows && view.columns.size === sheet.columns;
  const cellsIn = (part: Viewport): Selection => {
    const { start, size } = viewportBox(sheet, part);
    const last = start.map((at, axis) => at + size[axis] - 1);
    return selectionBetween(start, last, rowAxis === undefined ? [columnAxis] : [rowAxis, columnAxis]);
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    if (!event.ctrlKey && !event.metaKey) return handlers.onKeyDown?.(event);
    if (event.key === 'c') onCopy(cellsIn(view));
    else if (shared && event.key === 'a') shared.onSelect(cellsIn(wholeViewport(sheet)));
    else return;
    event.preventDefault();
  };

  return (
    <figure ref={setElement} className="chart heat">
      <canvas
        ref={setCanvas}
        role="img"
        aria-label="Heat map"
        aria-busy={answer.busy}
        tabIndex={0}
        style={{ left: frame.left, top: frame.top, width, height }}
        {...handlers}
        onKeyDown={onKeyDown}
      />
      <svg height={frame.bottom + 32} aria-hidden="true">
        <Axes
          frame={frame}
          grid={false}
          x={ticksOf(x, Math.max(2, width / 70), true)}
          y={rowAxis === undefined ? [] : ticksOf(y, Math.max(2, height / 40), true)}
          xLabel={`axis ${columnAxis}`}
          yLabel={rowAxis === undefined ? '' : `axis ${rowAxis}`}
        />
        <path className="borders" d={inView.map((slice) => outline(boxViewport(sheet, slice))).join('')} />
        {markedPart && <path className="marked" d={outline(boxViewport(sheet, markedPart), MIN_OUTLINE_PIXELS)} />}
        {margins?.rows && <MarginBars values={margins.rows[statistic]} frame={frame} of="rows" />}
        {margins?.columns && <MarginBars values={margins.columns[statistic]} frame={frame} of="columns" />}
        {anchor && pointer && (
          <rect
            className="brush"
            x={frame.left + Math.min(anchor.columns, pointer.columns) * width}
            y={frame.top + Math.min(anchor.rows, pointer.rows) * height}
            width={Math.abs(anchor.columns - pointer.columns) * width}
            height={Math.abs(anchor.rows - pointer.rows) * height}
          />
        )}
      </svg>
      <div className="row wrap legend">
        {picture && <Legend picture={picture} centre={centre} ramp={ramp} />}
        <span className="row push">
          {margin > 0 && <StatisticSelect label="Beside the map" />}
          {borders.length > 1 && (
            <label className="row">
              <input type="checkbox" checked={showBorders} onChange={(event) => setShowBorders(event.target.checked)} />
              slices
            </label>
          )}
          <button aria-label="Zoom in" onClick={() => setView(zoomed(sheet, view, 2))}>
            +
          </button>
          <FocusableButton aria-label="Zoom out" disabled={isWhole} onClick={() => setView(zoomed(sheet, view, 0.5))}>
            −
          </FocusableButton>
          <FocusableButton disabled={isWhole} onClick={() => setView(wholeViewport(sheet))}>
            All
          </FocusableButton>
        </span>
      </div>
      <figcaption data-unpictured>
        {current && (pointer ? describePixel(current, sheet, view, pointer) : describePicture(current, view))}
        {current && pointer && margins && ` ${describeChannels(current, statistic, pointer)}`}
        {!pointer && margins && !isWhole && ' The bars are of the cells in view.'}
      </figcaption>
      <SavePicture name="Heat map" />
      <Wait on={answer} doing="Drawing" />
    </figure>
  );
}

function Legend({ picture, centre, ramp }: { picture: HeatPicture; centre: number; ramp: Rgb[] }): ReactNode {
  const { reach, marks, values } = picture;
  const farOff = useMemo(() => farOffPixels(picture, centre), [picture, centre]);
  const furthest = farOff.reduce(
    (far, pixel) => (Math.abs(values[pixel] - centre) > Math.abs(far - centre) ? values[pixel] : far),
    centre,
  );
  const digits = Math.max(2, digitsFor(Math.abs(centre) + reach, reach) + 1);
  const present = marks.reduce((all, mark) => all | mark, 0);
  return (
    <>
      <Ramp low={figure(centre - reach, digits)} high={figure(centre + reach, digits)} stops={ramp} />
      {farOff.length > 0 && (
        <LegendItem className="far-off">far off the scale, to {figure(furthest, digits + 1)}</LegendItem>
      )}
      <MarkLegend marks={MARKS.filter(({ bit }) => present & bit)} />
    </>
  );
}

function describePicture({ width, height }: HeatPicture, { rows, columns }: Viewport): string {
  const cells = Math.ceil(rows.size / height) * Math.ceil(columns.size / width);
  return `${cells > 1 ? `A pixel shows the most extreme of up to ${counted(cells, 'cell')}. ` : ''}Drag to zoom, Shift-drag to pan.`;
}

function describePixel(picture: HeatPicture, sheet: Sheet, view: Viewport, pointer: Point): string {
  const [row, column] = [Math.floor(pointer.rows * picture.height), Math.floor(pointer.columns * picture.width)];
  const cornerAt = (down: number, across: number): Shape =>
    sheet.indexAt(
      view.rows.start + Math.ceil((down * view.rows.size) / picture.height),
      view.columns.start + Math.ceil((across * view.columns.size) / picture.width),
    );
  const [from, to] = [cornerAt(row, column), cornerAt(row + 1, column + 1)];
  const place = from.map((at, axis) => (to[axis] - at > 1 ? `${at}:${to[axis]}` : at)).join(', ');
  return `[${place}] ${place.includes(':') ? 'at its most extreme: ' : ': '}${pixelText(picture, row * picture.width + column, 7)}`;
}

function describeChannels({ margins, width, height }: HeatPicture, statistic: AxisStatistic, pointer: Point): string {
  const row = margins?.rows && marginText(margins.rows[statistic], Math.floor(pointer.rows * height));
  const column = margins?.columns && marginText(margins.columns[statistic], Math.floor(pointer.columns * width));
  return `· ${STATISTIC_NAMES[statistic]} of the row ${row ?? '–'}, column ${column ?? '–'}`;
}
