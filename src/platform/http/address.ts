import { fail } from '../../core/model/problem';

const HUGGING_FACE = new Set(['huggingface.co', 'www.huggingface.co', 'hf.co']);
/** A repository is `name` or `owner/name`, perhaps after its kind. */
const BLOB_PAGE = /^((?:\/(?:datasets|spaces))?(?:\/[^/]+){1,2}?)\/blob\/(?=[^/]+\/.)/;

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
  if (HUGGING_FACE.has(url.hostname)) url.pathname = url.pathname.replace(BLOB_PAGE, '$1/resolve/');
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
  const path = pathname.split('/').filter(Boolean).slice(-parts).join('/');
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
