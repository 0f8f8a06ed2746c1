import { createHash, randomBytes } from 'node:crypto';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { compare, onRateLimit, open, report, scan } from '../../api/library/node';
import { Job } from '../../core/io/job';
import { createSession } from '../../session/session';
import { madeCase, mismatches } from '../../testing/corpus';
import { hostFiles } from '../../testing/file-host';
import { COMMIT, hostHub, TOKEN, type HubHost } from '../../testing/hub-host';
import { browserPlatform } from '../browser/platform';
import { urlMeantBy } from '../node/platform';
import { hubPlaceOf } from '../../core/remote/hub-address';

vi.mock('../node/threads', () => ({ workerThreads: { streamsEach: 1, borrow: () => [] } }));

let folder: string;
let hub: HubHost;

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'tensorglass-'));
  hub = await hostHub(folder);
  vi.stubEnv('HF_ENDPOINT', hub.url).stubEnv('HF_HOME', join(folder, 'home'));
  for (const name of ['HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN', 'HF_TOKEN_PATH']) vi.stubEnv(name, '');
});
afterEach(() => {
  hub.close();
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

function writeShard(name: string, tensor: string, data: Buffer, note = ''): void {
  const entry = { dtype: 'U8', shape: [data.length], data_offsets: [0, data.length] };
  const header = Buffer.from(JSON.stringify({ __metadata__: { note }, [tensor]: entry }));
  const length = new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer);
  writeFileSync(join(folder, name), Buffer.concat([length, header, data]));
}

/** Gives its tensor's SHA-256. */
function writeModel(bytes: number): string {
  const data = randomBytes(bytes);
  writeShard('model.safetensors', 'w', data);
  return createHash('sha256').update(data).digest('hex');
}

const first = async (address: string) => (await open(address)).checkpoints[0];
const digestOf = async (checkpoint) => (await scan(checkpoint, { hash: true })).tensors[0].sha256;

test.each([
  ['hf://a/b', 'models a/b main '],
  ['hf://gpt2', 'models gpt2 main '],
  ['hf://a/b.c@v1.0/x y/m%20.bin', 'models a/b.c v1.0 x y/m%20.bin'],
  ['hf://datasets/a/b@refs/pr/3/x/', 'datasets a/b refs/pr/3 x'],
  ['hf://a/b@my%2Fbranch', 'models a/b my/branch '],
  ['https://huggingface.co/a/b/?library=x#y', 'models a/b main '],
  ['https://huggingface.co/a/b/tree/refs%2Fpr%2F1/x%20y', 'models a/b refs/pr/1 x y'],
  ['https://hf.co/gpt2/blob/main/blob/x/m.bin?download=true', 'models gpt2 main blob/x/m.bin'],
  ['https://huggingface.co/datasets/a/b/blob/v1/t.rec', 'datasets a/b v1 t.rec'],
  ['https://huggingface.co/a/b/resolve/main/blob/x/m.bin', 'models a/b main blob/x/m.bin'],
  ['https://example.com/a/b/blob/main/m.bin', ''],
])('%s is understood', (address, place) => {
  expect(Object.values(hubPlaceOf(address, {}) ?? {}).join(' ')).toBe(place);
});

test.each([
  ['example.com/m.gguf', 'https://example.com/m.gguf'],
  ['huggingface.co/a/b', 'https://huggingface.co/a/b'],
  ['localhost:8000/m', 'http://localhost:8000/m'],
  ['gpu-box:8000/m', 'http://gpu-box:8000/m'],
  ['model.ckpt/x', undefined],
  ['runs/7', undefined],
])('the PATH %s means %s', (path, url) => expect(urlMeantBy(path)).toBe(url));

test.each([
  ['safetensors-sharded', 'hf://acme/model'],
  ['tf-v1-sharded', 'hf://acme/model@refs/pr/1/a b'],
  ['tf-v2-saved-model', 'HUB/acme/model/blob/main/a%20b/saved_model.pb'],
  ['lamp-loop-state', 'HUB/acme/model/tree/main/a%20b'],
  ['recordio-images-jpeg', 'hf://datasets/acme/data/a b/train.idx'],
])('%s opens as %s, at one commit', async (name, address) => {
  const { folder: source, expected } = madeCase(name);
  const place = address.endsWith('model') ? folder : join(folder, 'a b');
  cpSync(source, place, { recursive: true, filter: (path) => !path.endsWith('expected.json') });
  hub.pageSize = 2;
  const checkpoint = await first(address.replace('HUB', hub.url));
  await scan(checkpoint);
  expect(mismatches(await report(checkpoint, { hash: true }), expected)).toEqual([]);
  expect(hub.site.requests.filter(({ url }) => !url.includes(COMMIT))).toHaveLength(1);
});

test.each([
  ['hf://acme/modle', 'public', '', 'no such repository, or it is private'],
  ['hf://acme/model', 'private', '', 'HF_TOKEN'],
  ['hf://acme/model', 'private', 'hf_other', 'this token may not read it'],
  ['hf://acme/model', 'gated', '', 'is gated. Ask for access'],
  ['hf://acme/model/model.safetensors', 'gated', 'hf_other', 'has not been let in'],
  ['hf://acme/model', 'public', 'stale', 'wrong or has expired'],
  ['hf://acme/model', 'public', 'hf_a b', 'Copy it again'],
  ['hf://acme/model@mian', 'public', '', 'no such branch'],
  ['hf://acme/model/x/y', 'public', '', 'no such file or folder'],
  ['hf://acme/model/../x', 'public', '', 'cannot have . or ..'],
  ['hf://', 'public', '', 'hf://OWNER/REPO'],
] as const)('%s, %s, with the token %j says "%s"', async (address, access, token, words) => {
  writeModel(100_000);
  hub.access = access;
  vi.stubEnv('HF_TOKEN', token);
  const thrown = await open(address).catch((error) => error);
  const failure = String(thrown);
  expect(failure).toContain(words);
  expect(thrown.problem.needsToken === true).toBe(failure.includes('Give an access token'));
  if (token) expect(failure).not.toContain(token);
});

test("the token comes from the Hub's file, and reaches neither the storage nor the report", async () => {
  const digest = writeModel(9e6);
  mkdirSync(join(folder, 'home'));
  writeFileSync(join(folder, 'home/token'), `${TOKEN}\r\n`);
  hub.access = 'private';
  const checkpoint = await first('hf://acme/model/model.safetensors');
  expect(await digestOf(checkpoint)).toBe(digest);
  expect(JSON.stringify(await report(checkpoint))).not.toContain(TOKEN);
  expect(hub.leaked).toEqual([]);
});

test('a signed address is used until it expires, and then renewed', async () => {
  const digest = writeModel(20e6);
  const checkpoint = await first('hf://acme/model');
  await scan(checkpoint);
  hub.site.requests.length = 0;
  hub.epoch++;
  expect(await digestOf(checkpoint)).toBe(digest);
  expect([1, 2]).toContain(hub.site.requests.length);
});

test('an address that is bound to its Range is soon not tried again', async () => {
  const digest = writeModel(30e6);
  hub.rangeBound = true;
  expect(await digestOf(await first('hf://acme/model'))).toBe(digest);
  const resolves = hub.site.requests.filter(({ url }) => url.includes('/resolve/'));
  expect(hub.storage.requests.length - resolves.length).toBeLessThanOrEqual(2);
});

test('a rate limit is waited out for as long as the Hub says, and announced', async () => {
  const digest = writeModel(100_000);
  hub.limited = 1;
  const messages: string[] = [];
  const stop = onRateLimit(({ message }) => messages.push(message));
  expect(await digestOf(await first('hf://acme/model').finally(stop))).toBe(digest);
  expect(messages).toEqual([expect.stringMatching(/rate limit .* Waiting 2 s.* token/)]);
});

test('an outage in mid-scan fails the scan and the comparison by its cause, and a later call goes on', async () => {
  const digest = writeModel(9e6);
  const [checkpoint, local] = [await first('hf://acme/model'), await first(folder)];
  hub.epoch++;
  hub.access = 'private';
  const failure = { problem: { code: 'unreachable', message: expect.stringMatching(/model.safetensors .* private/) } };
  await expect(scan(checkpoint)).rejects.toMatchObject(failure);
  await expect(compare(local, checkpoint)).rejects.toMatchObject(failure);
  hub.access = 'public';
  expect(await digestOf(checkpoint)).toBe(digest);
});

describe('163 shards with headers of 100 kB', () => {
  const SHARDS = 163;
  const names = Array.from(
    { length: SHARDS },
    (_, n) => `model-${String(n + 1).padStart(5, '0')}-of-00163.safetensors`,
  );
  const forShards = ({ requests }) => requests.filter(({ url }) => names.some((name) => url.includes(name))).length;
  const expectListed = async (address: string) => expect((await first(address)).tensors).toHaveLength(SHARDS);

  beforeEach(() => {
    for (const name of names) {
      writeShard(name, name, Buffer.alloc(1), 'x'.repeat(100_000));
      truncateSync(join(folder, name), 1e9);
    }
    const index = { weight_map: Object.fromEntries(names.map((name) => [name, name])) };
    writeFileSync(join(folder, 'model.safetensors.index.json'), JSON.stringify(index));
  });

  test.each(['', '/model.safetensors.index.json'])('take two requests each from hf://acme/model%s', async (path) => {
    await expectListed(`hf://acme/model${path}`);
    expect(forShards(hub.storage)).toBe(2 * SHARDS);
    expect(hub.site.requests.length - forShards(hub.site)).toBeLessThan(10);
  });

  test.each(['model.safetensors.index.json', names[5]])('take two requests each by the URL of %s', async (name) => {
    const host = await hostFiles(folder);
    await expectListed(host.url + name).finally(() => host.close());
    expect(forShards(host)).toBe(2 * SHARDS);
    expect(host.requests.length - 2 * SHARDS).toBeLessThan(10);
  });
});

test('a remote .rec has its first records before any scan', async () => {
  const record = Buffer.concat([Buffer.from('0a23d7cee8030000', 'hex'), Buffer.alloc(1000, 'a')]);
  writeFileSync(join(folder, 'train.rec'), Buffer.concat(Array(20_000).fill(record)));
  const session = createSession(browserPlatform());
  const refs = await session.locate(new Job(), ['hf://acme/model'], { endpoint: hub.url });
  const { records } = (await session.open(new Job(), refs)).checkpoint!;
  expect(records).toMatchObject({ complete: false });
  expect(records!.count).toBeGreaterThan(100);
  expect(hub.storage.asked()).toBeLessThan(3e6);
});

test.each([
  ['tf-v1-sharded', 'model.ckpt-?????-of-00003'],
  ['tf-v2-sharded', '/elsewhere/model.ckpt'],
])('the address of the checkpoint file of %s, without a scheme, opens the step', async (name, named) => {
  const { folder: source, expected } = madeCase(name);
  cpSync(source, folder, { recursive: true });
  writeFileSync(join(folder, 'checkpoint'), `model_checkpoint_path: "${named}"\n`);
  const host = await hostFiles(folder);
  const { tensors } = await first(`${host.url.slice('http://'.length)}checkpoint`).finally(() => host.close());
  expect(tensors).toHaveLength(expected.tensors.length);
});

test('a file is held against the SHA-256 in the listing, and is fetched about once for both', async () => {
  const bytes = 8 * 2 ** 20;
  writeModel(bytes);
  hub.digests['model.safetensors'] = createHash('sha256')
    .update(readFileSync(join(folder, 'model.safetensors')))
    .digest('hex');
  expect((await scan(await first('hf://acme/model'))).verdict).toMatch(/^Nothing wrong found.*The checksums match/);
  expect(hub.storage.asked()).toBeLessThan(1.3 * bytes);
  writeModel(bytes);
  expect((await scan(await first('hf://acme/model'))).problems).toMatchObject([{ code: 'bad-checksum' }]);
});

test("the Hub client's switches are obeyed: no token unasked, and offline the cache", async () => {
  const digest = writeModel(100);
  hub.access = 'private';
  vi.stubEnv('HF_TOKEN', TOKEN).stubEnv('HF_HUB_DISABLE_IMPLICIT_TOKEN', 'true');
  await expect(first('hf://acme/model')).rejects.toThrow('token');
  expect((await open('hf://acme/model', { hub: { token: TOKEN } })).checkpoints).toHaveLength(1);

  hub.close();
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  await expect(first('hf://acme/model')).rejects.toThrow('HF_HUB_OFFLINE is set');
  const cached = join(folder, 'home/hub/models--acme--model');
  cpSync(join(folder, 'model.safetensors'), join(cached, 'snapshots', COMMIT, 'model.safetensors'));
  mkdirSync(join(cached, 'refs'));
  writeFileSync(join(cached, 'refs/main'), COMMIT);
  expect(await digestOf(await first('hf://acme/model'))).toBe(digest);
});
