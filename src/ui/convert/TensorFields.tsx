import type { ReactNode } from 'react';
import type { ConvertMenu } from '../../client/saving';
import { byteSize, counted, grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { PartnerPicker } from '../adapter/PartnerPicker';
import { useSession } from '../session/session';
import { useView } from '../session/view';
import { AverageFields } from './AverageFields';
import { Check, Line, Select, Suggesting, Text } from './fields';
import type { FormProps } from './form';
import { ModelPicker } from './ModelPicker';
import { RenameFields } from './RenameFields';
import { RepairFields } from './RepairFields';

/** Which tensors go out, and what is done to them. */
export function TensorFields({
  menu: { casts, presets, quantized, parts, mergesInto, runSteps },
  isModel,
  optimizerBytes,
  ...props
}: FormProps & { menu: ConvertMenu; isModel: boolean; optimizerBytes: number | undefined }): ReactNode {
  // The table shows the adapter's tensors then, and the base's are written.
  const isOtherTable = useSession(({ overview }) => overview?.checkpoint?.isAdapter) && mergesInto !== undefined;
  const selected = useView((view) => (isOtherTable ? 0 : view.selection.length));
  const filtering = useView(({ query: { filter } }) => filter.text !== '' || filter.dtype !== '');
  return (
    <>
      <hr />
      <Line title="Tensors">
        <Select
          {...props}
          form={{ among: 'all', ...props.form }}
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
      {parts.length > 0 && (
        <Line title="Root">
          <Suggesting
            {...props}
            field="root"
            label="Root"
            className="mono"
            placeholder={`one part only, such as ${visible(parts[0])}`}
            suggestions={parts}
          />
        </Line>
      )}
      {isModel && (
        <Line title="Config">
          <Check {...props} field="like">
            Take the config and the tokenizer from another model
          </Check>
          {props.form.like === true && <ModelPicker purpose="like" label="Model to take the config from" />}
        </Line>
      )}
      <RepairFields {...props} />
      <AverageFields {...props} runSteps={runSteps} />
      <Line title="Merge">
        <PartnerPicker />
      </Line>
      <Line title="Port">
        <Check {...props} field="portToPytorch">
          Port TensorFlow to PyTorch <span className="muted">(names and axes)</span>
        </Check>
      </Line>
      <Line title="Rename">
        <RenameFields {...props} />
        <Check {...props} field="tidyNames">
          Tidy names first <span className="muted">(TensorFlow object paths; module., arg: and aux:)</span>
        </Check>
      </Line>
      <Line title="Floats">
        <Select
          {...props}
          field="cast"
          label="Cast floats"
          options={[['', 'Keep their types'], ...casts.map((dtype): [string, string] => [dtype, `Cast to ${dtype}`])]}
        />
        {props.form.cast && (
          <Text {...props} field="castExcept" label="Cast: except" className="mono" placeholder="except: norm, bias" />
        )}
        {quantized > 0 && (
          <Check {...props} field="dequantize">
            Dequantize <span className="muted">({counted(quantized, 'weight')})</span>
          </Check>
        )}
      </Line>
      <Line title="Permute">
        <Text
          {...props}
          field="permute"
          label="Permute: axes"
          className="mono"
          placeholder="axes for each rank: 1,0; 3,2,0,1"
        />
        <Text
          {...props}
          field="permuteNames"
          label="Permute: pattern"
          className="mono"
          placeholder="for names that match"
        />
        <span className="row wrap presets">
          {presets.map(({ label, axes, pattern }) => (
            <button key={label} className="link" onClick={() => props.change({ permute: axes, permuteNames: pattern })}>
              {label}
            </button>
          ))}
        </span>
      </Line>
    </>
  );
}
