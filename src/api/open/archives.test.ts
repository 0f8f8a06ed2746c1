import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { linkSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { memorySource, readBytes } from '../../core/io/byte-source';
import { Job } from '../../core/io/job';
import { caseOfEachFormat, contentsOf, madeCase, mismatches } from '../../testing/corpus';
import { filesAt, filesOf, reportFrom, scannedSession } from '../../testing/sessions';
import { Deflated } from '../../containers/deflated';
import { zipOf } from '../../testing/written-files';

const model = contentsOf(madeCase('gguf-plain-types'))['model.gguf'];
const reportOn = async (files) => reportFrom(await scannedSession(filesOf(files)));
const names = ({ checkpoints }) => checkpoints.map(({ name }) => name);
const messages = ({ problems }) => problems.map(({ message }) => message).join('\n');

/** By the system's tar. `more` adds to the folder before it is packed. */
function tarOf(files, flags = [], more = () => {}) {
  const folder = mkdtempSync(join(tmpdir(), 'tar-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  more(folder);
  return new Uint8Array(execFileSync('tar', ['-c', ...flags, '-f', '-', '-C', folder, '.'], { maxBuffer: 2 ** 26 }));
}

test.each(caseOfEachFormat())('$name is the same in a .tar.gz and in a zip', async (sample) => {
  const files = sample.dropped.flatMap((place) => filesAt(place));
  const contents = Object.fromEntries(files.map(({ path, content }) => [path, readFileSync(content)]));
  for (const archive of [gzipSync(tarOf(contents)), await zipOf(contents)]) {
    expect(mismatches(await reportOn({ 'any name': new Uint8Array(archive) }), sample.expected)).toEqual([]);
  }
});

test('files that were gzipped one by one find each other', async () => {
  const sample = madeCase('tf-v2-slices');
  const files = Object.entries(contentsOf(sample)).map(([name, bytes]) => [
    `${name}.gz`,
    new Uint8Array(gzipSync(bytes)),
  ]);
  expect(mismatches(await reportOn(Object.fromEntries(files)), sample.expected)).toEqual([]);
});

test.each(['gnu', 'pax', 'ustar'])('a %s tar has long names and links', async (format) => {
  const long = `${'größer/'.repeat(14)}model.gguf`;
  const tar = tarOf({ [long]: model, 'blobs/a': model }, [`--format=${format}`], (folder) => {
    linkSync(join(folder, 'blobs/a'), join(folder, 'hard.gguf'));
    symlinkSync('../hard.gguf', join(folder, 'blobs/soft.gguf'));
    symlinkSync('../../outside', join(folder, 'blobs/out'));
  });
  const report = await reportOn({ a: tar });
  expect(names(report).sort()).toEqual(['a/blobs/a', 'a/blobs/soft.gguf', `a/${long}`, 'a/hard.gguf']);
  expect(messages(report)).toMatch(/links that lead to no file in it: blobs\/out/);
});

test('a name cannot lead out of its archive', async () => {
  const plain = Buffer.from(await zipOf({ 'UP/up.gguf': model, '_root.gguf': model })).toString('latin1');
  const zip = Buffer.from(plain.replaceAll('UP/up', '../up').replaceAll('_root.gguf', '/root.gguf'), 'latin1');
  const report = await reportOn({ 'in/a.zip': new Uint8Array(zip) });
  expect(names(report)).toEqual(['in/a.zip/root.gguf']);
  expect(messages(report)).toContain('lead outside it: ../up.gguf');
});

test('damage is named, and what comes before it is kept', async () => {
  const tar = tarOf({ 'a.gguf': model, 'z.bin': randomBytes(50_000) }, ['--sort=name']);
  const packed = new Uint8Array(gzipSync(tar));
  const header = Buffer.from(tar).indexOf('./z.bin');
  for (const [bytes, words] of [
    [tar.slice(0, header + 600), 'is cut short, in or after ./z.bin'],
    [tar.with(header + 3, 0x41), 'has a damaged header'],
    [packed.slice(0, -20_000), 'checksum cannot be checked'],
  ]) {
    const report = await reportOn({ x: bytes });
    expect([names(report), messages(report)]).toEqual([['x/a.gguf'], expect.stringContaining(words)]);
  }
});

test('what fails its checksum is not shown', async () => {
  const [packed, zip] = [new Uint8Array(gzipSync(model, { level: 0 })), await zipOf({ 'a.gguf': model })];
  for (const [bytes, words] of [
    [packed, 'incorrect data check'],
    [zip, 'fails its CRC-32'],
  ]) {
    const report = await reportOn({ x: bytes.with(model.length - 9, bytes[model.length - 9] ^ 1) });
    expect([names(report), messages(report)]).toEqual([[], expect.stringContaining(words)]);
  }
});

test('nesting and inflation have limits', async () => {
  const nested = (bytes, times) => (times === 0 ? new Uint8Array(bytes) : nested(gzipSync(bytes), times - 1));
  expect(names(await reportOn({ 'a.gz.gz.gz': nested(model, 3) }))).toEqual(['a']);
  expect(messages(await reportOn({ a: nested(model, 4) }))).toContain('limit of 3 archives');
  expect(messages(await reportOn({ a: nested(new Uint8Array(2 ** 24), 2) }))).toContain(
    'limit of 2,000 bytes inflated',
  );
});

test('an archive beside a checkpoint is left alone', async () => {
  expect(names(await reportOn({ 'a.gguf': model, 'b.tar': tarOf({ 'b.gguf': model }) }))).toEqual(['a.gguf']);
});

test('a read anywhere in several joined gzips starts from a point near it', async () => {
  const plain = Buffer.from(randomBytes(2 ** 22).toString('hex'));
  const whole = memorySource(
    'a.gz',
    Buffer.concat([plain.subarray(0, 3e6), plain.subarray(3e6)].map((part) => gzipSync(part, { level: 1 }))),
  );
  let read = 0;
  const counting = { ...whole, stream: (offset, length) => ((read += length), whole.stream(offset, length)) };
  const source = await new Deflated(whole.size).stream(counting, 'gzip').readThrough(new Job(), () => {});
  expect(source.size).toBe(plain.length);
  for (let offset = plain.length - 70_001; offset > 0; offset -= 666_667) {
    read = 0;
    expect(plain.subarray(offset, offset + 70_001).equals(await readBytes(source, offset, 70_001))).toBe(true);
    expect(read).toBeLessThan(2 ** 20);
  }
});
