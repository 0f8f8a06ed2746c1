import { useState, type ReactNode, type SubmitEvent } from 'react';
import type { TensorDetail } from '../../client/types';
import { shapeText, volume, type Shape } from '../../core/box';
import { Section } from '../widgets/Section';
import { firstPlane, PlanePicker } from './PlanePicker';
import { ValueGrid } from './ValueGrid';

/** Reads "3, 17" or "[3, -1]" as an index, counting negative numbers from the end as NumPy does. */
function parseIndex(text: string, shape: Shape): Shape | undefined {
  const numbers = (text.match(/-?\d+/g) ?? []).map(Number);
  const index = shape.map((length, axis) => (numbers[axis] < 0 ? length + numbers[axis] : (numbers.at(axis) ?? 0)));
  const fits = numbers.length > 0 && numbers.length <= shape.length;
  return fits && index.every((at, axis) => at >= 0 && at < shape[axis]) ? index : undefined;
}

export function ValueSection({ id, tensor }: { id: number; tensor: TensorDetail }): ReactNode {
  const { shape } = tensor;
  const [plane, setPlane] = useState(() => firstPlane(shape));
  const [focus, setFocus] = useState<Shape>();
  const [typed, setTyped] = useState('');
  const [outside, setOutside] = useState(false);

  const goTo = (event: SubmitEvent): void => {
    event.preventDefault();
    const index = parseIndex(typed, shape);
    setOutside(!index);
    if (!index) return;
    setPlane({ ...plane, at: index });
    setFocus(index);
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
        size={16}
        aria-label="Go to index"
        placeholder={`Go to ${shape
          .map((_, axis) => 'ijklmn'[axis] ?? '…')
          .slice(0, 7)
          .join(', ')}`}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
    </form>
  );
  return (
    <Section title="Values" controls={controls}>
      <PlanePicker shape={shape} plane={plane} onChange={setPlane} />
      <ValueGrid id={id} tensor={tensor} plane={plane} focus={focus} onFocus={setFocus} />
    </Section>
  );
}
