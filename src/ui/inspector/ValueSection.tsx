import { useState, type ReactNode, type SubmitEvent } from 'react';
import { create } from 'zustand';
import type { Spread, TensorDetail } from '../../client/types';
import { shapeText, volume, type Shape } from '../../core/model/box';
import { isNumeric } from '../../core/model/dtype';
import { HeatMap } from '../heat/HeatMap';
import { useView } from '../session/view';
import { Choice } from '../widgets/Choice';
import { Section } from '../widgets/Section';
import { useKeptInView } from '../widgets/use-kept-in-view';
import { CellHunt } from './CellHunt';
import { firstPlane, PlanePicker } from './PlanePicker';
import { ValueGrid } from './ValueGrid';

/** Reads "3, 17" or "[3, -1]" as an index, counting negative numbers from the end as NumPy does. */
function parseIndex(text: string, shape: Shape): Shape | undefined {
  const numbers = (text.match(/-?\d+/g) ?? []).map(Number);
  const index = shape.map((length, axis) => (numbers[axis] < 0 ? length + numbers[axis] : (numbers.at(axis) ?? 0)));
  const fits = numbers.length > 0 && numbers.length <= shape.length;
  return fits && index.every((at, axis) => at >= 0 && at < shape[axis]) ? index : undefined;
}

/** Zero, unless nearly all values lie well to one side of it: 1±0.001 would be a single colour. */
function centreOf(spread: Spread | undefined): number {
  const [low = 0, , median = 0, , high = 0] = spread?.quantiles ?? [];
  return Math.min(Math.abs(low), Math.abs(high)) > high - low ? median : 0;
}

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
  const [outside, setOutside] = useState(false);

  const mark = (index: Shape): void => {
    useMode.setState({ mode: 'Numbers' });
    setPlane({ ...plane, at: index });
    setFocus(index);
  };
  const onFound = (index: Shape): void => {
    mark(index);
    setFound([...index]);
  };
  const goTo = (event: SubmitEvent): void => {
    event.preventDefault();
    const index = parseIndex(typed, shape);
    setOutside(!index);
    if (index) mark(index);
  };
  const controls = volume(shape) > 1 && (
    <form className="row" onSubmit={goTo}>
      {outside && (
        <span className="bad" role="alert">
          Not inside {shapeText(shape)}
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
    <Section title="Values" controls={controls}>
      <PlanePicker shape={shape} plane={plane} onChange={setPlane} />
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
        />
      ) : (
        <ValueGrid id={id} tensor={tensor} plane={plane} focus={focus} onFocus={setFocus} />
      )}
      <div ref={setEnd} />
    </Section>
  );
}
