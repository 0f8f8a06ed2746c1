import type { OpenSpill, Spill } from './spill';

/** Spills that are open at the same time lie in one file, as thousands of files could not all be open. */
export function sharingOneFile(open: OpenSpill): OpenSpill {
  let file: Promise<Spill | undefined> | undefined;
  let users = 0;
  return async () => {
    users++;
    const spill = await (file ??= open());
    const close = async (): Promise<void> => {
      if (--users > 0) return;
      file = undefined;
      await spill?.close();
    };
    if (spill) return { ...spill, close };
    await close();
    return undefined;
  };
}
