import type { ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import { Boundary } from './Boundary';
import { useMedia } from './use-media';

/** A list beside its detail, or above it in a narrow window. */
export function Split({ list, detail }: { list: ReactNode; detail: ReactNode }): ReactNode {
  const narrow = useMedia('(max-width: 1100px)');
  return (
    <Group key={String(narrow)} className="split" orientation={narrow ? 'vertical' : 'horizontal'}>
      <Panel className="pane" defaultSize={narrow ? '42%' : '68%'} minSize="15%">
        <Boundary>{list}</Boundary>
      </Panel>
      <Separator className="split-handle" aria-label="Resize the panes" />
      <Panel className="pane" minSize="15%">
        <Boundary>{detail}</Boundary>
      </Panel>
    </Group>
  );
}
