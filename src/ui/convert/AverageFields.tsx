import type { ReactNode } from 'react';
import { Line, Select, Text } from './fields';
import type { FormProps } from './form';
import { ModelPicker } from './ModelPicker';

export function AverageFields({ runSteps, ...props }: FormProps & { runSteps: number }): ReactNode {
  const { average } = props.form;
  return (
    <Line title="Average">
      <span className="row">
        <Select
          {...props}
          change={(change) => props.change({ averageLast: '2', ...props.form, ...change })}
          field="average"
          label="Average"
          options={[
            ['', 'No average'],
            runSteps > 1 && ['last', "The run's last steps"],
            ['chosen', 'With other checkpoints'],
          ]}
        />
        {average === 'last' && (
          <Text {...props} field="averageLast" label="Steps to average" inputMode="numeric" size={4} />
        )}
      </span>
      {average === 'chosen' && <ModelPicker purpose="average" />}
    </Line>
  );
}
