// The failures that read the same in a browser and in Node.
import { fail } from '../core/model/problem';
import { listed } from '../core/text/humanize';

export function fileChanged(path: string): never {
  const message = `${path} was changed, moved or deleted after it was opened. Reopen it to read it as it is now.`;
  return fail('file-changed', message, { file: path });
}

/** Fails if any of the names exists. `folder` is what the message calls the place. */
export async function refuseExisting(
  folder: string,
  files: readonly { name: string }[],
  exists: (name: string) => Promise<boolean>,
): Promise<void> {
  const taken: string[] = [];
  for (const { name } of files) if (await exists(name)) taken.push(name);
  if (taken.length === 0) return;
  fail(
    'not-saved',
    `${folder} already has ${listed(taken, 3)}, and no file is ever written over. Choose another name or folder.`,
  );
}
