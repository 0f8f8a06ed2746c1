import type { ReactNode } from 'react';
import type { ConvertMenu } from '../../client/saving';
import { visible } from '../../core/text/visible';
import { listOf, textOf, type FormProps } from './form';

type Props = FormProps & { field: string; label: string };

/** The source's keys, ticked where they are kept. The field lists those to drop, or else those to keep. */
export function KeptKeys({ form, change, field, label, keys }: Props & { keys: ConvertMenu['metadata'] }): ReactNode {
  const named = listOf(form, field);
  const namesKept = field === 'keepMetadata';
  const toggle = (key: string, kept: boolean): void =>
    change({ [field]: kept === namesKept ? [...named, key] : named.filter((other) => other !== key) });
  return (
    keys.length > 0 && (
      <div className="kept-keys" role="group" aria-label={label}>
        {keys.map(({ key, preview }) => (
          <label key={key} className="check">
            <input
              type="checkbox"
              aria-label={`Keep ${visible(key)}`}
              checked={named.includes(key) === namesKept}
              onChange={(event) => toggle(key, event.target.checked)}
            />
            <span className="clip">
              {visible(key)} <span className="muted">{visible(preview)}</span>
            </span>
          </label>
        ))}
      </div>
    )
  );
}

export function Pairs({ form, change, field, label }: Props): ReactNode {
  const lines = listOf(form, field);
  return (
    <textarea
      aria-label={label}
      className="mono"
      placeholder="to set: key=value, one a line"
      spellCheck={false}
      rows={Math.min(Math.max(lines.length, 1), 5)}
      value={lines.join('\n')}
      onChange={(event) => change({ [field]: event.target.value === '' ? [] : event.target.value.split('\n') })}
    />
  );
}

export function Document({ form, change, field, label, placeholder }: Props & { placeholder?: string }): ReactNode {
  const text = textOf(form, field);
  return (
    <textarea
      aria-label={label}
      className="mono"
      placeholder={placeholder}
      spellCheck={false}
      rows={text === '' ? 1 : 5}
      value={text}
      onChange={(event) => change({ [field]: event.target.value })}
    />
  );
}
