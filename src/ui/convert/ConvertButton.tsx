import { useState, type ReactNode } from 'react';
import { Boundary } from '../widgets/Boundary';
import { onDemand } from '../widgets/on-demand';

const ConvertDialog = onDemand(async () => (await import('./ConvertDialog')).ConvertDialog);

export function ConvertButton({ children }: { children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className="primary" data-testid="convert" onClick={() => setOpen(true)}>
        {children}
      </button>
      <Boundary>{open && <ConvertDialog packing={false} onClose={() => setOpen(false)} />}</Boundary>
    </>
  );
}
