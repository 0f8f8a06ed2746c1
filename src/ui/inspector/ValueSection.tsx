import { useState, type ReactNode, type SubmitEvent } from 'react';
import { create } from 'zustand';
import type { Spread, TensorDetail } from '../../client/types';
import { volume, type Shape } from '../../core/model/box';
import { isNumeric } from '../../core/model/dtype';
import { toProblem } from '../../core/model/problem';
import { parseIndex } from '../../core/text/typed';
import { HeatMap } from '../heat/HeatMap';
import { useView } from '../session/view';
import { Choice } from '../widgets/Choice';
import { Section } from '../widgets/Section';
import { useKeptInView } from '../widgets/use-kept-in-view';
import { CellHunt } from './CellHunt';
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

/** It is kept from one tensor to the next. */
const useMode = create<{ mode: 'Numbers' | 'Heat map' }>(() => ({ mode: 'Numbers' }));

export function ValueSection({
  id,
  tensor,
  spread,
}: {
  id: number;
  tensor: TensorDetail;
  spread: Spread | undefined;
}): ReactNode {
  const { shape } = tensor;
  const { mode } = useMode();
  const hunt = useView((view) => (view.hunt?.tensor === id ? view.hunt : undefined));
  const sought = tensor.findings.find(({ kind }) => kind === hunt?.kind);
  const [end, setEnd] = useState<HTMLElement | null>(null);
  const [found, setFound] = useState<Shape>();
  useKeptInView(end, found);
  const canMap = isNumeric(tensor.dtype) && volume(shape) > 1;
  const [plane, setPlane] = useState(() => firstPlane(shape));
  const [focus, setFocus] = useState<Shape>();
  const [typed, setTyped] = useState('');
  const [refusal, setRefusal] = useState<string>();

  /** What the heat map zooms in on. A cell that is marked among the numbers is not. */
  const [extreme, setExtreme] = useState<Shape>();

  const moveTo = (index: Shape): void => {
    setPlane({ ...plane, at: index });
    setFocus(index);
  };
  const mark = (index: Shape): void => {
    useMode.setState({ mode: 'Numbers' });
    setExtreme(undefined);
    moveTo(index);
  };
  const onExtreme = (index: Shape): void => {
    moveTo([...index]);
    setExtreme([...index]);
  };
  const onFound = (index: Shape): void => {
    mark(index);
    setFound([...index]);
  };
  const goTo = (event: SubmitEvent): void => {
    event.preventDefault();
    try {
      mark(parseIndex(typed, shape));
      setRefusal(undefined);
    } catch (thrown) {
      setRefusal(toProblem(thrown, 'The index').message);
    }
  };
  const controls = volume(shape) > 1 && (
    <form className="row" onSubmit={goTo}>
      {refusal && (
        <span className="bad" role="alert">
          {refusal}
        </span>
      )}
      <input
        type="text"
        size={12}
        aria-label="Go to index"
        placeholder={`Go to ${shape
          .map((_, axis) => 'ijklmn'[axis] ?? '…')
          .slice(0, 7)
          .join(', ')}`}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      {canMap && (
        <Choice
          label="Show the values as"
          options={['Numbers', 'Heat map']}
          value={mode}
          onChange={(chosen) => useMode.setState({ mode: chosen })}
        />
      )}
    </form>
  );
  return (
    <>
      <Section title="Values" controls={controls}>
        <PlanePicker shape={shape} plane={plane} onChange={setPlane} />
        {canMap && spread && <ExtremeButtons source={{ tensor: id }} labels={EXTREMES} onFound={onExtreme} />}
        {sought?.cells && (
          <CellHunt
            key={sought.kind}
            id={id}
            kind={sought.kind}
            cells={sought.cells}
            focus={focus}
            onFound={onFound}
            onClose={() => useView.setState({ hunt: undefined })}
          />
        )}
        {canMap && mode === 'Heat map' ? (
          <HeatMap
            key={`${plane.rowAxis} ${plane.columnAxis}`}
            source={{ tensor: id }}
            shape={shape}
            plane={plane}
            centre={centreOf(spread)}
            borders={tensor.extents}
            focus={extreme}
          />
        ) : (
          <ValueGrid id={id} tensor={tensor} plane={plane} focus={focus} onFocus={setFocus} />
        )}
        <div ref={setEnd} />
      </Section>
      {canMap && shape.filter((length) => length > 1).length > 1 && (
        <MatrixSection id={id} shape={shape} plane={plane} onPick={onFound} />
      )}
    </>
  );
}
