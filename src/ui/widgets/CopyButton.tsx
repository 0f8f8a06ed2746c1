import { useState, type ReactNode } from 'react';
import { visible } from '../../core/text/visible';
import { showFailure } from '../session/session';
import { Icon } from './Icon';

const CONFIRM_MS = 1200;

/** Whether the text was copied just now, and the way to copy it. */
export function useCopy(text: string): [copied: boolean, copy: () => void] {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRM_MS);
  };
  return [copied, () => void copy().catch(showFailure)];
}

export function CopyCommand({ command, disabled }: { command: string; disabled?: boolean }): ReactNode {
  const [copied, copy] = useCopy(command);
  return (
    <button
      title={`Run it where the files and folders that it names lie:\n${command}`}
      disabled={disabled}
      onClick={copy}
    >
      <Icon name={copied ? 'check' : 'copy'} />
      Copy as command
    </button>
  );
}

export function CopyButton({ text, label, tabIndex }: { text: string; label: string; tabIndex?: number }): ReactNode {
  const [copied, copy] = useCopy(visible(text));
  return (
    <button className="quiet copy" aria-label={label} title={label} tabIndex={tabIndex} onClick={copy}>
      <Icon name={copied ? 'check' : 'copy'} />
    </button>
  );
}
