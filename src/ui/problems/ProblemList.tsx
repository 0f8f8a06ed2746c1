import type { ReactNode } from 'react';
import type { Overview } from '../../client/types';
import { counted } from '../../core/text/humanize';
import type { Problem } from '../../core/model/problem';
import { showNamedTensor } from '../session/show-named';
import { pick } from '../shell/FileInputs';
import { Icon } from '../widgets/Icon';
import { visible } from '../../core/text/visible';
import './problems.css';
import { ReopenButton } from './ReopenButton';

export function ProblemList({ overview: { problems, problemCounts } }: { overview: Overview }): ReactNode {
  const hidden = problemCounts.errors + problemCounts.warnings - problems.length;
  return (
    <ul className="problems" aria-label="Problems">
      {problems.map((problem, index) => (
        <ProblemItem key={index} problem={problem} />
      ))}
      {hidden > 0 && <li className="muted">The report lists {counted(hidden, 'more problem')}.</li>}
    </ul>
  );
}

function ProblemItem({ problem: { severity, code, message, tensor } }: { problem: Problem }): ReactNode {
  return (
    <li className={severity}>
      <Icon name={severity} />
      <div>
        <p>{visible(message)}</p>
        <p className="row muted problem-actions">
          {severity} · {code}
          {code === 'missing-file' && (
            <button className="link" onClick={() => pick('open-files')}>
              Add the file…
            </button>
          )}
          {(code === 'file-changed' || code === 'unreachable') && <ReopenButton />}
          {tensor !== undefined && (
            <button className="link" onClick={() => showNamedTensor(tensor)}>
              Show tensor
            </button>
          )}
        </p>
      </div>
    </li>
  );
}
