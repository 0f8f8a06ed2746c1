import { useState, type ComponentProps, type ReactNode } from 'react';
import { visible } from '../../core/text/visible';
import { showFailure } from '../session/session';
import { Icon } from './Icon';

const CONFIRM_MS = 1200;

/** Its icon turns into a tick for a moment once the text is copied. */
export function CopyButton({ text, children, ...button }: { text: string } & ComponentProps<'button'>): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRM_MS);
  };
  return (
    <button {...button} onClick={() => void copy().catch(showFailure)}>
      <Icon name={copied ? 'check' : 'copy'} />
      {children}
    </button>
  );
}

export function CopyCommand({ command, disabled }: { command: string; disabled?: boolean }): ReactNode {
  const title = `Run it where the files and folders that it names lie:\n${command}`;
  return (
    <CopyButton text={command} title={title} disabled={disabled}>
      Copy as command
    </CopyButton>
  );
}

export function CopyName({
  name,
  label = 'Copy the name',
  tabIndex,
}: {
  name: string;
  label?: string;
  tabIndex?: number;
}): ReactNode {
  return (
    <CopyButton text={visible(name)} className="quiet copy" aria-label={label} title={label} tabIndex={tabIndex} />
  );
}
