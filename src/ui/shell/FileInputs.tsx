import type { ReactNode } from 'react';
import { chosenFiles } from '../../client/dropped-files';
import type { DroppedFile } from '../../client/types';
import { receiveFirst, receiveSecond } from '../drops/receiving';
import { FileInput } from '../widgets/FileButton';

const INPUTS = ['open-files', 'open-folder', 'compare-files', 'compare-folder'] as const;

/** Opens the browser's file picker. */
export function pick(id: (typeof INPUTS)[number]): void {
  document.getElementById(id)?.click();
}

function receive(id: string, files: File[]): Promise<void> {
  const list = async (): Promise<DroppedFile[]> => chosenFiles(files);
  return id.startsWith('compare') ? receiveSecond(list) : receiveFirst(list);
}

export function FileInputs(): ReactNode {
  return INPUTS.map((id) => (
    <FileInput
      key={id}
      id={id}
      testId={id}
      takes={id.endsWith('folder') ? 'folder' : 'files'}
      onFiles={(files) => void receive(id, files)}
    />
  ));
}
