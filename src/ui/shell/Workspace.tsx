import type { ReactNode } from 'react';
import type { CheckpointOverview, Overview } from '../../client/types';
import { counted, roughCount } from '../../core/text/humanize';
import '../charts/charts.css';
import { ConvertButton } from '../convert/ConvertButton';
import { ReopenButton } from '../problems/ReopenButton';
import { useView, type TabId } from '../session/view';
import { TensorsTab } from '../tensors/TensorsTab';
import { Boundary } from '../widgets/Boundary';
import { Icon } from '../widgets/Icon';
import { visible } from '../../core/text/visible';
import { moveFocus } from '../widgets/arrow-keys';
import { ProbeTab, views } from './on-demand-views';
import { Palette } from './Palette';
import { useRestoredScroll } from './use-restored-scroll';

interface TabSpec {
  id: TabId;
  title: string;
  count?: number;
  alarming?: boolean;
  content: ReactNode;
}

/** A tab appears only where it has content. */
function tabsOf(overview: Overview, checkpoint: CheckpointOverview, hasMerge: boolean): TabSpec[] {
  const { records, tensors, files, hasMetadata, sideFiles, curves } = checkpoint;
  const { errors, faults, warnings, notes } = overview.verdict;
  const { comparison, run } = overview;
  const tabs: (TabSpec | false | undefined)[] = [
    records && {
      id: 'records',
      title: 'Records',
      count: records.count,
      content: <views.RecordsTab summary={records} />,
    },
    tensors > 0 && {
      id: 'tensors',
      title: 'Tensors',
      count: checkpoint.weights?.tensors ?? tensors,
      content: <TensorsTab checkpoint={checkpoint} />,
    },
    checkpoint.model && {
      id: 'model',
      title: 'Model',
      content: <views.ModelTab comparing={comparison !== undefined} />,
    },
    (checkpoint.isAdapter || hasMerge) && { id: 'adapter', title: 'Adapter', content: <views.AdapterTab /> },
    tensors > 0 &&
      run && { id: 'history', title: 'History', content: <views.HistoryTab run={run} shown={checkpoint.choice} /> },
    {
      id: 'files',
      title: 'Files',
      count: files.length,
      content: <views.FilesTab overview={overview} checkpoint={checkpoint} />,
    },
    (hasMetadata || sideFiles.length > 0) && {
      id: 'metadata',
      title: 'Metadata',
      content: <views.MetadataTab curves={curves} sideFiles={sideFiles} />,
    },
    (tensors > 0 || errors + faults + warnings > 0 || overview.choices.length > 1) && {
      id: 'health',
      title: 'Health',
      count: errors + faults + warnings + notes || undefined,
      alarming: errors + faults > 0,
      content: <views.HealthTab overview={overview} />,
    },
    checkpoint.canProbe && { id: 'probe', title: 'Probe', content: <ProbeTab checkpoint={checkpoint} /> },
    comparison && { id: 'compare', title: 'Compare', content: <views.CompareTab comparison={comparison} /> },
    overview.byHashes && { id: 'compare', title: 'Compare', content: <views.ReportView overview={overview} /> },
  ];
  return tabs.filter((tab) => tab !== false && tab !== undefined);
}

export function Workspace({ overview, checkpoint }: { overview: Overview; checkpoint: CheckpointOverview }): ReactNode {
  const otherModels = useView((view) => view.otherModels);
  const tabs = tabsOf(overview, checkpoint, otherModels.chosen || otherModels.failure?.purpose === 'partner');
  const picked = useView((view) => view.tab);
  const isEmpty = checkpoint.tensors === 0 && !checkpoint.records;
  const first = tabs.find(({ id }) => isEmpty && id === 'metadata') ?? tabs[0];
  const shown = tabs.find(({ id }) => id === picked) ?? first;
  // These two tabs scroll to their selection instead.
  useRestoredScroll(shown.id === 'tensors' || shown.id === 'records' ? undefined : shown.id);
  const { errors } = overview.problemCounts;
  return (
    <>
      <div className="workspace">
        <div className="tabs" role="tablist" aria-label="Views" onKeyDown={(event) => moveFocus(event)?.click()}>
          {tabs.map(({ id, title, count, alarming }) => (
            <div
              key={id}
              id={`tab-${id}`}
              className="tab"
              role="tab"
              aria-selected={id === shown.id}
              aria-controls={id === shown.id ? 'tab-panel' : undefined}
              tabIndex={id === shown.id ? 0 : -1}
              onClick={() => useView.setState({ tab: id })}
            >
              {title}
              {count !== undefined && (
                <span className={alarming ? 'count alarming' : 'count'}>{roughCount(count)}</span>
              )}
            </div>
          ))}
        </div>
        {errors > 0 && shown.id !== 'health' && (
          <p className="note error row banner" role="alert">
            <Icon name="error" />
            <span className="clip">{visible(overview.problems[0].message)}</span>
            {overview.problems[0].code === 'file-changed' && <ReopenButton />}
            <button className="link push" onClick={() => useView.setState({ tab: 'health' })}>
              {errors > 1 ? `All ${counted(errors, 'error')}` : 'Details'}
            </button>
          </p>
        )}
        <PackOffer overview={overview} />
        <div key={shown.id} id="tab-panel" className="tab-panel" role="tabpanel" aria-labelledby={`tab-${shown.id}`}>
          <Boundary>{shown.content}</Boundary>
        </div>
      </div>
      <Palette overview={overview} tabs={tabs} />
    </>
  );
}

/** For a folder that is mostly images, in which something else happened to open. */
function PackOffer({ overview: { images, unrecognizedCount, choices } }: { overview: Overview }): ReactNode {
  if (images <= Math.max(choices.length, unrecognizedCount / 2)) return null;
  return (
    <div className="note neutral row banner">
      What you dropped also has {counted(images, 'image')}.<ConvertButton packing>Pack into RecordIO…</ConvertButton>
    </div>
  );
}
