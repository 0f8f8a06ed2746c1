import { Fragment, type ReactNode } from 'react';
import type { ConvertMenu, Option } from '../../client/saving';
import { groupBy } from '../../core/collections';
import { useAnswer } from '../session/use-answer';
import { useView } from '../session/view';
import { Check, Line, Select, Suggesting, Text } from './fields';
import type { Chosen, FormProps } from './form';
import { Document, KeptKeys, Pairs } from './MetadataFields';

const SUGGESTED_NAMES = 200;
const TALL: Option['type'][] = ['keys', 'pairs', 'document'];

/** The format, the name, and the options that the format declares. */
export function TargetFields({
  menu,
  chosen: { target, output },
  form,
  change,
}: FormProps & { menu: ConvertMenu; chosen: Chosen }): ReactNode {
  const minima = Object.fromEntries(output.options.map(({ name, min }) => [name, min?.toString()]));
  const props = { change, form: { ...minima, name: output.defaultName, ...form, to: target.id, content: output.id } };
  const lines = groupBy(output.options, ({ line, label }) => line ?? label);
  return (
    <>
      <Line title="Format">
        <Select
          {...props}
          field="to"
          label="Format"
          testId="convert-format"
          options={menu.targets.map(({ id, label }) => [id, label])}
        />
      </Line>
      {target.outputs.length > 1 && (
        <Line title="Content">
          <Select
            {...props}
            field="content"
            label="Content"
            options={target.outputs.map(({ id, label }) => [id, label])}
          />
        </Line>
      )}
      <Line title="Name">
        <Text {...props} field="name" label="Name" />
        <Check {...props} field="checksums">
          Write SHA256SUMS too
        </Check>
      </Line>
      {[...lines].map(([title, options]) => (
        <Line key={title} title={title}>
          <span className={TALL.includes(options[0].type) ? 'stacked' : options.length > 1 ? 'row several' : 'row'}>
            {options.map((option) => (
              <Fragment key={option.name}>
                <OptionField {...props} menu={menu} option={option} /> {option.suffix}
              </Fragment>
            ))}
          </span>
        </Line>
      ))}
    </>
  );
}

function OptionField({ option, menu, ...props }: FormProps & { option: Option; menu: ConvertMenu }): ReactNode {
  const { name: field, label, type, help, placeholder, choices = [] } = option;
  const text = { ...props, field, label, placeholder, title: help };
  switch (type) {
    case 'switch':
      return (
        <Check {...props} field={field}>
          {label}
        </Check>
      );
    case 'choice':
      return <Select {...props} field={field} label={label} options={[['', placeholder ?? ''], ...choices]} />;
    case 'integer':
    case 'size':
      // A number input would hand over what it cannot read as if nothing were typed.
      return <Text {...text} className="number" inputMode="decimal" />;
    case 'document':
      return <Document {...text} />;
    case 'tensor':
      return <TensorName {...text} />;
    case 'keys':
      return <KeptKeys {...props} field={field} label={label} keys={menu.metadata} />;
    case 'pairs':
      return <Pairs {...props} field={field} label={label} />;
    default:
      return <Text {...text} />;
  }
}

function TensorName(props: Parameters<typeof Text>[0]): ReactNode {
  const query = useView((view) => view.query);
  const rows = useAnswer('tablePage', [{ ...query, tree: false }, 0, SUGGESTED_NAMES]).data?.rows ?? [];
  return <Suggesting {...props} suggestions={rows.flatMap(({ name }) => name ?? [])} />;
}
