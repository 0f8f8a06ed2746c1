import type { ReactNode } from 'react';
import type { CheckpointOverview } from '../../client/types';
import { FORMAT_NAMES } from '../../core/model/format-names';
import { useAnswer } from '../session/use-answer';
import { useView } from '../session/view';
import { Check, Line, Select, Text } from './fields';
import { TARGETS, taskOf, type Form, type FormProps } from './form';

const SUGGESTED_NAMES = 200;

/** The format, the name, and the options that only one format has. */
export function TargetFields({
  checkpoint,
  ...props
}: FormProps & { checkpoint: CheckpointOverview | undefined }): ReactNode {
  const { format } = props.form;
  const task = taskOf(props.form);
  const hasRecords = checkpoint?.records !== undefined;
  const hasTensors = Boolean(checkpoint?.tensors);
  const formats = (checkpoint ? TARGETS : (['recordio'] as const)).map((id): [Form['format'], string] => [
    id,
    FORMAT_NAMES[id],
  ]);
  return (
    <>
      <Line title="Format">
        <Select
          {...props}
          field="format"
          label="Format"
          testId="convert-format"
          options={[hasRecords && ['zip', 'Extract the records to a zip'], ...formats]}
        />
      </Line>
      {format === 'recordio' && checkpoint && (
        <Line title="Content">
          <Select
            {...props}
            field="content"
            label="Content"
            options={[
              hasRecords && ['copy', 'The records, with a fresh .idx'],
              hasRecords && ['index', 'Only an .idx for this file'],
              (hasTensors || !hasRecords) && ['tensors', 'A safetensors record for each tensor'],
              hasTensors && ['sagemaker', 'SageMaker protobuf, from a matrix'],
            ]}
          />
        </Line>
      )}
      <Line title="Name">
        <Text {...props} field="stem" label="Name" />
      </Line>
      {(task === 'copy' || task === 'extract') && (
        <Line title="Records">
          <Text {...props} field="records" label="Records" placeholder="All, or numbers such as 0-99, 250" />
        </Line>
      )}
      {task === 'sagemaker' && <SageMakerFields {...props} />}
      {format === 'safetensors' && (
        <Line title="Shards">
          <span className="row">
            <Text
              {...props}
              field="shardMegabytes"
              label="Shard size in MB"
              type="number"
              min={0}
              step="any"
              placeholder="No limit"
            />{' '}
            MB a file
          </span>
        </Line>
      )}
      {format === 'numpy' && (
        <Line title="Archive">
          <Check {...props} field="bareArray">
            Write one tensor as .npy, not .npz
          </Check>
        </Line>
      )}
      {format === 'tf-v1' && (
        <Line title="Reshard">
          <span className="row reshard">
            <Text {...props} field="slices" label="Slices" type="number" min={1} /> slices on axis
            <Text {...props} field="axis" label="Axis" type="number" min={0} /> in
            <Text {...props} field="files" label="Files" type="number" min={1} /> files
          </span>
        </Line>
      )}
    </>
  );
}

function SageMakerFields(props: FormProps): ReactNode {
  const query = useView((view) => view.query);
  const rows = useAnswer('tablePage', [{ ...query, tree: false }, 0, SUGGESTED_NAMES]).data?.rows ?? [];
  return (
    <>
      <datalist id="tensor-names">
        {rows.map(({ path }) => (
          <option key={path} value={path} />
        ))}
      </datalist>
      <Line title="Matrix">
        <Text
          {...props}
          field="matrix"
          label="Matrix"
          list="tensor-names"
          placeholder="A tensor with a row for each record"
        />
      </Line>
      <Line title="Labels">
        <Text {...props} field="labels" label="Labels" list="tensor-names" placeholder="A vector as long, or none" />
      </Line>
    </>
  );
}
