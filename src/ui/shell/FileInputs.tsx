import type { ChangeEvent, ReactNode } from 'react';
import { chosenFiles } from '../../client/dropped-files';
import type { DroppedFile } from '../../client/types';
import { receiveFirst, receiveSecond } from '../drops/receiving';

const INPUTS = ['open-files', 'open-folder', 'compare-files', 'compare-folder'] as const;

/** Opens the browser's file picker. */
export function pick(id: (typeof INPUTS)[number]): void {
  document.getElementById(id)?.click();
}

function onChange({ currentTarget: input }: ChangeEvent<HTMLInputElement>): void {
  const files = chosenFiles(input.files ?? []);
  // Otherwise choosing the same files again would fire no event.
  input.value = '';
  const list = async (): Promise<DroppedFile[]> => files;
  if (files.length > 0) void (input.id.startsWith('compare') ? receiveSecond(list) : receiveFirst(list));
}

export function FileInputs(): ReactNode {
  return INPUTS.map((id) => (
    <input
      key={id}
      id={id}
      data-testid={id}
      type="file"
      {...(id.endsWith('folder') ? { webkitdirectory: '' } : { multiple: true })}
      hidden
      onChange={onChange}
    />
  ));
}
