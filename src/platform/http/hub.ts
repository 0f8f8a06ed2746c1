// Lists a repository of the Hugging Face Hub at one commit, so that no two files can come from different ones.
import * as v from 'valibot';
import { entryOf } from '../../core/collections';
import { readUpTo } from '../../core/io/byte-source';
import { baseName, folderOf, staysInside } from '../../core/io/paths';
import { grouped } from '../../core/text/humanize';
import type { DroppedFile } from '../file-ref';
import { companionAddress } from './address';
import { httpFile } from './file';
import {
  checkedToken,
  endpointOf,
  type HubAccess,
  type HubCredentials,
  type HubPlace,
} from '../../core/remote/hub-address';
import { hubRefusal, type Refusal } from './hub-refusal';
import { bodyOf, firstContact } from './probe';
import { get, refusal, unreachable, type Answer } from './request';

const MAX_ANSWER_BYTES = 64 * 2 ** 20;
const MAX_FILES = 100_000;
const NEXT_PAGE = /<([^>]+)>\s*;\s*rel="?next"?/;

const Revision = v.object({ sha: v.pipe(v.string(), v.regex(/^[\da-f]{40,64}$/)) });
const Tree = v.array(
  v.object({
    type: v.string(),
    path: v.string(),
    size: v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0)), 0),
    lfs: v.nullish(v.object({ oid: v.string() })),
  }),
);

type Listed = Pick<DroppedFile, 'sha256'> & { size: number };

/** What an address on the Hub leads to. Paths are relative to `url`, which is a folder's. */
export interface HubFiles {
  url: URL;
  files: DroppedFile[];
  /** Where a file was named, and not a folder. */
  lookUp?: (path: string) => Promise<DroppedFile | undefined>;
}

/** A failure that may only mean that a path is no folder. */
type Failure = Refusal & { isEntry?: boolean };

export async function hubFiles(place: HubPlace, access: HubAccess): Promise<HubFiles> {
  const repository = new Repository(place, access);
  const commit = await repository.commit();
  const whole = await repository.list(commit, place.path, true);
  const folder = whole ? place.path && `${place.path}/` : folderOf(place.path);
  const url = repository.addressOf(commit, folder);
  const fileAt = (path: string, { size, sha256 }: Listed): DroppedFile => ({
    path,
    sha256,
    file: { url: companionAddress(url, path).href, size, version: commit, hub: repository.credentials },
  });

  if (whole) {
    const inside = [...whole].filter(([path]) => path.startsWith(folder));
    const files = inside.map(([path, listed]) => ({ ...fileAt(path.slice(folder.length), listed), namedFolder: '' }));
    if (files.length === 0) repository.fail('it has no files.');
    await confirmAccess(files.reduce((largest, next) => (next.file.size > largest.file.size ? next : largest)));
    return { url, files };
  }
  const listings = new Map<string, ReturnType<Repository['list']>>();
  const lookUp = async (path: string): Promise<DroppedFile | undefined> => {
    const parent = folderOf(folder + path).slice(0, -1);
    const listed = (await entryOf(listings, parent, () => repository.list(commit, parent, false)))?.get(folder + path);
    return listed && fileAt(path, listed);
  };
  const given = (await lookUp(baseName(place.path))) ?? repository.fail('the repository has no such file or folder.');
  await confirmAccess(given);
  return { url, files: [given], lookUp };
}

/** Anyone may list a gated repository. One refusal says that better than one for each file, and the bytes are kept. */
async function confirmAccess({ path, file }: DroppedFile): Promise<void> {
  if ('url' in file) await readUpTo(httpFile(path, file), 0, 1);
}

class Repository {
  readonly credentials: HubCredentials;
  readonly #place: HubPlace;
  readonly #endpoint: string;
  /** As messages call it. */
  readonly #name: string;

  constructor(place: HubPlace, access: HubAccess) {
    this.credentials = { token: checkedToken(access.token) };
    this.#place = place;
    this.#endpoint = endpointOf(access);
    const { revision, path } = place;
    this.#name = `hf://${this.#home}${revision === 'main' ? '' : `@${revision}`}${path && `/${path}`}`;
  }

  get #home(): string {
    const { kind, repository } = this.#place;
    return kind === 'models' ? repository : `${kind}/${repository}`;
  }

  get #api(): string {
    return `${this.#endpoint}/api/${this.#place.kind}/${this.#place.repository}`;
  }

  addressOf(commit: string, folder: string): URL {
    return companionAddress(new URL(`${this.#endpoint}/${this.#home}/resolve/${commit}/`), folder);
  }

  /** A file's X-Repo-Commit would tell it too, but that comes with a redirect, whose headers no page can read. */
  async commit(): Promise<string> {
    const answer = await this.#ask(`${this.#api}/revision/${encodeURIComponent(this.#place.revision)}`, Revision);
    return 'why' in answer ? this.fail(answer.why, answer.needsToken) : answer.body.sha;
  }

  /** Files by path. Undefined if there is no such folder. */
  async list(commit: string, folder: string, recursive: boolean): Promise<Map<string, Listed> | undefined> {
    const root = new URL(`${this.#api}/tree/${commit}/`);
    const files = new Map<string, Listed>();
    const asked = new Set<string>();
    let url: string | undefined = `${companionAddress(root, folder).href.replace(/\/$/, '')}?recursive=${recursive}`;
    while (url && !asked.has(url)) {
      asked.add(url);
      const answer: Failure | Page<typeof Tree> = await this.#ask(url, Tree);
      if ('why' in answer)
        return answer.isEntry && folder !== '' ? undefined : this.fail(answer.why, answer.needsToken);
      for (const { type, path, size, lfs } of answer.body) {
        // A gated repository shows asterisks to those who may only list it.
        const sha256 = lfs && /^[\da-f]{64}$/.test(lfs.oid) ? lfs.oid : undefined;
        if (type === 'file' && staysInside(path)) files.set(path, { size, sha256 });
      }
      if (files.size > MAX_FILES) this.fail(`it has more than ${grouped(MAX_FILES)} files. Name a folder in it.`);
      // A mirror may pass on the Hub's own link, and the token is for the endpoint alone.
      url = answer.next && root.origin + answer.next.pathname + answer.next.search;
    }
    return files.has(folder) ? undefined : files;
  }

  fail(why: string, needsToken?: true): never {
    return unreachable(this.#name, this.#endpoint, why, needsToken);
  }

  #ask<Schema extends v.GenericSchema>(url: string, schema: Schema): Promise<Failure | Page<Schema>> {
    const receive = async (answer: Answer): Promise<Failure | Page<Schema>> => {
      const { response } = answer;
      if (!response.ok) {
        const refused = hubRefusal(response, this.credentials) ?? { why: refusal(response.status) };
        return { ...refused, isEntry: response.status === 404 };
      }
      const text = new TextDecoder().decode(await bodyOf(answer, MAX_ANSWER_BYTES));
      const parsed = v.safeParse(v.pipe(v.string(), v.parseJson()), text);
      const body = v.safeParse(schema, parsed.output);
      if (!body.success) return { why: "the answer is not the Hub's. Check the Hub's address, and any proxy." };
      const next = NEXT_PAGE.exec(response.headers.get('link') ?? '')?.[1];
      return { body: body.output, next: next === undefined ? undefined : new URL(next, url) };
    };
    return firstContact(this.#name, url, () => get(url, undefined, receive, { hub: this.credentials }));
  }
}

interface Page<Schema extends v.GenericSchema> {
  body: v.InferOutput<Schema>;
  next: URL | undefined;
}
