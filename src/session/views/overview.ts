import { missingAmong, surveyOf, type Survey } from '../../api/drops/survey';
import { factsOf, valueCount } from '../../api/open/facts';
import { modelFacts, modelOf } from '../../api/open/model';
import { shownName } from '../../api/table/row';
import { isImagePath } from '../../codecs/image-type';
import { groupBy, sumOf } from '../../core/collections';
import { folderOf } from '../../core/io/paths';
import type { Curve } from '../../core/model/checkpoint';
import { typeName } from '../../core/model/tensor';
import { isError, type Problem } from '../../core/model/problem';
import type { RecordSummary } from '../../core/model/records';
import type { Comparison } from '../../api/compare/comparison';
import { comparableParts, withRoots } from '../../api/compare/roots';
import type { ComparisonOverview } from './comparison';
import type { Entry } from '../../api/open/entry';
import type { OpenCheckpoint } from '../../api/open/open-checkpoint';
import type { Catalog } from '../../api/open/catalog';
import { distinctTitles, titledOf } from '../../api/open/titles';
import { runOverview, type RunOverview } from './run';
import { verdictView, type VerdictView } from './verdict';
import { knownParts } from '../checking';
import type { SessionState } from '../state';

const SHOWN_PROBLEMS = 500;
const SHOWN_UNRECOGNIZED = 200;

export interface FileEntry {
  path: string;
  size: number;
}

/** What the header and the tabs need. Its size does not grow with the checkpoint's. */
export interface Overview {
  /** Absent if nothing could be opened. */
  checkpoint?: CheckpointOverview;
  comparison?: ComparisonOverview & Sides;
  /** The name of the saved report that is open in place of a checkpoint. */
  savedReport?: string;
  /** Present while a side of the comparison is a saved report. */
  byHashes?: { serial: number; done: boolean };
  /** Every checkpoint in the drop, such as a training folder's steps. */
  choices: Choice[];
  run?: RunOverview;
  verdict: VerdictView;
  problems: Problem[];
  problemCounts: { errors: number; warnings: number };
  /** Among other things, the files that a later drop could supply. */
  survey: Survey;
  unrecognized: FileEntry[];
  unrecognizedCount: number;
  /** Files of a large folder that were judged by their names alone. */
  unreadCount: number;
  /** Pictures among the files, which could be packed into records. */
  images: number;
  /** The size of the checkpoint's files that are on a server. */
  remoteBytes: number;
  /** The scan could not reach some files, and can be taken up again. */
  interrupted: boolean;
}

interface Choice {
  name: string;
  title: string;
  format: string;
  current: boolean;
  /** Why it did not open, if it was tried. */
  failure?: string;
}

interface Sides {
  /** A's and B's. */
  titles: string[];
  /** B's position among the choices, if it is from the same drop. */
  choice?: number;
  /** The files that B lacks. */
  missing: string[];
  /** Present if B is from the same drop and lacks files. */
  siblingSurvey?: Survey;
}

export interface CheckpointOverview {
  /** Its position among the choices. */
  choice: number;
  name: string;
  /** Unlike the name, it is never that of another checkpoint on the page. */
  title: string;
  format: string;
  /** What it is, in a few phrases. */
  facts: string[];
  /** What model it is. Absent if it has no parameters. */
  model?: string[];
  isAdapter: boolean;
  /** It may be a language model that the probe can run. */
  canProbe: boolean;
  /** Each copy of the model, after the part that it copies. */
  copies: [string, string][];
  sideFiles: FileEntry[];
  files: (FileEntry & { role: string })[];
  tensors: number;
  values: number;
  dtypes: { name: string; tensors: number }[];
  /** The characters that the longest shape takes to write. */
  longestShape: number;
  longestName: number;
  /** What the table lists unless it is switched to the stored tensors. Absent if no weight is computed. */
  weights?: Listing;
  hasMetadata: boolean;
  curves: Curve[];
  records?: RecordSummary;
}

