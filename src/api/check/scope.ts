// Which parts a verdict covers, and what is known of each so far.
import { groupBy } from '../../core/collections';
import type { ByteSource } from '../../core/io/byte-source';
import { MEDIA_NAME, TEXT_NAME } from '../../core/io/file-kinds';
import { baseName, folderOf } from '../../core/io/paths';
import type { Problem } from '../../core/model/problem';
import { listed } from '../../core/text/humanize';
import { folderOfCheckpoint, sideFileKind } from '../../models/file-names';
import type { Catalog } from '../open/catalog';
import type { Detected } from '../open/discovery';
import type { OpenCheckpoint } from '../open/open-checkpoint';
import { identityOf } from '../open/origin';
import { positionsOfName } from '../open/select';
import { absentModels } from './absent-models';
import { checkpointPart, emptyPart, type Part } from './part';
import { withTokenizerFindings } from './tokenizers';

const SUMS_NAME = /^sha256sums?(\.txt)?$/i;
/** Files that lie beside checkpoints everywhere, and that nobody takes for one. */
const PLAINLY_OTHER = /^(\.|readme|licen[cs]e|notice|use_policy|checkpoint$|latest|events\.out\.|sha256sum)/i;

export interface Scope {
  catalog: Catalog;
  /** Positions among the catalog's checkpoints, with the one that the page would open first. */
  checkpoints: number[];
  /** One list for each folder. */
  sideFiles: ByteSource[][];
  /** Lists of checksums that lie among the files. */
  sums: ByteSource[];
  /** Whether a problem of a file that is no checkpoint counts. */
  covers: (path: string) => boolean;
  absent: Problem[];
}

/** All that is in the catalog, or only the checkpoint or folder of this name, with its side files. */
export function scopeOf(catalog: Catalog, name?: string): Scope {
  const { found } = catalog.discovery;
  const named = name === undefined ? catalog.order : positionsOfName(catalog, name);
  const joined = new Set(named.flatMap((at) => filesJoinedBy(found[at])));
  const checkpoints = named.filter(
    (at) => found[at].joins || found[at].components || !found[at].roots.every((root) => joined.has(root)),
  );
  const below = name?.replace(/\/?$/, '/') ?? '';
  const covers = (path: string): boolean => path.startsWith(below) || path === name;
  const folders = new Set(named.map((at) => folderOfCheckpoint(found[at].name)));
  const own = catalog.origin.fileSet.all.filter(({ path }) => covers(path) || folders.has(folderOf(path)));
  // A config.json elsewhere may be an experiment tracker's.
  const isBesideModel = (path: string): boolean => folders.has(folderOf(path)) || sideFileKind(path) === 'tokenizer';
  const sideFiles = own.filter(({ path }) => sideFileKind(path) && isBesideModel(path));
  return {
    catalog,
    checkpoints,
    sideFiles: [...groupBy(sideFiles, ({ path }) => folderOf(path)).values()],
    sums: own.filter(({ path }) => SUMS_NAME.test(baseName(path))),
    covers,
    absent: found.length === 0 ? [] : absentModels(catalog).filter(({ file = '' }) => covers(file)),
  };
}

/** The files whose values are all read when this checkpoint is, although each opens alone too. */
function filesJoinedBy({ joins, roots, components, showsPartOf }: Detected): ByteSource[] {
  if (components) return components.flatMap(([, component]) => component.roots);
  return joins ? roots.filter((root) => !showsPartOf?.files.includes(root)) : [];
}

/** A rank's flat vectors have padding that was never written, so their values are judged in the model that joins them. */
export function partIn({ discovery }: Catalog, checkpoint: OpenCheckpoint, quick = false): Part {
  const part = checkpointPart(checkpoint, quick);
  const { joins, roots } = checkpoint.found;
  const join = joins
    ? undefined
    : discovery.partialJoins.find(({ showsPartOf }) => showsPartOf?.files.includes(roots[0]));
  return join
    ? { ...part, findings: part.findings.filter(({ tensor }) => !join.showsPartOf?.tensors.test(tensor)) }
    : part;
}

/** The key of what checking these files found. It changes when they do. */
export function keyOfFiles({ origin }: Catalog, files: readonly { path: string }[]): string {
  return identityOf(
    origin,
    files.map(({ path }) => path),
  );
}

export function keyOfCheckpoint(catalog: Catalog, { name, format, roots, parts }: Detected): string {
  return `${format.id} ${name} ${keyOfFiles(catalog, [...roots, ...parts])}`;
}

/** Each part as it was last checked, or as it is now if it is among those that are `open`. */
export function partsOf(scope: Scope, open: readonly OpenCheckpoint[] = []): Part[] {
  const { catalog, sideFiles, sums } = scope;
  const { found } = catalog.discovery;
  const isOpen = new Set(open.map((checkpoint) => checkpoint.found));
  const checkpoints = scope.checkpoints.flatMap((at): Part[] => {
    if (isOpen.has(found[at])) return [];
    const problems = catalog.failuresOf(at);
    if (problems.length > 0) return [{ ...emptyPart(found[at].name, 'file', 'read'), problems }];
    return (
      catalog.checked.get(keyOfCheckpoint(catalog, found[at])) ?? [emptyPart(found[at].name, 'checkpoint', 'waiting')]
    );
  });
  const others = [...sideFiles, ...sums.map((file) => [file])].flatMap(
    (files) => catalog.checked.get(keyOfFiles(catalog, files)) ?? emptyPart(files[0].path, 'file', 'waiting'),
  );
  const known = [...open.map((checkpoint) => partIn(catalog, checkpoint)), ...checkpoints, ...others];
  return withTokenizerFindings(withEachCauseOnce([...known, ...strayParts(scope)]));
}

function strayParts({ catalog, covers, absent }: Scope): Part[] {
  const problems = [...catalog.strayProblems.filter(({ file }) => file === undefined || covers(file)), ...absent];
  const reported = new Set(problems.map(({ file }) => file));
  const unknown = catalog.discovery.unrecognized
    .map(({ path }) => path)
    .filter((path) => covers(path) && !reported.has(path) && !sideFileKind(path))
    .filter((path) => !TEXT_NAME.test(path) && !MEDIA_NAME.test(path) && !PLAINLY_OTHER.test(baseName(path)));
  const reason = `Not checked, as ${unknown.length > 1 ? 'they belong' : 'it belongs'} to no checkpoint: ${listed(unknown, 3)}.`;
  return [
    ...Array.from(
      groupBy(problems, ({ file = '' }) => file),
      ([file, own]) => ({ ...emptyPart(file, 'file', 'read'), problems: own }),
    ),
    ...(unknown.length > 0 && catalog.discovery.found.length > 0
      ? [{ ...emptyPart('', 'file', 'read'), checks: [{ name: 'side-files' as const, done: false, reason }] }]
      : []),
  ];
}

/** Drops repeats: a model also reports its broken config, and a joined model the problems of its ranks' files. */
function withEachCauseOnce(parts: Part[]): Part[] {
  const ofSideFiles = parts.flatMap(({ kind, problems }) => (kind === 'checkpoint' || kind === 'file' ? [] : problems));
  const brokenSideFiles = new Set(ofSideFiles.map(({ file }) => file));
  const reported = new Set<string>();
  return parts.map((part) => {
    const isNew = ({ file, message }: Problem): boolean =>
      !reported.has(message) && !(part.kind === 'checkpoint' && brokenSideFiles.has(file));
    const problems = part.problems.filter(isNew);
    for (const { message } of problems) reported.add(message);
    return { ...part, problems };
  });
}
