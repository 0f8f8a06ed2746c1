// The page's verdict: what it checks beside the checkpoint on screen, and all that it knows so far.
import { isFault } from '../analysis/history/run-event';
import { check, keepResult, narrowed, verifyFiles } from '../api/check/check';
import type { Part } from '../api/check/part';
import { partsOf, type Scope } from '../api/check/scope';
import type { Grounds } from '../api/check/verdict';
import type { Detected } from '../api/open/discovery';
import { sumOf } from '../core/collections';
import type { Job } from '../core/io/job';
import { folderOfCheckpoint, isAccessory } from '../models/file-names';
import type { SessionState } from './state';

/** If the other checkpoints are larger than this, the user is asked before they are checked. */
const MAX_UNASKED = { checkpoints: 20, bytes: 256 * 2 ** 20 };

export function bytesOf({ roots, parts }: Detected): number {
  return sumOf(new Set([...roots, ...parts]), ({ size }) => size);
}

/** Runs after a scan. It always checks the other parts of the same save, unless they must be downloaded. */
export async function checkOthers(state: SessionState, job: Job): Promise<void> {
  const { catalog, checkpoint, checking } = state;
  if (checkpoint.isInterrupted) return;
  for (const side of state.sides) await verifyFiles(side, job);
  keepResult(catalog, checkpoint);
  const scope = checking.everything ? state.scope : defaultScope(state);
  if (!checking.against) return check(scope, job);
  const { checkAll } = await import('../api/check/check-all');
  const { against } = checking;
  checking.against = undefined;
  checking.compared = (await checkAll(scope, { against }, job)).parts.at(-1);
}

function defaultScope({ scope, catalog, checkpoint }: SessionState): Scope {
  const { found } = catalog.discovery;
  const { refs, platform } = catalog.origin;
  if (refs.some((ref) => platform.isRemote(ref))) return { ...narrowed(scope, checkpoint, () => false), sums: [] };
  const others = scope.checkpoints.map((at) => found[at]).filter((one) => one !== checkpoint.found);
  if (others.length <= MAX_UNASKED.checkpoints && sumOf(others, bytesOf) <= MAX_UNASKED.bytes) return scope;
  const folder = folderOfCheckpoint(checkpoint.found.name);
  return narrowed(
    scope,
    checkpoint,
    (at) => isAccessory(found[at].name) && folderOfCheckpoint(found[at].name) === folder,
  );
}

/** The checkpoint on screen comes first, and then any that it is compared with. */
export function knownParts({ scope, sides, checking }: SessionState): Part[] {
  return [...partsOf(scope, sides), ...(checking.compared ? [checking.compared] : [])];
}

/** NaN and Inf are left out, as each step's own findings have them. */
export function knownEvents({ histories }: SessionState): Grounds['events'] {
  return [...histories.values()]
    .flatMap(({ events }) => events)
    .flatMap((event) => (isFault(event) && event.kind !== 'nan' && event.kind !== 'inf' ? { severity: 'fault' } : []));
}
