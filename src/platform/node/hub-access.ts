// The same settings as the Hub's own client reads.
// https://huggingface.co/docs/huggingface_hub/package_reference/environment_variables
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fail } from '../../core/model/problem';
import { hubPlaceOf, type HubAccess } from '../../core/remote/hub-address';
import { causeOf } from './system-error';

/** `given`, completed from the environment. A token is looked for only if one of these URLs is the Hub's. */
export async function hubAccessFor(urls: string[], given: HubAccess, env: NodeJS.ProcessEnv): Promise<HubAccess> {
  const endpoint = given.endpoint ?? env.HF_ENDPOINT;
  if (!urls.some((url) => hubPlaceOf(url, { endpoint }))) return { endpoint };
  const token = given.token ?? (env.HF_TOKEN?.trim() || env.HUGGING_FACE_HUB_TOKEN?.trim() || (await savedToken(env)));
  return { endpoint, token };
}

function savedToken(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const home = env.HF_HOME || join(env.XDG_CACHE_HOME || '~/.cache', 'huggingface');
  const path = (env.HF_TOKEN_PATH || join(home, 'token')).replace(/^~(?=[\\/])/, homedir);
  return readFile(path, 'utf8').catch((thrown: NodeJS.ErrnoException) =>
    thrown.code === 'ENOENT'
      ? undefined
      : fail('unreachable', `The Hub's token in ${path} cannot be read: ${causeOf(thrown)}. Set HF_TOKEN instead.`),
  );
}
