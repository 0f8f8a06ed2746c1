// Signs that a checkpoint's files come from more than one save. A mix of two steps has no other symptom.
import { baseName } from '../../core/io/paths';
import type { Checkpoint } from '../../core/model/checkpoint';
import { warning, type Problem } from '../../core/model/problem';
import { counted, listed } from '../../core/text/humanize';
import type { FileOrigin } from './origin';

const MINUTE_MS = 60_000;
/** The longest pause between two files of one save. Files that lie in one folder get more, as a download is slow. */
const MAX_PAUSE_MINUTES = { loose: 10, inFolder: 60 };
const ADVICE = 'Make sure that all files are from one save.';

export function doubtsAbout({ files, tensors, records }: Checkpoint, origin: FileOrigin): Problem[] {
  const refs = files.flatMap(({ path }) => origin.refOf(path) ?? []);
  const raised = refs.flatMap(({ path, doubt }) =>
    doubt
      ? warning('mixed-saves', `${baseName(path)} was added despite a doubt. ${doubt} ${ADVICE}`, { file: path })
      : [],
  );
  // A record file's index and list are made apart from it, and are held against its records.
  if (refs.length < 2 || records) return raised;
  const isLoose = refs.some(({ folder }) => folder === undefined);
  // In a folder, an index may be edited later, and an array of chunks is filled over days.
  const holders = new Set(
    tensors.flatMap(({ slices, chunkShape }) => (chunkShape ? [] : slices.map(({ file }) => file))),
  );
  const dated = refs
    .flatMap(({ path, modified, sha256 }) =>
      modified !== undefined && !sha256 && (isLoose || holders.has(path)) ? { path, modified } : [],
    )
    .sort((a, b) => a.modified - b.modified);
  const pauses = dated.map(({ modified }, at) => (at > 0 ? (modified - dated[at - 1].modified) / MINUTE_MS : 0));
  const at = pauses.findIndex((pause) => pause > MAX_PAUSE_MINUTES[isLoose ? 'loose' : 'inFolder']);
  if (at < 0) return raised;
  const [older, newer] = [dated.slice(0, at), dated.slice(at)].map((own) =>
    listed(
      own.map(({ path }) => baseName(path)),
      2,
    ),
  );
  const message = `The files were written at different times: ${older} ${duration(pauses[at])} before ${newer}. ${ADVICE}`;
  return [...raised, warning('mixed-saves', message)];
}

function duration(minutes: number): string {
  if (minutes < 120) return counted(Math.round(minutes), 'minute');
  return minutes < 2880 ? counted(Math.round(minutes / 60), 'hour') : counted(Math.round(minutes / 1440), 'day');
}
