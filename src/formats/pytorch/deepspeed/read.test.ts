import { cpSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { open, scan } from '../../../api/library/node';
import { readZip } from '../../../containers/zip/read';
import { memorySource, readBytes } from '../../../core/io/byte-source';
import { offsetOf, rowMajorStrides, spanOf, volume } from '../../../core/model/box';
import { madeCase } from '../../../testing/corpus';
import { zipOf } from '../../../testing/written-files';
import { boxesOfRange, wholeBox } from '../../../core/model/box';

vi.mock('../../../platform/node/threads', () => ({ workerThreads: { streamsEach: 1, borrow: () => [] } }));

const optimizer = (rank: number) => `global_step3/bf16_zero_pp_rank_${rank}_mp_rank_00_optim_states.pt`;

function copyOf(name: string, within = 'checkpoint'): string {
  const folder = mkdtempSync(join(tmpdir(), 'tensorglass-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(join(madeCase(name).folder, within), folder, { recursive: true });
  return folder;
}

const scanned = async (path: string) => scan((await open(path)).checkpoints[0], { hash: true });

/** Holds that each tensor is right or has no hash, and gives the names of the latter. */
function lostIn({ tensors }, name: string): string[] {
  const right = new Map(madeCase(name).expected.tensors.map((tensor) => [tensor.name, tensor.sha256]));
  expect(tensors.filter((tensor) => tensor.sha256 && tensor.sha256 !== right.get(tensor.name))).toEqual([]);
  return tensors.flatMap((tensor) => (tensor.sha256 ? [] : tensor.name));
}

test.each([[[]], [[5]], [[3, 4]], [[2, 1, 3]], [[2, 3, 2, 2]]])(
  'any range of %j is a few contiguous boxes',
  (shape) => {
    const strides = rowMajorStrides(shape);
    for (let start = 0; start <= volume(shape); start++) {
      for (let end = start; end <= volume(shape); end++) {
        const boxes = [...boxesOfRange(wholeBox(shape), start, end)];
        let at = start;
        for (const box of boxes) {
          expect(offsetOf(box.start, Array(shape.length).fill(0), strides)).toBe(at);
          expect(spanOf(box.size, strides)).toBe(volume(box.size));
          expect(box.size.every((length, axis) => box.start[axis] + length <= shape[axis])).toBe(true);
          at += volume(box.size);
        }
        expect(at).toBe(end);
        expect(boxes.length).toBeLessThanOrEqual(Math.max(1, 2 * shape.length - 1));
      }
    }
  },
);

test.each([
  ['deepspeed-zero2', optimizer(0), 'rank 0'],
  ['deepspeed-zero2', optimizer(1), 'rank 1'],
  ['deepspeed-zero3', optimizer(2), 'rank 2'],
  ['deepspeed-zero3', 'global_step3/zero_pp_rank_1_mp_rank_00_model_states.pt', 'rank 1'],
  ['pytorch-dtensor-ranks', 'model_world_size_2_rank_0.pt', 'rank 0'],
  ['pytorch-dtensor-ranks', 'model_world_size_2_rank_1.pt', 'rank 1'],
])('%s without %s names it, and has no wrong value', async (name, file, rank) => {
  const folder = copyOf(name, name.startsWith('deepspeed') ? 'checkpoint' : '.');
  rmSync(join(folder, file));
  const report = await scanned(folder);
  expect(report.problems[0]).toMatchObject({ code: 'missing-file', file, message: expect.stringContaining(rank) });
  expect(lostIn(report, name).length).toBeGreaterThan(0);
  expect(lostIn(report, name).length).toBeLessThan(report.tensors.length);
});

test('a rank that is cut short, or from another job, costs only its own values', async () => {
  const folder = copyOf('deepspeed-zero3');
  truncateSync(join(folder, optimizer(0)), 5000);
  cpSync(join(copyOf('deepspeed-zero2'), optimizer(1)), join(folder, optimizer(1)));
  const report = await scanned(folder);
  expect(report.problems.map(({ file }) => file)).toEqual([optimizer(0), optimizer(1)]);
  expect(report.problems[1].message).toContain('another save');
  expect(lostIn(report, 'deepspeed-zero3')).toHaveLength(14);
});

test.each([
  ['deepspeed-zero2', 'latest'],
  ['deepspeed-zero2', optimizer(1)],
  ['deepspeed-zero3', 'global_step3/zero_pp_rank_2_mp_rank_00_model_states.pt'],
])('all of %s is found from %s', async (name, file) => {
  const report = await scanned(join(copyOf(name), file));
  expect(report).toMatchObject({ format: 'deepspeed', problems: [] });
  expect(lostIn(report, name)).toEqual([]);
});

test('the step that `latest` names comes first, and each file still opens by itself', async () => {
  const folder = copyOf('deepspeed-zero2');
  cpSync(join(folder, 'global_step3'), join(folder, 'global_step9'), { recursive: true });
  writeFileSync(join(folder, 'latest'), 'global_step3\r\n');
  const names = (await open(folder)).checkpoints.map(({ name }) => name);
  expect(names[0]).toBe('global_step3/mp_rank_00');
  expect(names).toContain(optimizer(1));
});

test('a model-parallel part that is absent is named', async () => {
  const folder = copyOf('deepspeed-zero2');
  const path = join(folder, 'global_step3/mp_rank_00_model_states.pt');
  const members: Record<string, Buffer> = {};
  for (const member of (await readZip(memorySource(path, readFileSync(path)))).members) {
    const { source } = await member.open();
    const bytes = (members[member.name] = Buffer.from(await readBytes(source, 0, source.size)));
    const key = bytes.indexOf('mp_world_size');
    // "K" is the pickle's code for an integer of one byte.
    if (key >= 0) bytes[bytes.indexOf('K\x01', key) + 1] = 2;
  }
  writeFileSync(path, await zipOf(members));
  const [{ problems }] = (await open(folder)).checkpoints;
  expect(problems).toMatchObject([
    { severity: 'error', file: optimizer(0).replace('_00_', '_01_') },
    { severity: 'warning' },
  ]);
});
