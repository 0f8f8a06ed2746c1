import type { ReactNode } from 'react';
import { useAnswer } from '../session/use-answer';
import { useCopy } from '../widgets/CopyButton';
import { Icon } from '../widgets/Icon';

/** Nothing, for a tensor that its library has no call for. */
export function CopyPython({ id }: { id: number }): ReactNode {
  const lines = useAnswer('python', [id]).data;
  const [copied, copy] = useCopy(lines ?? '');
  return (
    lines && (
      <button className="link push" title={lines} onClick={copy}>
        <Icon name={copied ? 'check' : 'copy'} />
        Copy as Python
      </button>
    )
  );
}
