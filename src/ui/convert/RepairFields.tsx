import type { ReactNode } from 'react';
import { Check, Line } from './fields';
import type { FormProps } from './form';
import { ModelPicker } from './ModelPicker';

/** The fixes that the findings offer. */
export function RepairFields(props: FormProps): ReactNode {
  return (
    <Line title="Repair">
      <Check {...props} field="repair">
        Repair <span className="muted">(unwrap names, and untie a head that has its own values)</span>
      </Check>
      <Check {...props} field="fill">
        Fill missing tensors from another model
      </Check>
      {props.form.fill === true && <ModelPicker purpose="fill" label="Model to fill from" />}
    </Line>
  );
}
