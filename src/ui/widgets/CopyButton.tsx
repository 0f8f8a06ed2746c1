import { useState, type ReactNode } from 'react';
import { showFailure } from '../session/session';
import { Icon } from './Icon';

const CONFIRM_MS = 1200;

export function CopyButton({ text, label, tabIndex }: { text: string; label: string; tabIndex?: number }): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), CONFIRM_MS);
  };
  return (
    <button
      className="quiet copy"
      aria-label={label}
      title={label}
      tabIndex={tabIndex}
      onClick={() => void copy().catch(showFailure)}
    >
      <Icon name={copied ? 'check' : 'copy'} />
    </button>
  );
}
