import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { DroppedFile } from '../../platform/file-ref';
import { Job } from '../../core/io/job';
import { browserFile } from '../../platform/browser/file';
import { lampList } from '../../testing/built-files';
import { madeCase } from '../../testing/corpus';
import { filesAt, testPlatform } from '../../testing/sessions';
import { decideDrop } from './decide';
import { evidenceOf } from './evidence';

type Files = DroppedFile[];

const platform = { ...testPlatform(), openFile: browserFile };
const survey = (files: Files) => evidenceOf(platform, new Job()).survey(files);

function loose(contents: Record<string, Uint8Array | string>, lastModified: number): Files {
  return Object.entries(contents).map(([path, content]) => ({
    path,
    modified: lastModified,
    file: new File([content as BlobPart], path, { lastModified }),
  }));
}

/** A step of a run: the case's files, saved at a time of their own. */
function stepOf(name: string, time: number): Files {
  const places = filesAt(madeCase(name).folder).map(({ content }) => content as string);
  const own = places.filter((place) => !/expected\.json$|config\.json$/.test(place));
  return loose(Object.fromEntries(own.map((place) => [basename(place), readFileSync(place)])), time);
}

const inFolder = (folder: string, files: Files) => files.map((file) => ({ ...file, folder }));
const under = (folder: string, files: Files) => files.map((file) => ({ ...file, path: `${folder}/${file.path}` }));
const timesOf = (files: Files) => new Set(files.map(({ file }) => (file as File).lastModified));
const pathsOf = (files: Files) => files.map(({ path }) => path).sort();

/** A page whose user opens a drop by itself whenever asked. */
function newPage() {
  let held: Files[] = [];
  return async (added: Files) => {
    const decision = await decideDrop(added, held, evidenceOf(platform, new Job()));
    const { files, earlier } = decision.kind === 'complete' ? decision.joined : { ...decision, files: added };
    held = [files, ...earlier];
    return { kind: decision.kind, files };
  };
}

async function last(...drops: Files[]) {
  const drop = newPage();
  for (const files of drops.slice(0, -1)) await drop(files);
  return drop(drops.at(-1));
}

const CASES = [
  'lamp-2021-schema',
  'tf-v1-sharded',
  'tf-v2-sharded',
  'safetensors-sharded',
  'recordio-images-jpeg',
  'pytorch-dcp-rows-and-columns',
  'onnx-external-data',
];

const coins = fc.array(fc.boolean(), { minLength: 8 });

/** Every file at least once, in any order and any number of drops. */
const splits = (files: Files) =>
  fc
    .tuple(fc.shuffledSubarray(files, { minLength: files.length }), coins, fc.subarray(files, { maxLength: 1 }))
    .map(([order, cuts, repeats]) => {
      const drops: Files[] = [];
      for (const [index, file] of order.entries()) {
        if (drops.length === 0 || cuts[index]) drops.push([]);
        drops.at(-1).push(file);
      }
      const final = drops.at(-1);
      if (drops.length > 1) final.push(...repeats.filter((file) => !final.includes(file)));
      return drops;
    });

describe.each(CASES)('%s', (name) => {
  const [a, b] = [stepOf(name, 1), stepOf(name, 2)];

  test('ends whole in any split and order, with no question', async () => {
    const { groups } = await survey(a);
    const property = fc.asyncProperty(splits(a), async (drops) => {
      const drop = newPage();
      let files: Files = [];
      for (const added of drops) {
        const result = await drop(added);
        expect(result.kind).not.toBe('needs-choice');
        files = result.files;
      }
      expect(await survey(files)).toMatchObject({ valid: true, groups });
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("never holds two steps' files unless the user chose that", async () => {
    const dropsOf = (files: Files, folder: string) =>
      fc
        .tuple(splits(files), coins)
        .map(([drops, wrap]) => drops.map((own, index) => (wrap[index] ? inFolder(folder, own) : own)));
    const orders = fc
      .tuple(dropsOf(a, 'step-1'), dropsOf(b, 'step-2'))
      .chain((steps) => fc.shuffledSubarray(steps.flat(), { minLength: steps.flat().length }));
    const property = fc.asyncProperty(orders, async (drops) => {
      const drop = newPage();
      let seen: Files = [];
      for (const added of drops) {
        seen.push(...added);
        const { files } = await drop(added);
        if (timesOf(files).size > 1) {
          // Nothing shows a second step where lone files fill a gap and no name has come twice: that is the user's word.
          expect(added[0].folder).toBeUndefined();
          expect(new Set(seen.map(({ file }) => file)).size).toBe(new Set(pathsOf(seen)).size);
          return;
        }
        if ((await survey(files)).valid) seen = [...files];
      }
    });
    await fc.assert(property, { seed: 2, numRuns: 80 });
  });
});

describe('a run whose last step lacks a file', () => {
  const [early, late] = [1, 2].map((time) => loose(lampList({ w: [time] }), time));
  const run = inFolder('run', [...under('500', early), ...under('1500', [late[0]])]);

  test('takes that file where it belongs', async () => {
    const { kind, files } = await last(run, [late[1]]);
    expect([kind, pathsOf(files)]).toEqual(['complete', ['1500/list', '1500/list.data', '500/list', '500/list.data']]);
  });

  test('and still does after a wrong file', async () => {
    expect((await last(run, loose({ 'notes.txt': 'text' }, 3), [late[1]])).files).toHaveLength(4);
  });

  test.each([
    ['a whole step in its folder', inFolder('500', early), 'replace'],
    ['a whole step, as lone files', early, 'replace'],
    ["the other step's file", [early[1]], 'needs-choice'],
    ['a folder with a file of that name', inFolder('1000', [late[1]]), 'needs-choice'],
    ['the same folder, which has grown', inFolder('run', [...run, ...under('1500', [late[1]])]), 'replace'],
  ])('%s is not spliced in', async (_, added, kind) => {
    expect(await last(run, added)).toEqual({ kind, files: added });
  });

  test('opens in place of a lone file of its own', async () => {
    expect(await last([early[1]], run)).toEqual({ kind: 'replace', files: run });
  });
});

test('files of one name, size and time are told apart by their bytes', async () => {
  const [a, b] = [stepOf('tf-v1-sharded', 1), stepOf('tf-v1-sharded', 1)];
  const bytes = new Uint8Array(await (b[1].file as File).arrayBuffer());
  bytes[40] ^= 1;
  expect((await last([a[0], a[1]], [b[1], b[2]])).kind).toBe('complete');
  expect((await last([a[0], a[1]], [...loose({ [b[1].path]: bytes }, 1), b[2]])).kind).toBe('needs-choice');
});

test("a second descriptor does not take the open one's blob unasked", async () => {
  const contents = lampList({ w: [1] });
  expect((await last(loose(contents, 1), loose({ next: contents.list }, 2))).kind).toBe('needs-choice');
});
