import { array, integer, minValue, number, object, optional, parseJson, pipe, safeParse, string } from 'valibot';
import type { DroppedFile, FileLocation } from '../file-ref';
import { readUpTo } from '../../core/io/byte-source';
import { staysInside } from '../../core/io/paths';
import { browserFile } from '../browser/file';
import { fileAddress, pathOf, companionAddress } from './address';
import { bodyOf, firstContact, probe, type Absence } from './probe';
import { get, refusal, unreachable, type Answer } from './request';

const MAX_LISTING_BYTES = 64 * 2 ** 20;
/** Formats are told apart by both ends of a file. */
const TAIL_BYTES = 4096;

const LISTED_FILE = object({ path: string(), size: pipe(number(), integer(), minValue(0)), etag: optional(string()) });
const LISTING = pipe(string(), parseJson(), object({ files: array(LISTED_FILE) }));

/** The files at these addresses, and a way to the shards, blobs and indexes that lie beside them. */
export async function locateUrls(addresses: string[]): Promise<FileLocation<DroppedFile>[]> {
  const urls = [...new Set(addresses)].map(fileAddress);
  const folders = urls.filter(({ pathname }) => pathname.endsWith('/'));
  const singles = urls.filter((url) => !folders.includes(url));
  const listed = await Promise.all(folders.map(listing));
  // Files of one name, as in two steps' folders, are told apart by the folder.
  const parts = new Set(singles.map((url) => pathOf(url))).size === singles.length ? 1 : 2;
  const given = await Promise.all(
    singles.map(async (url) => {
      const path = pathOf(url, parts);
      const found = await probe(path, url.href);
      return 'why' in found ? unreachable(path, url.href, found.why) : found;
    }),
  );
  const lookUp = async (path: string): Promise<DroppedFile | undefined> => {
    const places = singles.flatMap((url, index) => {
      const folder = given[index].path.replace(/[^/]*$/, '');
      return path.startsWith(folder) ? [companionAddress(url, path.slice(folder.length))] : [];
    });
    for (const { href } of new Map(places.map((url) => [url.origin + url.pathname, url])).values()) {
      const found = await probe(path, href);
      if ('why' in found) continue;
      // Fetched now, beside the other look-ups, it is at hand when the files are read one after another.
      await readUpTo(browserFile(found), Math.max(0, found.file.size - TAIL_BYTES), TAIL_BYTES);
      return found;
    }
    return undefined;
  };
  return [{ files: listed.flat() }, { files: given, lookUp }];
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
    return parsed.output.files
      .filter(({ path }) => staysInside(path))
      .map(({ path, size, etag }) => ({ path, file: { url: companionAddress(url, path).href, size, version: etag } }));
  };
  const name = `The folder ${pathOf(url)}/`;
  const found = await firstContact(name, url.href, () => get(url.href, undefined, receive));
  return 'why' in found ? unreachable(name, url.href, found.why) : found;
}
