import { useRef, type ComponentProps, type ReactNode } from 'react';
import { FocusableButton } from './FocusableButton';

interface InputProps {
  testId: string;
  takes: 'file' | 'files' | 'folder';
  onFiles: (files: File[]) => void;
}

/** Hidden. A click on it opens the browser's file picker. */
export function FileInput({ testId, takes, onFiles, ...input }: InputProps & ComponentProps<'input'>): ReactNode {
  return (
    <input
      {...input}
      {...(takes === 'folder' ? { webkitdirectory: '' } : { multiple: takes === 'files' })}
      type="file"
      hidden
      data-testid={testId}
      onChange={({ currentTarget }) => {
        const files = [...(currentTarget.files ?? [])];
        // Otherwise choosing the same files again would fire no event.
        currentTarget.value = '';
        if (files.length > 0) onFiles(files);
      }}
    />
  );
}

export function FileButton({ testId, takes, onFiles, ...button }: InputProps & ComponentProps<'button'>): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <FocusableButton {...button} onClick={() => input.current?.click()} />
      <FileInput ref={input} testId={testId} takes={takes} onFiles={onFiles} />
    </>
  );
}
