import type { ReactNode } from 'react';
import { Check, Line } from './fields';
import type { FormProps } from './form';
import { ModelPicker } from './ModelPicker';

/** The fixes that the findings offer. */
export function RepairFields({ repair, fill, ...props }: FormProps & { repair: boolean; fill: boolean }): ReactNode {
  if (!repair && !fill) return null;
  return (
    <Line title="Repair">
      {repair && (
        <Check {...props} field="repair">
          Repair <span className="muted">(unwrap names, and untie a head that has its own values)</span>
        </Check>
      )}
      {fill && (
        <Check {...props} field="fill">
          Fill missing tensors from another model
        </Check>
      )}
      {props.form.fill === true && <ModelPicker purpose="fill" />}
    </Line>
  );
}
