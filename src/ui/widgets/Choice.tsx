import type { ReactNode } from 'react';
import { ToggleButton, ToggleButtonGroup } from 'react-aria-components';

interface Props<Option extends string> {
  label: string;
  options: readonly Option[];
  value: Option;
  onChange: (value: Option) => void;
}

/** A few exclusive options, side by side. */
export function Choice<Option extends string>({ label, options, value, onChange }: Props<Option>): ReactNode {
  return (
    <ToggleButtonGroup
      className="choice"
      aria-label={label}
      disallowEmptySelection
      selectedKeys={[value]}
      onSelectionChange={(keys) => onChange(options.find((option) => keys.has(option)) ?? value)}
    >
      {options.map((option) => (
        <ToggleButton key={option} id={option}>
          {option}
        </ToggleButton>
      ))}
    </ToggleButtonGroup>
  );
}
