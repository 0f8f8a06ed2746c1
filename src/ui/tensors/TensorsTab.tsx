import type { ReactNode } from 'react';
import type { CheckpointOverview } from '../../client/types';
import { useView } from '../session/view';
import { views } from '../shell/on-demand-views';
import { Split } from '../widgets/Split';
import { TensorList } from './TensorList';
import './tensors.css';

export function TensorsTab({ checkpoint }: { checkpoint: CheckpointOverview }): ReactNode {
  const tensor = useView((view) => view.selection.at(-1));
  return (
    <Split
      list={<TensorList checkpoint={checkpoint} />}
      detail={
        tensor === undefined ? (
          <p className="placeholder">Select a tensor to see its values.</p>
        ) : (
          <views.Inspector key={tensor} id={tensor} checkpoint={checkpoint} />
        )
      }
    />
  );
}
