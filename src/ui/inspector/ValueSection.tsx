import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import type { Spread, TensorDetail } from '../../client/types';
import { sameShape, shapeText, volume, type Shape } from '../../core/model/box';
import { isNumeric } from '../../core/model/dtype';
import { boundsOf, selectionBetween, type Selection } from '../../core/model/selection';
import { visible } from '../../core/text/visible';
import { HeatMap } from '../heat/HeatMap';
import { usePreferences, type ValueMode } from '../session/preferences';
import { useSession } from '../session/session';
import { ask } from '../session/use-answer';
import { useView } from '../session/view';
import { useExporter } from '../values/exporting';
import { SelectionBar } from '../values/SelectionBar';
import { imageLayouts, kernelLayouts } from '../values/tile-layout';
import { TileSheet } from '../values/TileSheet';
import { useFullPage } from '../values/use-full-page';
import { reindexed, usePosition } from '../values/use-position';
import '../values/values.css';
import { NotationSelect, ValueFields } from '../values/ValueTools';
import { Choice } from '../widgets/Choice';
import { Icon } from '../widgets/Icon';
import { Section } from '../widgets/Section';
import { useStayInView } from '../widgets/use-stay-in-view';
import { CellSearch } from './CellSearch';
import { ExtremeButtons } from './ExtremeButtons';
import { MatrixSection } from './MatrixSection';
import { firstPlane, PlanePicker } from './PlanePicker';
import { ValueGrid } from './ValueGrid';

/** Zero, unless nearly all values lie well to one side of it: 1±0.001 would be a single colour. */
function centreOf(spread: Spread | undefined): number {
  const [low = 0, , median = 0, , high = 0] = spread?.quantiles ?? [];
  return Math.min(Math.abs(low), Math.abs(high)) > high - low ? median : 0;
}

const EXTREMES = { least: 'the least value', greatest: 'the greatest value' };

interface Props {
  id: number;
  tensor: TensorDetail;
  spread: Spread | undefined;
}

