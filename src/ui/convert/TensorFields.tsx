import type { ReactNode } from 'react';
import { byteSize, grouped } from '../../core/text/humanize';
import { useView } from '../session/view';
import { Check, Line, Select, Text } from './fields';
import type { FormProps } from './form';

/** Dense and convolution kernels. Embeddings have the same layout in both frameworks. */
const PERMUTE_PRESETS = {
  'TensorFlow to PyTorch': {
    permutePattern: '^(?!.*([Ee]mbed|depthwise)).*(kernel|weights)',
    permuteOrders: '1,0; 2,1,0; 3,2,0,1; 4,3,0,1,2',
  },
  'PyTorch to TensorFlow': {
    permutePattern: '^(?!.*([Ee]mbed|\\bw[tp]e\\b)).*weight$',
    permuteOrders: '1,0; 2,1,0; 2,3,1,0; 2,3,4,1,0',
  },
};

/** Which tensors go out, and what is done to them. */
export function TensorFields({
  optimizerBytes,
  ...props
}: FormProps & { optimizerBytes: number | undefined }): ReactNode {
  const selected = useView((view) => view.selection.length);
  const filtering = useView(({ query: { filter } }) => filter.text !== '' || filter.dtype !== '');
  return (
    <>
      <hr />
      <Line title="Tensors">
        <Select
          {...props}
          field="among"
          label="Tensors"
          options={[
            ['all', 'All'],
            filtering && ['filter', "Those that pass the table's filter"],
            selected > 0 && ['selection', `The ${grouped(selected)} selected in the table`],
          ]}
        />
        <Check {...props} field="dropOptimizer">
          Drop optimizer state{' '}
          {optimizerBytes !== undefined && (
            <span className="muted">({optimizerBytes > 0 ? `saves ${byteSize(optimizerBytes)}` : 'none found'})</span>
          )}
        </Check>
        <Check {...props} field="sorted">
          Use the table's order, not the source's
        </Check>
      </Line>
      <Line title="Rename">
        <span className="row">
          <Text
            {...props}
            field="renamePattern"
            label="Rename: pattern"
            className="mono"
            placeholder="regular expression"
          />
          →
          <Text
            {...props}
            field="renameReplacement"
            label="Rename: replacement"
            className="mono"
            placeholder="text, with $1"
          />
        </span>
        <Check {...props} field="tidyNames">
          Tidy names first <span className="muted">(TensorFlow object paths; module., arg: and aux:)</span>
        </Check>
      </Line>
      <Line title="Floats">
        <Select
          {...props}
          field="cast"
          label="Cast floats"
          options={[
            ['', 'Keep their types'],
            ['float64', 'Cast to float64'],
            ['float32', 'Cast to float32'],
            ['float16', 'Cast to float16'],
            ['bfloat16', 'Cast to bfloat16'],
          ]}
        />
      </Line>
      <Line title="Permute">
        <Text
          {...props}
          field="permuteOrders"
          label="Permute: axes"
          className="mono"
          placeholder="axes for each rank: 1,0; 3,2,0,1"
        />
        <Text
          {...props}
          field="permutePattern"
          label="Permute: pattern"
          className="mono"
          placeholder="for names that match"
        />
        <span className="row wrap presets">
          {Object.entries(PERMUTE_PRESETS).map(([name, preset]) => (
            <button key={name} className="link" onClick={() => props.change(preset)}>
              {name}
            </button>
          ))}
        </span>
      </Line>
    </>
  );
}
