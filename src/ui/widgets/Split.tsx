import type { ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { Boundary } from './Boundary';
import { useMedia } from './use-media';

interface Props {
  list: ReactNode;
  detail: ReactNode;
  /** The list needs height more than width, so it stays beside its detail for longer. */
  tall?: boolean;
}

/** A list beside its detail, or above it in a narrow window. */
export function Split({ list, detail, tall }: Props): ReactNode {
  const [isTight, isNarrow] = [useMedia('(max-width: 1100px)'), useMedia('(max-width: 900px)')];
  const stacked = tall ? isNarrow : isTight;
  return (
    <Group key={String(stacked)} className="split" orientation={stacked ? 'vertical' : 'horizontal'}>
      <Panel className="pane" defaultSize={stacked ? '42%' : isTight ? '60%' : '68%'} minSize="15%">
        <Boundary>{list}</Boundary>
      </Panel>
      <Separator className="split-handle" aria-label="Resize the panes" />
      <Panel className="pane" minSize="15%">
        <Boundary>{detail}</Boundary>
      </Panel>
    </Group>
  );
}
