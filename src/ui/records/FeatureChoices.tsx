import type { ReactNode } from 'react';
import type { RecordSummary } from '../../core/model/records';
import { showFailure } from '../session/session';
import { Dropdown } from '../widgets/Dropdown';
import { chooseFeatures } from './actions';

/** Which features of an Example are its image and its label, where there is a choice. */
export function FeatureChoices({ summary: { features } }: { summary: RecordSummary }): ReactNode {
  if (!features) return undefined;
  const uses = [
    { use: 'image', title: 'Image', names: features.images },
    { use: 'label', title: 'Label', names: features.labels },
  ] as const;
  const open = uses.filter(({ use, names }) => names.some((name) => name !== features[use]));
  return (
    open.length > 0 && (
      <div className="toolbar row wrap record-features">
        {open.map(({ use, title, names }) => (
          <label key={use} className="row">
            <span className="muted">{title}</span>
            <Dropdown
              aria-label={`${title} feature`}
              options={features[use] === undefined ? [['', 'None'], ...names] : names}
              value={features[use] ?? ''}
              onChange={(name) => void chooseFeatures({ [use]: name }).catch(showFailure)}
            />
          </label>
        ))}
      </div>
    )
  );
}
