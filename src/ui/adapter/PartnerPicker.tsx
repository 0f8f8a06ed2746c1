import { useRef, type ChangeEvent, type ReactNode } from 'react';
import { chosenFiles } from '../../client/dropped-files';
import { visible } from '../../core/text/visible';
import { useJob } from '../session/jobs';
import { useAnswer } from '../session/use-answer';
import { useView } from '../session/view';
import './adapter.css';
import { choosePartner } from './partner';

function onFiles({ currentTarget: input }: ChangeEvent<HTMLInputElement>): void {
  const files = chosenFiles(input.files ?? []);
  input.value = '';
  if (files.length > 0) void choosePartner(files);
}

/** Chooses among the drop's checkpoints, or takes another folder. */
export function PartnerPicker(): ReactNode {
  const { serial, failure } = useView((view) => view.partner);
  const opening = useJob('partner') !== undefined;
  const menu = useAnswer('partnerMenu', [], { keep: true, version: serial }).data;
  const input = useRef<HTMLInputElement>(null);
  if (!menu) return null;
  const { role, choices, chosen } = menu;
  return (
    <>
      <span className="row partner">
        <select
          aria-label={role === 'base' ? 'Base model' : 'Adapter to merge'}
          disabled={opening}
          value={chosen ? (chosen.choice ?? 'other') : ''}
          onChange={({ target: { value } }) => void choosePartner(value === '' ? null : Number(value))}
        >
          <option value="">{opening ? 'Opening…' : role === 'base' ? 'No base' : 'No adapter'}</option>
          {chosen && chosen.choice === undefined && <option value="other">{visible(chosen.title)}</option>}
          {choices.map(({ choice, title }) => (
            <option key={choice} value={choice}>
              {visible(title)}
            </option>
          ))}
        </select>
        <button disabled={opening} onClick={() => input.current?.click()}>
          Choose {role === 'base' ? 'the base' : 'a LoRA'}…
        </button>
        <input
          ref={input}
          data-testid="partner-folder"
          type="file"
          {...{ webkitdirectory: '' }}
          hidden
          onChange={onFiles}
        />
      </span>
      {failure && (
        <p className="note error" role="alert">
          {visible(failure)}
        </p>
      )}
    </>
  );
}