export function ValueSection({ id, tensor, spread }: Props): ReactNode {
  const position = usePosition(tensor.name, tensor.shape);
  const { shape, plane, focus, selection } = position;
  const isReshaped = !sameShape(shape, tensor.shape);
  const view = isReshaped ? { tensor: id, shape } : { tensor: id };
  const exporter = useExporter();
  const [element, setElement] = useState<HTMLElement | null>(null);
  const [full, setFull] = useFullPage(tensor.name, element);
  const title = useSession(({ overview }) => overview?.checkpoint?.title ?? '');
  const cellSearch = useView((state) => (state.cellSearch?.tensor === id ? state.cellSearch : undefined));
  const sought = tensor.findings.find(({ kind }) => kind === cellSearch?.kind);
  const [stage, setStage] = useState<HTMLElement | null>(null);
  // On a return, what was selected or reshaped comes back into view.
  const [found, setFound] = useState(selection || isReshaped ? {} : undefined);
  useStayInView(stage, found);

  const canMap = isNumeric(tensor.dtype) && volume(shape) > 1;
  const storedOrder = isReshaped ? undefined : tensor.kernelOrder;
  const layouts = { Kernels: kernelLayouts(shape, storedOrder), Images: imageLayouts(shape) };
  const tiled = (['Kernels', 'Images'] as const).filter((kind) => layouts[kind].length > 0);
  const modes: ValueMode[] = canMap ? ['Numbers', 'Heat map', ...tiled] : ['Numbers'];
  const mode = usePreferences((chosen) => (modes.includes(chosen.valueMode) ? chosen.valueMode : 'Numbers'));

  const showNumber = (index: Shape): void => {
    usePreferences.setState({ valueMode: 'Numbers' });
    position.goTo(index);
    setFound({});
  };
  const showExtreme = (index: Shape): void => {
    position.goTo(index, true);
    setFound({});
  };
  const select: typeof position.select = (next) => {
    position.select(next);
    setFound({});
  };
  useWantedRow(id, tensor.shape, (row) => {
    if (isReshaped) position.reshape(tensor.shape);
    select(row);
  });
  const showOwnIndex = (index: Shape): void => showNumber(reindexed(index, tensor.shape, shape));
  /** Copies the selection. Without one, it first selects `instead`, or else the marked cell. */
  const copy = (instead = focus && selectionBetween(focus, focus, [])): void => {
    const copied = selection ?? instead;
    if (!copied) return;
    if (!selection) position.mark(focus ?? boundsOf(copied).start, copied);
    exporter.copy(copied, ask('selectionAsText', view, copied, 'tsv'));
  };

  const controls = (
    <>
      {mode === 'Numbers' && <NotationSelect dtype={tensor.dtype} />}
      {canMap && (
        <Choice
          label="Show the values as"
          options={modes}
          value={mode}
          onChange={(one) => usePreferences.setState({ valueMode: one })}
        />
      )}
      <button
        aria-label={full ? 'Leave the full page' : 'Full page'}
        title={full ? 'Leave the full page (Esc)' : 'Full page (F)'}
        aria-keyshortcuts="F"
        className="quiet"
        onClick={() => setFull(!full)}
      >
        <Icon name={full ? 'close' : 'expand'} />
      </button>
    </>
  );
  const axes = `${shapeText(shape)} ${plane.rowAxis} ${plane.columnAxis}`;
  const modal = { role: 'dialog', 'aria-modal': true, 'aria-label': 'Values, on the full page' };
  return (
    <>
      <div ref={setElement} className={full ? 'values full-page' : 'values'} {...(full && modal)}>
        {full && (
          <header className="row wrap">
            <h2>{visible(tensor.displayName ?? tensor.name)}</h2>
            <span className="muted">
              {tensor.type} {shapeText(tensor.shape)} · {visible(title)}
            </span>
          </header>
        )}
        <Section title="Values" controls={controls}>
          {volume(shape) > 1 && (
            <div className="row wrap">
              <ValueFields tensor={tensor} position={{ ...position, select }} onGoTo={showNumber} />
              {canMap && spread && (
                <ExtremeButtons key={shapeText(shape)} source={view} labels={EXTREMES} onFound={showExtreme} />
              )}
            </div>
          )}
          {(mode === 'Numbers' || mode === 'Heat map') && (
            <PlanePicker shape={shape} plane={plane} onChange={position.setPlane} />
          )}
          {sought?.cells && cellSearch && (
            <CellSearch
              key={sought.kind}
              id={id}
              request={cellSearch}
              cells={sought.cells}
              focus={focus && reindexed(focus, shape, tensor.shape)}
              onFound={showOwnIndex}
              onClose={() => useView.setState({ cellSearch: undefined })}
            />
          )}
          <div ref={setStage} className="value-stage">
            {mode === 'Numbers' && (
              <ValueGrid
                key={axes}
                view={view}
                tensor={tensor}
                position={position}
                fills={full}
                onCopy={() => copy()}
              />
            )}
            {mode === 'Heat map' && (
              <HeatMap
                key={axes}
                source={view}
                shape={shape}
                plane={plane}
                centre={centreOf(spread)}
                borders={isReshaped ? [] : tensor.extents}
                fills={full}
                shared={{
                  view: position.mapView,
                  onMove: position.mapMoved,
                  marked: selection ? boundsOf(selection) : focus && { start: focus, size: focus.map(() => 1) },
                  onPick: position.mark,
                  onSelect: (cells) => position.mark(boundsOf(cells).start, cells),
                }}
                onCopy={(inView) => copy(focus ? undefined : inView)}
              />
            )}
            {(mode === 'Kernels' || mode === 'Images') && (
              <TileSheet
                key={`${mode} ${shapeText(shape)}`}
                name={tensor.name}
                view={view}
                dtype={tensor.dtype}
                kind={mode}
                layouts={layouts[mode]}
                isGuess={mode === 'Images' || layouts[mode][0] !== storedOrder}
                position={position}
                onCopy={copy}
              />
            )}
            {selection && (
              <SelectionBar
                view={view}
                tensor={tensor}
                selection={selection}
                exporter={exporter}
                onClear={() => position.select(undefined)}
              />
            )}
          </div>
        </Section>
      </div>
      {canMap && tensor.shape.filter((length) => length > 1).length > 1 && (
        <MatrixSection
          id={id}
          shape={tensor.shape}
          plane={isReshaped ? firstPlane(tensor.shape) : plane}
          onPick={showOwnIndex}
        />
      )}
    </>
  );
}

/** Selects, once, the row of this tensor that another view has asked for. */
function useWantedRow(id: number, shape: Shape, select: (selection: Selection) => void): void {
  const row = useView((view) => (view.row?.tensor === id ? view.row : undefined));
  const show = useEffectEvent((axis: number, index: number) =>
    select(
      shape.map((count, own) =>
        own === axis ? { start: index, count: 1, step: 1, dropped: true } : { start: 0, count, step: 1 },
      ),
    ),
  );
  useEffect(() => {
    if (!row) return;
    show(row.axis, row.index);
    useView.setState({ row: undefined });
  }, [row]);
}