export function overviewOf(state: SessionState): Overview {
  const { catalog, comparison, saved, byHashes } = state;
  const checkpoint = state.shown?.checkpoint;
  const parts = knownParts(state);
  const { found } = catalog.discovery;
  const sideFiles = new Set(Array.from(checkpoint?.folder.shown.values() ?? [], ({ path }) => path));
  const unrecognized = catalog.discovery.unrecognized.filter(({ path }) => !sideFiles.has(path));
  // Other checkpoints have their own pages.
  const others = parts.flatMap(({ kind, problems }) => (kind === 'checkpoint' ? [] : problems));
  const problems = checkpoint ? [...parts[0].problems, ...others] : saved ? [] : catalog.problems;
  problems.sort((a, b) => a.severity.localeCompare(b.severity));
  const choice = checkpoint ? found.indexOf(checkpoint.found) : -1;
  const sides = comparison && sidesOf(comparison, catalog);
  const compared = comparison && state.describeComparison?.(comparison);
  const errors = problems.filter(isError).length;
  return {
    checkpoint: checkpoint && describe(checkpoint, choice, sides?.titles[0] ?? catalog.titles[choice]),
    comparison: compared && sides && { ...compared, ...sides, titles: withRoots(sides.titles, compared.alignment) },
    savedReport: saved?.name,
    byHashes: byHashes && { serial: byHashes.serial, done: byHashes.report !== undefined },
    choices: found.map(({ name, format, current = false }, index) => ({
      name,
      title: catalog.titles[index],
      format: format.name,
      current,
      failure: catalog.failuresOf(index).at(0)?.message,
    })),
    run: checkpoint && runOverview(catalog, choice, state.listings),
    verdict: verdictView(state, parts),
    problems: problems.slice(0, SHOWN_PROBLEMS),
    problemCounts: { errors, warnings: problems.length - errors },
    survey: surveyOf(checkpoint, checkpoint?.problems ?? problems, catalog.origin),
    unrecognized: unrecognized.slice(0, SHOWN_UNRECOGNIZED).map(({ path, size }) => ({ path, size })),
    unrecognizedCount: unrecognized.length,
    unreadCount: catalog.discovery.unread.size,
    images: sumOf(catalog.origin.fileSet.all, ({ path }) => Number(isImagePath(path))),
    remoteBytes: checkpoint?.remoteBytes ?? 0,
    interrupted: state.sides.some((side) => side.isInterrupted),
  };
}

function sidesOf({ a, b }: Comparison, catalog: Catalog): Sides {
  const [first, second] = [a, b].map(({ found }) => catalog.discovery.found.indexOf(found));
  const missing = missingAmong(b.problems, b.origin);
  if (second >= 0) {
    const siblingSurvey =
      missing.length > 0
        ? { ...surveyOf(b, b.problems, b.origin), home: folderOf(missing[0]), valid: false }
        : undefined;
    return { titles: [catalog.titles[first], catalog.titles[second]], choice: second, missing, siblingSurvey };
  }
  return { titles: distinctTitles([a, b].map(({ found, origin }) => titledOf(found, origin))), missing };
}

type Listing = Pick<CheckpointOverview, 'tensors' | 'values' | 'dtypes' | 'longestShape' | 'longestName'>;

/** A scan does not change these, and the page asks for them several times a second. */
const listings = new WeakMap<OpenCheckpoint, Listing & Pick<CheckpointOverview, 'weights' | 'canProbe'>>();

function listingOf(entries: Entry[]): Listing {
  return {
    tensors: entries.length,
    values: valueCount(entries),
    dtypes: [...groupBy(entries, ({ tensor }) => typeName(tensor))]
      .map(([name, members]) => ({ name, tensors: members.length }))
      .sort((a, b) => b.tensors - a.tensors),
    longestName: entries.reduce((max, entry) => Math.max(max, shownName(entry).length), 0),
    longestShape: entries.reduce((max, { tensor }) => Math.max(max, tensor.shape.join('×').length), 0),
  };
}

/** Without a config, only an embedding of tokens tells. The probe itself says what else is lacking. */
function canProbe({ components, folder, entries }: OpenCheckpoint): boolean {
  if (folder.adapterConfig) return true;
  if (components[0].architecture) return components.length === 1 && components[0].architecture.depth === 'full';
  return entries.some(({ tensor }) =>
    /(embed_tokens|tok_embeddings|embedding\.word_embeddings|wte)\.weight$/.test(tensor.name),
  );
}

function describe(checkpoint: OpenCheckpoint, choice: number, title: string): CheckpointOverview {
  const { found, contents, entries, weights } = checkpoint;
  const model = modelOf(checkpoint);
  const known = listings.get(checkpoint);
  const listing =
    known?.tensors === entries.length
      ? known
      : {
          ...listingOf(entries),
          canProbe: canProbe(checkpoint),
          weights: weights.some(({ recipe }) => recipe) ? listingOf(weights) : undefined,
        };
  listings.set(checkpoint, listing);
  return {
    ...listing,
    choice,
    facts: factsOf(checkpoint, listing.values),
    model: model && modelFacts(model),
    copies: comparableParts(checkpoint),
    isAdapter: checkpoint.folder.adapterConfig !== undefined,
    sideFiles: Array.from(checkpoint.folder.shown, ([path, { size }]) => ({ path, size })),
    name: found.name,
    title,
    format: found.format.name,
    files: contents.files.map(({ path, size, role }) => ({ path, size, role })),

    hasMetadata: Object.keys(checkpoint.metadata).length > 0,
    curves: contents.curves ?? [],
    records: contents.records?.summary(),
  };
}
