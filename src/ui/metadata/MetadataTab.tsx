import { type CSSProperties, type ReactNode } from 'react';
import type { CheckpointOverview, MetadataRow } from '../../client/types';
import { clamp } from '../../core/clamp';
import type { Curve } from '../../core/model/checkpoint';
import { byteSize, grouped } from '../../core/text/humanize';
import { CurveChart } from '../charts/CurveChart';
import { useAnswer } from '../session/use-answer';
import { usePaneState } from '../session/view';
import { FocusableButton } from '../widgets/FocusableButton';
import { Icon } from '../widgets/Icon';
import { spacesShown, visible, visibleLines } from '../../core/text/visible';
import { Wait } from '../widgets/Wait';
import './metadata.css';
import { MetadataMatches } from './MetadataMatches';

const PAGE_ROWS = 100;
/** A branch this small, near the top, starts open. */
const MAX_UNFOLDED = 12;

interface Props {
  curves: Curve[];
  sideFiles: CheckpointOverview['sideFiles'];
}

export function MetadataTab(props: Props): ReactNode {
  const [text, setText] = usePaneState('metadata search', '');
  return (
    <>
      <div className="toolbar row">
        <input
          type="search"
          className="filter"
          aria-label="Search the metadata"
          aria-keyshortcuts="/"
          placeholder="Search keys, values, tokens  ( / )"
          spellCheck={false}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </div>
      {text === '' ? <Tree {...props} /> : <MetadataMatches text={text} />}
    </>
  );
}

function Tree({ curves, sideFiles }: Props): ReactNode {
  return (
    <div className="scroll metadata">
      <section className="metadata-tree" aria-label="Metadata">
        <Branch source="metadata" path={[]} />
        <ul>
          {sideFiles.map(({ path, size }, index) => (
            <Field
              key={path}
              source="sideFile"
              path={[path]}
              row={{ key: path, text: byteSize(size), expandable: true, size: index === 0 ? 0 : Infinity }}
            />
          ))}
        </ul>
      </section>
      {curves.length > 0 && (
        <div className="curves">
          {curves.map((curve) => (
            <CurveChart key={curve.title} curve={curve} />
          ))}
        </div>
      )}
    </div>
  );
}

/** A side file's path begins with its name. */
interface MetadataPath {
  source: 'metadata' | 'sideFile';
  path: string[];
}

function Branch({ source, path }: MetadataPath): ReactNode {
  const [start, setStart] = usePaneState(`start ${JSON.stringify([source, path])}`, 0);
  const answer = useAnswer(source, [path, start, start + PAGE_ROWS], { keep: true });
  if (!answer.data) return <Wait on={answer} doing="Reading" />;
  const { rows, total } = answer.data;
  const goTo = (row: number): void => setStart(clamp(Math.floor(row) || 0, 0, total - 1));
  return (
    <ul>
      {total > PAGE_ROWS && (
        <li className="row muted pager">
          <FocusableButton disabled={start === 0} onClick={() => goTo(start - PAGE_ROWS)}>
            Previous
          </FocusableButton>
          <FocusableButton disabled={start + PAGE_ROWS >= total} onClick={() => goTo(start + PAGE_ROWS)}>
            Next
          </FocusableButton>
          from
          <input
            type="number"
            aria-label="First item shown"
            min={0}
            max={total - 1}
            value={start}
            onChange={(event) => goTo(event.target.valueAsNumber)}
          />
          of {grouped(total)}
        </li>
      )}
      {rows.map((row) => (
        <Field key={row.key} source={source} row={row} path={[...path, row.key]} />
      ))}
    </ul>
  );
}

function Field({ row: { key, text, expandable, size }, source, path }: MetadataPath & { row: MetadataRow }): ReactNode {
  const [open, setOpen] = usePaneState(
    `open ${JSON.stringify([source, path])}`,
    path.length === 1 && size <= MAX_UNFOLDED,
  );
  return (
    <li>
      <div className="field" style={{ '--depth': path.length - 1 } as CSSProperties}>
        {expandable ? (
          <button className="field-key" aria-expanded={open} onClick={() => setOpen(!open)}>
            <Icon name={open ? 'down' : 'right'} />
            {visible(spacesShown(key))}
          </button>
        ) : (
          <span className="field-key leaf">{visible(spacesShown(key))}</span>
        )}
        <span className={expandable ? 'muted' : 'field-value mono'}>{visibleLines(text)}</span>
      </div>
      {expandable && open && <Branch source={source} path={path} />}
    </li>
  );
}
