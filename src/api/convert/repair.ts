// The fixes that findings offer.
import { REPAIR } from '../../analysis/loading/model';
import type { Notes } from '../../convert/notes';
import type { Metadata } from '../../core/model/metadata';
import { fail } from '../../core/model/problem';
import type { Entry } from '../open/entry';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { loadingFindings } from '../scan/loading';
import { fillsFrom } from './filling';
import { judgedSource, type JudgedModel } from './listing';
import type { ConvertRequest } from './options';
import { folderBeside, sourceFolder } from './side-files';

interface Repairs {
  /** The names that the loader expects, by those within the root. */
  unwrapped?: Map<string, string>;
  /** What the config must say afterwards. */
  settings?: Metadata;
}

/** What `repair` and `base` do to a checkpoint. `fills` has the base's entry for each name that is missing. */
export async function fixesOf(
  checkpoint: OpenCheckpoint,
  base: OpenCheckpoint | undefined,
  { repair, dequantize = false, to }: ConvertRequest,
  root: string | undefined,
  notes: Notes,
): Promise<Repairs & { fills: Map<string, Entry> }> {
  if (!repair && !base) return { fills: new Map() };
  const source = await judgedSource(checkpoint, await (to === 'gguf' ? folderBeside : sourceFolder)(checkpoint), root);
  const fills = base ? [...(await fillsFrom(base, source, dequantize, notes))] : [];
  return {
    ...(repair && repairsOf(checkpoint, source, notes)),
    fills: new Map(fills.map(([name, entry]) => [root === undefined ? name : `${root}.${name}`, entry])),
  };
}

/** An untied head is known only once the values are scanned. */
function repairsOf(checkpoint: OpenCheckpoint, { findings, unwrapped }: JudgedModel, notes: Notes): Repairs {
  const wrapped = findings.find(({ kind }) => kind === 'wrapped-names');
  if (wrapped && wrapped.fix !== REPAIR) {
    const why = 'Without the wrapper, two tensors would have one name or an adapter would be lost';
    fail('unsupported', `The names cannot be repaired. ${wrapped.message} ${why}.`);
  }
  for (const name of unwrapped.keys()) notes.add('change', 'The wrapper is removed from these names.', name);

  const untied = loadingFindings(checkpoint).filter(({ kind }) => kind === 'untied-head');
  for (const { tensor } of untied) notes.add('change', 'The head is untied, and keeps its own values.', tensor);
  if (!wrapped && untied.length === 0)
    notes.add('warning', 'Nothing is repaired: no name has a wrapper, and no head was found to be wrongly tied.');
  return { unwrapped, settings: untied.length > 0 ? { tie_word_embeddings: false } : {} };
}
