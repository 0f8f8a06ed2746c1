import { array, integer, minValue, number, object, optional, parseJson, pipe, safeParse, string } from 'valibot';
import type { DroppedFile, FileLocation } from '../file-ref';
import { readUpTo } from '../../core/io/byte-source';
import { error, toProblem, type Problem } from '../../core/model/problem';
import { browserFile } from '../browser/file';
import { companionAddress, distinctFolders, fileAddress, pathOf, placeOf } from './address';
import { listedFiles } from './listing';
import { bodyOf, firstContact, probe, type Absence } from './probe';
import { get, refusal, unreachable, type Answer } from './request';

const MAX_LISTING_BYTES = 64 * 2 ** 20;
/** Formats are told apart by both ends of a file. */
const TAIL_BYTES = 4096;

const LISTED_FILE = object({ path: string(), size: pipe(number(), integer(), minValue(0)), etag: optional(string()) });
const LISTING = pipe(string(), parseJson(), object({ files: array(LISTED_FILE) }));

/** The files at these addresses, and a way to the shards, blobs and indexes that lie beside them. */
export async function locateUrls(addresses: string[]): Promise<FileLocation<DroppedFile>[]> {
  const urls = [...new Set(addresses.map((address) => fileAddress(address).href))].map((href) => new URL(href));
  const lists = await Promise.all(urls.map(async (url) => (url.pathname.endsWith('/') ? listing(url) : undefined)));
  const names = urls.map((url, index) => lists[index]?.map(({ path }) => path) ?? [pathOf(url)]);
  const bases = distinctFolders(urls, names).map((prefix, index): Base => ({ url: urls[index], prefix }));
  const listed = bases.flatMap((base, index) =>
    (lists[index] ?? []).map((file) => within(base, { ...file, path: base.prefix + file.path })),
  );
  const singles = bases.filter((_, index) => !lists[index]);
  const given = await Promise.all(
    singles.map(async (base) => {
      const path = base.prefix + pathOf(base.url);
      const found = await probe(path, base.url.href);
      return 'why' in found ? unreachable(path, base.url.href, found.why) : within(base, found);
    }),
  );
  return [{ files: listed }, { files: given, lookUp: (path) => lookUp(path, singles) }];
}

/** An address that was given, and the folder in which its files are shown. */
interface Base {
  url: URL;
  prefix: string;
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
    const found = await probe(path, href);
    if ('why' in found) return found.isCertain ? undefined : unreachable(path, href, found.why);
    // Fetched now, beside the other look-ups, it is at hand when the files are read one after another.
    await readUpTo(browserFile(found), Math.max(0, found.file.size - TAIL_BYTES), TAIL_BYTES);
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
