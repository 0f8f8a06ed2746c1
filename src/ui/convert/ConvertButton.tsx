import { useState, type ReactNode } from 'react';
import { Boundary } from '../widgets/Boundary';
import { onDemand } from '../widgets/on-demand';

export const ConvertDialog = onDemand(async () => (await import('./ConvertDialog')).ConvertDialog);

interface Props {
  children: ReactNode;
  /** Opens on the output that packs the images beside the open checkpoint. */
  packing?: boolean;
  testId?: string;
}

export function ConvertButton({ children, packing = false, testId = 'convert' }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        className={packing ? 'link push' : 'primary'}
        data-testid={packing ? undefined : testId}
        onClick={() => setOpen(true)}
      >
        {children}
      </button>
      <Boundary>
        {open && <ConvertDialog form={packing ? 'pack' : 'convert'} onClose={() => setOpen(false)} />}
      </Boundary>
    </>
  );
}
