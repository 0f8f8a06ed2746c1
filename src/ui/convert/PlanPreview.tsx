import type { ReactNode } from 'react';
import type { PlanView, ShownNote } from '../../client/saving';
import { byteSize, counted, grouped } from '../../core/text/humanize';
import { visible } from '../../core/text/visible';
import type { FormProps } from './form';

const BADGES = { loss: 'error', warning: 'warning', change: 'neutral', info: 'neutral' };

export function PlanPreview({ plan, change }: { plan: PlanView; change?: FormProps['change'] }): ReactNode {
  const { files, fileCount, bytes, tensors, records, notes, renames, renameCount } = plan;
  const about = files.some(({ estimated }) => estimated) ? 'about ' : '';
  const totals = [
    tensors !== undefined && counted(tensors, 'tensor'),
    records !== undefined && counted(records, 'record'),
    counted(fileCount, 'file'),
    about + byteSize(bytes),
  ];
  return (
    <>
      <section aria-label="Output files">
        <h3 className="row">
          Output <span className="muted push">{totals.filter(Boolean).join(' · ')}</span>
        </h3>
        <ul className="plan-list">
          {files.map(({ name, size, estimated }) => (
            <li key={name} className="row">
              <span className="clip">{visible(name)}</span>
              <span className="push muted" title={counted(size, 'byte')}>
                {(estimated ? '≈ ' : '') + byteSize(size)}
              </span>
            </li>
          ))}
          {fileCount === 0 && <li className="muted">There is nothing to write.</li>}
          <More count={fileCount - files.length} />
        </ul>
        {files.some(({ name }) => name.includes('/')) && (
          <p className="muted">A download cannot make subfolders. It has _ for / in these names: move those files.</p>
        )}
      </section>
      <section aria-label="Losses and changes">
        <h3>Losses and changes</h3>
        {notes.length > 0 ? (
          <NoteList notes={notes} change={change} />
        ) : (
          <p className="good">None. Every value stays as it is.</p>
        )}
      </section>
      {renameCount > 0 && (
        <section aria-label="New names">
          <h3 className="row">
            New names <span className="muted push">{grouped(renameCount)}</span>
          </h3>
          <ul className="plan-list renames mono">
            {renames.map(([before, after]) => (
              <li key={before}>
                <span className="muted">{visible(before)}</span> → <span>{visible(after)}</span>
              </li>
            ))}
            <More count={renameCount - renames.length} />
          </ul>
        </section>
      )}
    </>
  );
}

function NoteList({ notes, change }: { notes: ShownNote[]; change?: FormProps['change'] }): ReactNode {
  return (
    <ul className="notes">
      {notes.map(({ kind, message, tensors = [], count, remedy }) => (
        <li key={message}>
          <span className={`badge ${BADGES[kind]}`}>{kind === 'info' ? 'note' : kind}</span>
          <div>
            {visible(message)}
            {count > 0 && (
              <details open={(kind === 'loss' || kind === 'warning') && count <= 5}>
                <summary className="muted">{counted(count, 'tensor')}</summary>
                <ul className="plan-list mono">
                  {tensors.map((name) => (
                    <li key={name}>{visible(name)}</li>
                  ))}
                  <More count={count - tensors.length} />
                </ul>
              </details>
            )}
            {remedy && change && (
              <button className="link" onClick={() => change(remedy.options)}>
                {remedy.label}
              </button>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}

function More({ count }: { count: number }): ReactNode {
  return count > 0 && <li className="muted">and {grouped(count)} more</li>;
}
