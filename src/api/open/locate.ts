import { mapConcurrently } from '../../core/io/concurrently';
import { Job } from '../../core/io/job';
import { staysInside } from '../../core/io/paths';
import type { FileLocation, FileRef } from '../../platform/file-ref';
import { FORMATS } from '../../formats/registry';
import type { HubAccess } from '../../core/remote/hub-address';
import { folderOf } from '../../core/io/paths';
import { isModelName } from '../../models/file-names';
import { ModelFolder } from '../../models/folder';
import type { Platform } from '../../platform/platform';
import type { Catalog } from './catalog';
import { open } from './open';
import { originOf, withFiles } from './origin';

/** A graph leads to an index, that to a data file, and that to the others. Ranks of unknown number double each round. */
const MAX_ROUNDS = 16;
/** A data set can have thousands of shards, each with its index and list. Any beyond this are reported as missing. */
const MAX_LOOK_UPS = { remote: 2000, local: 100_000 };

/** The files at these paths or URLs, with the shards, blobs and indexes that belong with them. */
export async function locate<Ref extends FileRef>(
  platform: Platform<Ref>,
  addresses: string[],
  job: Job,
  hub?: HubAccess,
): Promise<Ref[]> {
  return gather(platform, await job.abandoning(platform.locate(addresses, job, hub)), job);
}

/**
 * As `locate` and then `open`. One file on disk has to be opened to learn what belongs with it, and that is not done twice.
 * With `isModel`, a file of any format brings the config and the tokenizer that lie beside it.
 */
export async function locateAndOpen<Ref extends FileRef>(
  platform: Platform<Ref>,
  addresses: string[],
  job: Job,
  hub?: HubAccess,
  isModel = false,
): Promise<Catalog> {
  const locations = await job.abandoning(platform.locate(addresses, job, hub));
  const { files = [], lookUp } = locations.length === 1 ? locations[0] : {};
  if (!lookUp || files.length !== 1 || platform.isRemote(files[0]))
    return open(platform, await gather(platform, locations, job), job);

  // A model's config and tokenizer are known by their names, so it need not be opened again for each.
  const [{ path }] = files;
  const isUsual = isModelName(path) || path.endsWith('.safetensors');
  const name = isUsual ? path : `${folderOf(path)}model.safetensors`;
  const given =
    isUsual || (isModel && !path.endsWith('.gguf'))
      ? await withSought(platform, files, lookUp, job, (refs) => soughtByFolder(platform, refs, name))
      : files;
  let catalog: Catalog | undefined;
  const refs = await withSought(platform, given, lookUp, job, async (held) => {
    catalog = await open(platform, [...held], job);
    // What an archive's members lack is not to be taken from beside the archive.
    return catalog.origin.fileSet.unpacked.size > 0 ? [] : job.abandoning(soughtIn(catalog));
  });
  return catalog?.origin.refs.length === refs.length ? catalog : open(platform, refs, job);
}

async function gather<Ref extends FileRef>(
  platform: Platform<Ref>,
  locations: FileLocation<Ref>[],
  job: Job,
): Promise<Ref[]> {
  const refs: Ref[] = [];
  const held = new Set<string>();
  const seek = (own: Ref[]): Promise<string[]> => {
    const provisional = own.map((ref) => ({ ...ref, provisional: true }));
    return job.abandoning(open(platform, provisional, new Job()).then(soughtIn));
  };
  for (const { files, lookUp } of locations) {
    // A shell's `*` names every shard, and the first has already led to the rest.
    if (files.every(({ path }) => held.has(path))) continue;
    const found = lookUp ? await withSought(platform, files, lookUp, job, seek) : files;
    for (const ref of found) if (!held.has(ref.path)) refs.push(ref);
    for (const { path } of found) held.add(path);
  }
  return refs;
}

/**
 * `given`, and the files that belong with them. The readers ask for those by name, so in each round `seek` opens what
 * there is, and what was asked for in vain is looked up.
 */
async function withSought<Ref extends FileRef>(
  platform: Platform<Ref>,
  given: Ref[],
  lookUp: (path: string) => Promise<Ref | undefined>,
  job: Job,
  seek: (refs: Ref[]) => Promise<string[]>,
): Promise<Ref[]> {
  const refs = [...given];
  const tried = new Set<string>();
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const held = new Set(refs.map(({ path }) => path));
    const wanted = (await seek(refs))
      .filter((path) => !held.has(path) && !tried.has(path) && staysInside(path))
      .slice(0, MAX_LOOK_UPS[given.some((ref) => platform.isRemote(ref)) ? 'remote' : 'local'] - tried.size);
    for (const path of wanted) tried.add(path);
    job.expect(wanted.length);
    const answers = await mapConcurrently(wanted, (path) => job.step(1).then(() => lookUp(path)));
    const found = answers.filter((ref) => ref !== undefined);
    if (found.length === 0) break;
    refs.push(...found);
  }
  return refs;
}

async function soughtIn(catalog: Catalog): Promise<string[]> {
  for (const index of catalog.discovery.found.keys()) await catalog.inspect(index);
  const leads = catalog.discovery.unrecognized.flatMap((probe) =>
    FORMATS.flatMap(({ leadsFrom }) => leadsFrom?.(probe) ?? []),
  );
  return [...new Set([...catalog.origin.fileSet.sought, ...leads])];
}

async function soughtByFolder<Ref extends FileRef>(
  platform: Platform<Ref>,
  refs: Ref[],
  name: string,
): Promise<string[]> {
  const origin = originOf(platform, refs);
  await withFiles([origin], () => ModelFolder.open({ name }, origin.fileSet));
  return [...origin.fileSet.sought];
}
