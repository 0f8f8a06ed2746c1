import type { ReactNode, SelectHTMLAttributes } from 'react';
import { visible } from '../../core/text/visible';

interface Props<Value> extends Omit<SelectHTMLAttributes<HTMLSelectElement>, 'value' | 'onChange'> {
  /** A value with its text, or a string that is both. */
  options: readonly ((Value & string) | readonly [value: Value, text: string])[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A `select` whose values keep their type. */
export function Dropdown<Value extends string | number>({ options, onChange, ...select }: Props<Value>): ReactNode {
  const pairs = options.map((option) => (typeof option === 'string' ? ([option, option] as const) : option));
  return (
    <select {...select} onChange={({ target }) => onChange(pairs[target.selectedIndex][0])}>
      {pairs.map(([value, text]) => (
        <option key={value} value={value}>
          {visible(text)}
        </option>
      ))}
    </select>
  );
}
