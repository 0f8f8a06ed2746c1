import type { ReactNode } from 'react';
import type { ConvertMenu } from '../../client/saving';
import { byteSize, counted, grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import { useSession } from '../session/session';
import { useView } from '../session/view';
import { Check, Line, Select, Suggesting, Text } from './fields';
import type { Chosen, FormProps } from './form';
import { ModelPicker } from './ModelPicker';
import { RenameFields } from './RenameFields';

/** Which tensors go out, and what is done to them. */
export function TensorFields({
  menu: { casts, presets, quantized, parts, mergesInto, runSteps, applicable },
  chosen: {
    target,
    output: { isModel },
  },
  optimizerBytes,
  ...props
}: FormProps & { menu: ConvertMenu; chosen: Chosen; optimizerBytes: number | undefined }): ReactNode {
  // The table shows the adapter's tensors then, and the base's are written.
  const isOtherTable = useSession(({ overview }) => overview?.checkpoint?.isAdapter) && mergesInto !== undefined;
  const selected = useView((view) => (isOtherTable ? 0 : view.selection.length));
  const filtering = useView(({ query: { filter } }) => filter.text !== '' || filter.dtype !== '');
  const { form } = props;
  /** What is set stays on screen, so that it can be taken back. */
  const shows = (applies: boolean, ...fields: string[]): boolean => applies || fields.some((field) => form[field]);
  // The findings are about the whole source and its own config, so they say nothing of a part or of another config.
  const isUnjudged = Boolean(form.root) || (isModel && (form.like === true || !applicable.hasConfig));
  // A model for llama.cpp has its own list of types.
  const isMapped = isModel && target.id === 'gguf';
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
        {shows(applicable.dropOptimizer, 'dropOptimizer') && (
          <Check {...props} field="dropOptimizer">
            Drop optimizer state{' '}
            {optimizerBytes !== undefined && (
              <span className="muted">({optimizerBytes > 0 ? `saves ${byteSize(optimizerBytes)}` : 'none found'})</span>
            )}
          </Check>
        )}
        <Check {...props} field="sorted">
          Use the table's order, not the source's
        </Check>
      </Line>
      {shows(quantized > 0 || (applicable.floats && !isMapped), 'cast') && (
        <Line title="Floats">
          <Select
            {...props}
            field="cast"
            label="Cast floats"
            options={[['', 'Keep their types'], ...casts.map((dtype): [string, string] => [dtype, `Cast to ${dtype}`])]}
          />
          {form.cast && (
            <Text
              {...props}
              field="castExcept"
              label="Cast: except"
              className="mono"
              placeholder="except: norm, bias"
            />
          )}
          {quantized > 0 && (
            <Check {...props} field="dequantize">
              Dequantize <span className="muted">({counted(quantized, 'weight')})</span>
            </Check>
          )}
        </Line>
      )}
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
          {form.like === true && <ModelPicker purpose="like" />}
        </Line>
      )}
      <RepairFields
        {...props}
        repair={shows(applicable.repair || isUnjudged, 'repair')}
        fill={shows(applicable.fill || isUnjudged, 'fill')}
      />
      {shows(applicable.floats, 'average') && <AverageFields {...props} runSteps={runSteps} />}
      {applicable.merge && (
        <Line title="Merge">
          <ModelPicker purpose="partner" />
        </Line>
      )}
      {shows(applicable.portToPytorch, 'portToPytorch') && (
        <Line title="Port">
          <Check {...props} field="portToPytorch">
            Port TensorFlow to PyTorch <span className="muted">(names and axes)</span>
          </Check>
        </Line>
      )}
      <Line title="Rename">
        <RenameFields {...props} />
        {shows(applicable.tidyNames, 'tidyNames') && (
          <Check {...props} field="tidyNames">
            Tidy names first <span className="muted">(TensorFlow object paths; module., arg: and aux:)</span>
          </Check>
        )}
      </Line>
      {shows(applicable.permute, 'permute', 'permuteNames') && (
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
            {presets
              .filter(({ id }) =>
                id === 'tensorflow-to-pytorch' ? applicable.portToPytorch : applicable.merge && !isModel,
              )
              .map(({ label, axes, pattern }) => (
                <button
                  key={label}
                  className="link"
                  onClick={() => props.change({ permute: axes, permuteNames: pattern })}
                >
                  {label}
                </button>
              ))}
          </span>
        </Line>
      )}
    </>
  );
}

function AverageFields({ runSteps, ...props }: FormProps & { runSteps: number }): ReactNode {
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

/** The fixes that the findings offer. */
function RepairFields({ repair, fill, ...props }: FormProps & { repair: boolean; fill: boolean }): ReactNode {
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
