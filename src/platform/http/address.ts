import { fail } from '../../core/model/problem';
import { unescaped } from '../../core/remote/hub-address';

/** Where the bytes are, for an address as people copy it. */
export function fileAddress(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    fail(
      'unsupported',
      `${address.split('?')[0]} is not an http or https address. For a bucket, use its https or signed URL.`,
    );
  }
  if (url.username || url.password) {
    fail('unreachable', `The address on ${url.host} holds a user name, which browsers refuse. Use a signed URL.`);
  }
  url.hash = '';
  return url;
}

/** `path` in the folder of `base`. The query goes along, since some signatures cover a whole folder. */
export function companionAddress(base: URL, path: string): URL {
  const wellFormed = path.replace(/\p{Surrogate}/gu, '\uFFFD');
  const url = new URL(`./${wellFormed.split('/').map(encodeURIComponent).join('/')}`, base);
  url.search = base.search;
  return url;
}

/** The last `parts` parts of the address's path, as a file would be named. */
export function pathOf({ pathname }: URL, parts = 1): string {
  return unescaped(pathname.split('/').filter(Boolean).slice(-parts).join('/'));
}

/**
 * The folder to put each address's files in, so that those of two addresses never share a path. It is as little of the
 * address as will do, and nothing if `names` (the paths of each address's files) all differ.
 */
export function distinctFolders(urls: URL[], names: string[][]): string[] {
  if (new Set(names.flat()).size === names.flat().length) return urls.map(() => '');
  const places = urls.map((url) => placeOf(url).split('/'));
  const count = new Set(places.map(String)).size;
  for (let depth = 1; places.some(({ length }) => length >= depth); depth++) {
    const folders = places.map((parts) => `${parts.slice(-depth).join('/')}/`);
    const paths = names.flatMap((own, index) => own.map((name) => folders[index] + name));
    if (new Set(folders).size === count && new Set(paths).size === paths.length) return folders;
  }
  // They differ only in their queries, as two versions of one object do.
  return urls.map((_, index) => `${index + 1}/`);
}

/** The host and folder of an address, without its query, which may be a secret. */
export function placeOf(url: URL): string {
  return [url.host, pathOf(new URL('.', url), Infinity)].filter(Boolean).join('/');
}
