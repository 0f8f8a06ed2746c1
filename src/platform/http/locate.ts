import { array, integer, minValue, number, object, optional, parseJson, pipe, safeParse, string } from 'valibot';
import type { DroppedFile, FileLocation } from '../file-ref';
import { error, toProblem, type Problem } from '../../core/model/problem';
import { companionAddress, distinctFolders, fileAddress, pathOf, placeOf } from './address';
import { listedFiles } from './listing';
import type { HubFiles } from './hub';
import { hubPlaceOf, isHubName, type HubAccess } from '../../core/remote/hub-address';
import { bodyOf, firstContact, probe, type Absence } from './probe';
import { get, refusal, unreachable, type Answer } from './request';

const MAX_LISTING_BYTES = 64 * 2 ** 20;

const LISTED_FILE = object({ path: string(), size: pipe(number(), integer(), minValue(0)), etag: optional(string()) });
const LISTING = pipe(string(), parseJson(), object({ files: array(LISTED_FILE) }));

/** The files at these addresses, and a way to the shards, blobs and indexes that lie beside them. */
export async function locateUrls(addresses: string[], hub: HubAccess = {}): Promise<FileLocation<DroppedFile>[]> {
  const distinct = new Set(addresses.map((address) => (isHubName(address) ? address : fileAddress(address).href)));
  const sources = await Promise.all([...distinct].map((address) => sourceAt(address, hub)));
  const names = sources.map(({ url, files }) => files?.map(({ path }) => path) ?? [pathOf(url)]);
  const prefixes = distinctFolders(
    sources.map(({ url }) => url),
    names,
  );
  const bases = sources.map((source, index): Base => ({ ...source, prefix: prefixes[index] }));
  const listedIn = (base: Base): DroppedFile[] => base.files?.map((file) => prefixed(base, file)) ?? [];
  const loneFiles = bases.filter((base) => !base.files || base.lookUp);
  const given = await Promise.all(
    loneFiles.map(async (base) => {
      if (base.files) return listedIn(base);
      const path = base.prefix + pathOf(base.url);
      const found = await probe(path, base.url.href);
      return 'why' in found ? unreachable(path, base.url.href, found.why) : within(base, found);
    }),
  );
  return [
    { files: bases.filter((base) => !loneFiles.includes(base)).flatMap(listedIn) },
    { files: given.flat(), lookUp: (path) => lookUp(path, loneFiles) },
  ];
}

/** Its files are absent where the address is a plain file's. */
type Source = Pick<HubFiles, 'url'> & Partial<HubFiles>;

async function sourceAt(address: string, hub: HubAccess): Promise<Source> {
  const place = hubPlaceOf(address, hub);
  if (place) return (await import('./hub')).hubFiles(place, hub);
  const url = new URL(address);
  return { url, files: url.pathname.endsWith('/') ? await listing(url) : undefined };
}

/** An address that was given, and the folder in which its files are shown. */
interface Base extends Source {
  prefix: string;
}

function prefixed(base: Base, file: DroppedFile): DroppedFile {
  return within(base, { ...file, path: base.prefix + file.path });
}

function within({ url, prefix }: Base, file: DroppedFile): DroppedFile {
  const place = `${placeOf(url)}/`;
  return {
    ...file,
    folder: (place.endsWith(prefix) ? place.slice(0, place.length - prefix.length) : place).slice(0, -1),
  };
}

async function lookUp(path: string, bases: Base[]): Promise<DroppedFile | undefined> {
  const around = bases.filter(({ prefix }) => path.startsWith(prefix));
  const answers = await Promise.all(
    [...new Map(around.map((base) => [placeOf(base.url), base])).values()].map((base) => beside(base, path)),
  );
  const found = answers.filter((file) => file && !file.failure);
  if (found.length < 2) return found.at(0) ?? answers.find(Boolean);
  const message = `${path} lies beside more than one of these addresses, so it is not clear which is meant. Open one checkpoint at a time.`;
  return standIn(path, around[0].url.href, error('ambiguous-file', message, { file: path }));
}

/** Undefined only if the server says that there is no such file. */
async function beside(base: Base, path: string): Promise<DroppedFile | undefined> {
  const { href } = companionAddress(base.url, path.slice(base.prefix.length));
  try {
    if (base.lookUp) {
      const listed = await base.lookUp(path.slice(base.prefix.length));
      return listed && prefixed(base, listed);
    }
    const found = await probe(path, href);
    if ('why' in found) return found.isCertain ? undefined : unreachable(path, href, found.why);
    return within(base, found);
  } catch (thrown) {
    return standIn(path, href, toProblem(thrown, path));
  }
}

function standIn(path: string, url: string, failure: Problem): DroppedFile {
  return { path, file: { url, size: 0 }, failure };
}

/** A folder's address must answer with a list of its files, as the launcher's does. */
async function listing(url: URL): Promise<DroppedFile[]> {
  const receive = async (answer: Answer): Promise<DroppedFile[] | Absence> => {
    const body = answer.response.ok ? await bodyOf(answer, MAX_LISTING_BYTES) : undefined;
    const parsed = safeParse(LISTING, new TextDecoder().decode(body));
    if (!parsed.success) {
      const cause = answer.response.ok ? 'it gives no list of files.' : refusal(answer.response.status);
      return { why: `${cause} Give the address of one of the checkpoint's files, and the others are found.` };
    }
    return listedFiles(url, parsed.output.files);
  };
  const name = `The folder ${pathOf(url)}/`;
  const found = await firstContact(name, url.href, () => get(url.href, undefined, receive));
  return 'why' in found ? unreachable(name, url.href, found.why) : found;
}
