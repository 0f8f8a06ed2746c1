import { useEffect, useState, type ReactNode } from 'react';
import type { ComparisonOverview, Overview, PairRow } from '../../client/types';
import { isError } from '../../core/model/problem';
import { counted, grouped } from '../../core/text/humanize';
import { stopComparing } from '../session/comparing';
import { useAnswer } from '../session/use-answer';
import { paneState, setPaneState, usePaneState } from '../session/view';
import { pick } from '../shell/FileInputs';
import { CopyCommand } from '../widgets/CopyButton';
import { DataTable, FIRST_ROWS } from '../widgets/DataTable';
import { Split } from '../widgets/Split';
import { visible } from '../../core/text/visible';
import { Verdict } from '../widgets/Verdict';
import { AlignmentForm } from './AlignmentForm';
import { Movement, SettingChanges } from './Changes';
import { PAIR_COLUMNS } from './columns';
import './compare.css';
import { PairInspector } from './PairInspector';
import { FIRST_SORT } from './show-pair';

export function CompareTab({ comparison }: { comparison: NonNullable<Overview['comparison']> }): ReactNode {
  const { serial, titles, format, done, sound, verdict, command, problems, alignment, autoRules } = comparison;
  const errors = problems.filter(isError);
  return (
    <>
      <div className="compare-head">
        <Verdict tone={sound ? 'good' : done ? undefined : 'muted'} text={verdict} />
        <div className="row wrap">
          <p className="muted clip sides">
            <b>A</b> {visible(titles[0])} <b>B</b> {visible(titles[1])} ({format})
          </p>
          <span className="push" />
          {command && <CopyCommand command={command} />}
          <button onClick={() => void stopComparing()}>Stop comparing</button>
        </div>
        <AlignmentForm alignment={alignment} autoRules={autoRules} />
        {errors.slice(0, 3).map(({ code, message }) => (
          <p key={message} className="note error">
            B: {visible(message)}{' '}
            {(code === 'missing-file' || code === 'file-changed') && (
              <button className="link" onClick={() => pick('compare-files')}>
                {code === 'missing-file' ? 'Add the file…' : 'Reopen…'}
              </button>
            )}
          </p>
        ))}
      </div>
      <Pairs key={serial} comparison={comparison} />
    </>
  );
}

function Pairs({
  comparison: { serial, structure, summary, metadata, done },
}: {
  comparison: ComparisonOverview;
}): ReactNode {
  const [sort, setSort] = usePaneState('pair sort', FIRST_SORT);
  const [reveal] = useState(() => paneState<{ index: number } | undefined>('wanted pair', undefined));
  useEffect(() => setPaneState('wanted pair', undefined), []);
  const [range, setRange] = useState(FIRST_ROWS);
  const [picked, setPicked] = usePaneState<PairRow | undefined>(`pair ${serial}`, undefined);
  const page = useAnswer('pairPage', [sort, ...range], { live: true, keep: true, version: serial }).data;
  const selected =
    page?.rows.find(({ pair }) => pair === picked?.pair) ??
    picked ??
    (done && page?.start === 0 ? page.rows.at(0) : undefined);
  const list = (
    <>
      {summary && <Movement summary={summary} />}
      {structure.length + (metadata?.changes.length ?? 0) > 0 && (
        <Structure structure={structure} metadata={metadata} />
      )}
      <DataTable
        label="Compared tensors"
        columns={PAIR_COLUMNS}
        total={page?.total ?? 0}
        page={page}
        onRange={(next) => {
          setPicked(selected);
          setRange(next);
        }}
        sort={sort}
        onSort={setSort}
        isSelected={({ pair }) => pair === selected?.pair}
        reveal={reveal}
        keyOf={({ pair }) => pair}
        onPick={(index) => setPicked(page?.rows[index - page.start] ?? picked)}
      />
    </>
  );
  return (
    <Split
      tall
      list={list}
      detail={
        selected ? (
          <PairInspector key={selected.pair} row={selected} serial={serial} />
        ) : (
          <p className="placeholder">Select a tensor to see how it changed.</p>
        )
      }
    />
  );
}

function Structure({ structure, metadata }: Pick<ComparisonOverview, 'structure' | 'metadata'>): ReactNode {
  return (
    <section className="structure" aria-label="Structure" tabIndex={0}>
      <SettingChanges metadata={metadata} />
      {structure.map(({ title, count, lines, moreLines }) => (
        <div key={title} role="group" aria-label={title}>
          <h3>
            {title} <span className="count">{grouped(count)}</span>
          </h3>
          <ul>
            {lines.map(({ name, other, detail, count }) => (
              <li key={name + detail}>
                {visible(name)}
                {other !== undefined && ` → ${visible(other)}`}{' '}
                <span className="muted">{count > 1 ? `${detail}, ${counted(count, 'tensor')}` : detail}</span>
              </li>
            ))}
            {moreLines > 0 && <li className="muted">The report has {counted(moreLines, 'more line')}.</li>}
          </ul>
        </div>
      ))}
    </section>
  );
}
