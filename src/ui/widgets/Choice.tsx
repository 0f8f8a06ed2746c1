import type { ReactNode } from 'react';
import { moveFocus } from './arrow-keys';

interface Props<Option extends string> {
  label: string;
  options: readonly Option[];
  value: Option;
  onChange: (value: Option) => void;
}

/** A few exclusive options, side by side. */
export function Choice<Option extends string>({ label, options, value, onChange }: Props<Option>): ReactNode {
  return (
    <div className="choice" role="radiogroup" aria-label={label} onKeyDown={(event) => moveFocus(event)?.click()}>
      {options.map((option) => (
        <button
          key={option}
          type="button"
          role="radio"
          aria-checked={option === value}
          tabIndex={option === value ? 0 : -1}
          onClick={() => option !== value && onChange(option)}
        >
          {option}
        </button>
      ))}
    </div>
  );
}
