// The same settings as the Hub's own client reads.
// https://huggingface.co/docs/huggingface_hub/package_reference/environment_variables
import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { staysInside } from '../../core/io/paths';
import { fail } from '../../core/model/problem';
import { hubPlaceOf, type HubAccess, type HubPlace } from '../../core/remote/hub-address';
import { causeOf } from './system-error';

function isSet(value = ''): boolean {
  return /^(1|on|yes|true)$/i.test(value);
}

/** What a variable says, or else the entry of that name in the client's folder. */
function placeOf(stated: string | undefined, name: string, env: NodeJS.ProcessEnv): string {
  const home = env.HF_HOME || join(env.XDG_CACHE_HOME || '~/.cache', 'huggingface');
  return (stated || join(home, name)).replace(/^~(?=[\\/])/, homedir);
}

/** If the environment says to stay offline, each of the Hub's addresses gives way to its place in the local cache. */
export function withHubCache(addresses: string[], given: HubAccess, env: NodeJS.ProcessEnv): Promise<string[]> {
  const access = { endpoint: given.endpoint ?? env.HF_ENDPOINT };
  const isOffline = isSet(env.HF_HUB_OFFLINE || env.TRANSFORMERS_OFFLINE);
  return Promise.all(
    addresses.map(async (address) => {
      const place = isOffline ? hubPlaceOf(address, access) : undefined;
      return place ? cachedPath(place, env) : address;
    }),
  );
}

async function cachedPath({ kind, repository, revision, path }: HubPlace, env: NodeJS.ProcessEnv): Promise<string> {
  const cache = placeOf(env.HF_HUB_CACHE || env.HUGGINGFACE_HUB_CACHE, 'hub', env);
  const folder = join(cache, `${kind}--${repository.replace('/', '--')}`);
  const commit = await readFile(join(folder, 'refs', revision), 'utf8').catch(() => revision);
  const place = join(folder, 'snapshots', commit.trim(), path);
  if (staysInside(revision) && (await stat(place).catch(() => undefined))) return place;
  const what = `${repository}@${revision}${path && `/${path}`}`;
  return fail(
    'missing-file',
    `HF_HUB_OFFLINE is set, and the cache in ${cache} does not have ${what}. Unset it to fetch that.`,
  );
}

/** `given`, completed from the environment. A token is looked for only if one of these URLs is the Hub's. */
export async function hubAccessFor(urls: string[], given: HubAccess, env: NodeJS.ProcessEnv): Promise<HubAccess> {
  const endpoint = given.endpoint ?? env.HF_ENDPOINT;
  if (!urls.some((url) => hubPlaceOf(url, { endpoint }))) return { endpoint };
  if (isSet(env.HF_HUB_DISABLE_IMPLICIT_TOKEN)) return { endpoint, token: given.token };
  const token = given.token ?? (env.HF_TOKEN?.trim() || env.HUGGING_FACE_HUB_TOKEN?.trim() || (await savedToken(env)));
  return { endpoint, token };
}

function savedToken(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const path = placeOf(env.HF_TOKEN_PATH, 'token', env);
  return readFile(path, 'utf8').catch((thrown: NodeJS.ErrnoException) =>
    thrown.code === 'ENOENT'
      ? undefined
      : fail('unreachable', `The Hub's token in ${path} cannot be read: ${causeOf(thrown)}. Set HF_TOKEN instead.`),
  );
}
