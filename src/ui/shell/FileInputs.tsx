import type { ChangeEvent, ReactNode } from 'react';
import { chosenFiles } from '../../client/dropped-files';
import { openFiles } from '../session/session';

type InputId = 'open-files' | 'open-folder';

/** Opens the browser's file picker. */
export function pick(id: InputId): void {
  document.getElementById(id)?.click();
}

function onChange({ currentTarget: input }: ChangeEvent<HTMLInputElement>): void {
  const files = chosenFiles(input.files ?? []);
  // Otherwise choosing the same files again would fire no event.
  input.value = '';
  if (files.length > 0) void openFiles(files);
}

export function FileInputs(): ReactNode {
  return (
    <>
      <input id="open-files" data-testid="open-files" type="file" multiple hidden onChange={onChange} />
      <input
        id="open-folder"
        data-testid="open-folder"
        type="file"
        {...{ webkitdirectory: '' }}
        hidden
        onChange={onChange}
      />
    </>
  );
}
